package progress

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/creack/pty"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A scene is a job on a false clock. It has mapped a quarter of 4 MiB when it
// begins, and finishes when it returns.
type scene func(d *Display) error

func play(t *testing.T, mode Mode, stderr *os.File, s scene) {
	t.Helper()
	synctest.Test(t, func(*testing.T) {
		tracker := New("job", []string{"a"}, 0)
		d := Show(tracker, mode, stderr)
		tracker.Phase("map", 4<<20)
		tracker.Advance(1<<20, 500)
		tracker.Finish(2000, 3, s(d))
		d.Close()
	})
}

func lasting(length time.Duration, err error) scene {
	return func(*Display) error {
		time.Sleep(length)
		return err
	}
}

func onTerminal(t *testing.T, mode Mode, s scene) string {
	t.Helper()
	t.Setenv("TERM", "xterm")
	screen, tty, err := pty.Open()
	must(t, err)
	shown := make(chan []byte)
	go func() {
		all, _ := io.ReadAll(screen) // Linux ends it with EIO
		shown <- all
	}()
	play(t, mode, tty, s)
	must(t, tty.Close())
	all := <-shown
	must(t, screen.Close())
	return strings.ReplaceAll(string(all), "\r\n", "\n")
}

func TestOnATerminal(t *testing.T) {
	const (
		bar     = "\rmap [=====>------------------] 25% of 4.0 MiB, 1.0 MiB/s, 4 s left\x1b[K"
		erase   = "\r\x1b[K"
		closing = "mrx: done in 1.1 s: 2,000 records in, 3 out, nothing spilled\n"
		long    = 1100 * time.Millisecond
	)
	r, pipe, err := os.Pipe()
	must(t, err)
	defer func() { must(t, errors.Join(r.Close(), pipe.Close())) }()
	t.Setenv("NO_COLOR", "1")
	for name, c := range map[string]struct {
		mode  Mode
		scene scene
		want  string
	}{
		"short":  {Auto, lasting(999*time.Millisecond, nil), ""},
		"off":    {Off, lasting(long, nil), ""},
		"long":   {Auto, lasting(long, nil), bar + erase + closing},
		"failed": {Auto, lasting(long, io.EOF), bar + erase},
		"results take the bar's place": {Auto, func(d *Display) error {
			time.Sleep(long)
			_, err := io.WriteString(d.Share(d.stderr), "row\n")
			return err
		}, bar + erase + "row\n" + closing},
		"an unfinished line holds the bar off": {Auto, func(d *Display) error {
			_, err := io.WriteString(d.Share(d.stderr), "ro")
			time.Sleep(long)
			return err
		}, "ro\n" + closing},
		"so do results in a pipe": {Auto, func(d *Display) error {
			_, err := io.WriteString(d.Share(pipe), "row\n")
			time.Sleep(long)
			return err
		}, closing},
	} {
		if got := onTerminal(t, c.mode, c.scene); got != c.want {
			t.Errorf("%s:\n got %q\nwant %q", name, got, c.want)
		}
	}
	t.Setenv("NO_COLOR", "")
	if got := onTerminal(t, Auto, lasting(long, nil)); !strings.Contains(got, "\x1b[36m=") {
		t.Errorf("no colour in %q", got)
	}
}

func TestInALog(t *testing.T) {
	for name, c := range map[string]struct {
		mode  Mode
		scene scene
		want  string
	}{
		"auto":   {Auto, lasting(time.Minute, nil), ""},
		"short":  {On, lasting(0, nil), "mrx: done in 0 ms: 2,000 records in, 3 out, nothing spilled\n"},
		"failed": {On, lasting(0, io.EOF), "mrx: stopped after 0 ms, nothing spilled\n"},
		"long": {On, func(d *Display) error {
			if d.Share(d.stderr) != io.Writer(d.stderr) {
				return errors.New("a file is wrapped")
			}
			time.Sleep(11100 * time.Millisecond)
			d.tracker.Phase("reduce", 0)
			d.tracker.Advance(1024, 1)
			d.tracker.Spilled(3 << 30)
			time.Sleep(time.Second)
			return nil
		}, "mrx: map: 25% of 4.0 MiB, 1.0 MiB/s, 4 s left\n" +
			"mrx: map: 25% of 4.0 MiB, 93 KiB/s, 34 s left\n" +
			"mrx: reduce: 1 record, 1.0 KiB, 10 KiB/s\n" +
			"mrx: done in 12 s: 2,000 records in, 3 out, 3.0 GiB spilled\n"},
	} {
		log, err := os.Create(filepath.Join(t.TempDir(), "log"))
		must(t, err)
		play(t, c.mode, log, c.scene)
		must(t, log.Close())
		if got, err := os.ReadFile(log.Name()); err != nil || string(got) != c.want {
			t.Errorf("%s: %v\n got %q\nwant %q", name, err, got, c.want)
		}
	}
}

func TestTheBarNeverWraps(t *testing.T) {
	for _, bytes := range []int64{0, 1, 1 << 39, 1 << 40, 1 << 41} {
		phase := Phase{Interval: Interval{To: 99 * time.Hour}, Name: "stage 2 reduce", Total: 1 << 40, Bytes: bytes}
		for width := range 200 {
			if line := barLine(phase, width, false); len(line) > width {
				t.Fatalf("%q is wider than %d", line, width)
			}
		}
	}
}
