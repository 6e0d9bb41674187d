package cli

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"mrx/internal/engine"
)

// console is a command's view of its process.
type console struct {
	*engine.Process
	stderr io.Writer
}

func newConsole() *console {
	c := &console{stderr: os.Stderr}
	c.Process = engine.NewProcess(c.report)
	return c
}

func (c *console) print(text string) error {
	_, err := io.WriteString(c.Stdout, text)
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
