package scratch

import (
	"io"
	"strings"
	"testing"
	"testing/fstest"

	"mrx/internal/base/memory"
)

const ram = "/dev/shm"

// disk returns a directory that is not in RAM, beside one that is.
func disk(t *testing.T) string {
	dir := t.TempDir()
	if !inRAM(ram) || inRAM(dir) {
		t.Skip("needs a tmpfs at /dev/shm, and TMPDIR on a disk")
	}
	return dir
}

func TestTheDefaultAvoidsRAM(t *testing.T) {
	disk := disk(t)
	for _, c := range [][3]string{{disk, ram, disk}, {ram, disk, disk}, {ram, disk + "/absent", ram}, {ram, ram + "/.", ram}} {
		if got := preferDisk(c[0], c[1]); got != c[2] {
			t.Errorf("of %s and %s: got %s", c[0], c[1], got)
		}
	}
	t.Setenv("TMPDIR", ram)
	if got := New(nil).Dir(); got != ram {
		t.Errorf("TMPDIR gave way to %s", got)
	}
}

func TestWritesToRAMStopBeforeItRunsOut(t *testing.T) {
	for dir, refused := range map[string]bool{ram: true, disk(t): false} {
		space := New([]string{dir})
		space.gauge = func() *memory.Gauge {
			return memory.GaugeOf(fstest.MapFS{"proc/meminfo": {Data: []byte("MemTotal: 1048576 kB\nMemAvailable: 16400 kB\n")}})
		}
		file, err := space.Create()
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		if _, err := file.WriteString("this fits"); err != nil {
			t.Error(err)
		}
		text := strings.Repeat("x", 64<<10)
		_, written := file.Write([]byte(text))
		_, writtenAt := file.WriteAt([]byte(text), 0)
		_, copied := io.Copy(file, io.LimitReader(strings.NewReader(text), 1<<20))
		for _, err := range []error{written, writtenAt, copied} {
			if (err != nil) != refused || refused && !strings.Contains(err.Error(), "--tmp") {
				t.Errorf("%s: got %v", dir, err)
			}
		}
	}
}
