package progress

import (
	"io"
	"io/fs"
	"os"
	"sync"
	"time"

	"golang.org/x/term"
)

const (
	firstFrame  = time.Second
	framePeriod = 200 * time.Millisecond
	logPeriod   = 10 * time.Second

	eraseRest    = "\x1b[K"
	defaultWidth = 80
)

// Mode is the value of --progress.
type Mode string

// The modes. The zero Mode acts as Auto.
const (
	Auto Mode = "auto" // a bar on a terminal, and otherwise nothing
	On   Mode = "on"   // a bar on a terminal, and otherwise plain lines
	Off  Mode = "off"  // nothing
)

// A Display shows a Tracker on standard error, once the job has run for a second.
//
// The bar keeps to the cursor's line and is erased before anything else is
// written. mpb draws it but does not place it, because its container moves the
// cursor up, over any unfinished line, and holds other output back without bound.
type Display struct {
	tracker *Tracker
	mode    Mode
	stderr  *os.File

	mu      sync.Mutex
	timer   *time.Timer // nil if nothing more is to be shown
	useBar  bool
	drawn   bool // the bar is on the screen
	midLine bool // the cursor stands after someone else's text

	loggedPhase string
	loggedAt    time.Duration
}

// Show starts to display t. The caller must Close the Display.
func Show(t *Tracker, mode Mode, stderr *os.File) *Display {
	d := &Display{tracker: t, mode: mode, stderr: stderr}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.useBar = mode != Off && isTerminal(stderr) && os.Getenv("TERM") != "dumb"
	if d.useBar || mode == On {
		d.timer = time.AfterFunc(firstFrame, d.frame)
	}
	return d
}

func (d *Display) frame() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.timer == nil {
		return
	}
	d.timer.Reset(framePeriod)
	phase := d.tracker.current()
	switch {
	case d.midLine:
	case d.useBar:
		// The last column stays free: some terminals wrap as soon as it is filled.
		d.print("\r" + barLine(phase, d.width()-1, os.Getenv("NO_COLOR") == "") + eraseRest)
		d.drawn = true
	case d.mode == On && (phase.Name != d.loggedPhase || phase.To-d.loggedAt >= logPeriod):
		d.print(prefix + phase.Name + ": " + phase.Progress() + "\n")
		d.loggedPhase, d.loggedAt = phase.Name, phase.To
	}
}

// Close erases the bar and prints the closing line of a job that has finished.
// In Auto, a job gets none if it was short or if it failed.
func (d *Display) Close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.timer == nil {
		return
	}
	d.timer.Stop()
	d.timer = nil
	d.erase()
	s := d.tracker.Snapshot()
	if !s.Finished || d.mode != On && (s.Elapsed < firstFrame || s.Error != "") {
		return
	}
	if d.midLine {
		d.print("\n")
	}
	d.print(closingLine(s))
}

// Share returns a writer to w whose text the bar never overwrites. It is w
// itself unless there is a bar and w is a terminal or a pipe.
func (d *Display) Share(w io.Writer) io.Writer {
	d.mu.Lock()
	defer d.mu.Unlock()
	file, isFile := w.(*os.File)
	if !isFile || !d.useBar {
		return w
	}
	if isTerminal(file) {
		return terminalWriter{d, file}
	}
	if info, err := file.Stat(); err == nil && info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) != 0 {
		return pipeWriter{sync.OnceFunc(d.retireBar), file}
	}
	return w
}

type terminalWriter struct {
	display *Display
	file    *os.File
}

func (t terminalWriter) Write(p []byte) (int, error) {
	t.display.mu.Lock()
	defer t.display.mu.Unlock()
	t.display.erase()
	n, err := t.file.Write(p)
	if n > 0 {
		t.display.midLine = p[n-1] != '\n'
	}
	return n, err
}

// pipeWriter ends the bar with its first write, since from then on the pipe's
// reader may write to the terminal at any moment.
type pipeWriter struct {
	retireBar func()
	file      *os.File
}

func (w pipeWriter) Write(p []byte) (int, error) {
	w.retireBar()
	return w.file.Write(p)
}

func (d *Display) retireBar() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.erase()
	d.useBar = false
}

func (d *Display) erase() {
	if d.drawn {
		d.print("\r" + eraseRest)
		d.drawn = false
	}
}

// print drops its error: a job is not to fail for want of a progress bar.
func (d *Display) print(text string) { _, _ = d.stderr.WriteString(text) }

func (d *Display) width() int {
	width, _, err := term.GetSize(int(d.stderr.Fd()))
	if err != nil || width == 0 {
		return defaultWidth
	}
	return width
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }
