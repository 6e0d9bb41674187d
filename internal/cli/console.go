package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"unicode"
	"unicode/utf8"

	"mrx/internal/base/memory"
	"mrx/internal/output"
	"mrx/internal/storage/scratch"
	"mrx/spill"
	"mrx/split"
)

// console is a command's view of its process.
type console struct {
	title  string // the command line
	stdout *watchedWriter
	stderr io.Writer
	system system
	// argumentMemory is what the copies of the command line take.
	argumentMemory memory.Size
	// result is where the command's result goes, once that is open.
	result atomic.Pointer[output.Destination]

	mu       sync.Mutex
	cleanUps []func()
	cleaned  bool
}

// system is the ways by which a job reaches files, so that tests can make each call fail.
type system struct {
	open      split.Opener
	createRun func(*scratch.Space) (spill.File, error)
	disk      output.Disk
}

func newConsole() *console {
	return &console{
		stdout: &watchedWriter{Writer: os.Stdout}, stderr: os.Stderr,
		system: system{split.Open, func(space *scratch.Space) (spill.File, error) { return space.Create() }, output.System{}},
	}
}

// stopResult drops the result, and reports whether it is too late for that.
func (c *console) stopResult() (published bool) {
	result := c.result.Load()
	if result == nil {
		return false
	}
	result.Abort()
	return result.Published()
}

// watchedWriter remembers that its reader has gone, however the error is later wrapped or worded.
type watchedWriter struct {
	io.Writer
	closed atomic.Bool
}

func (w *watchedWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	if errors.Is(err, syscall.EPIPE) {
		w.closed.Store(true)
	}
	return n, err
}

func (c *console) readerLeft() bool { return c.stdout.closed.Load() }

func (c *console) print(text string) error {
	_, err := io.WriteString(c.stdout, text)
	return err
}

// report writes a message on standard error. It may hold anything from the
// user's data, so control characters are shown escaped.
func (c *console) report(message string) {
	fmt.Fprintf(c.stderr, "mrx: %s\n", escapeControls(message))
}

func (c *console) reportf(format string, args ...any) { c.report(fmt.Sprintf(format, args...)) }

func escapeControls(s string) string {
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if unicode.IsControl(r) && r != '\n' && r != '\t' || unicode.Is(unicode.Bidi_Control, r) || r == utf8.RuneError && size == 1 {
			b.WriteString(strings.Trim(strconv.Quote(s[:size]), `"`))
		} else {
			b.WriteString(s[:size])
		}
		s = s[size:]
	}
	return b.String()
}

// atEnd has f run when the command ends, also if a signal ends it while it is
// blocked. f may then run beside the command's own goroutine.
func (c *console) atEnd(f func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.cleaned {
		f()
		return
	}
	c.cleanUps = append(c.cleanUps, f)
}

func (c *console) cleanUp() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, f := range slices.Backward(c.cleanUps) {
		f()
	}
	c.cleanUps, c.cleaned = nil, true
}
