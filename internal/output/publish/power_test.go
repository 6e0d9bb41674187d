package publish

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// powerDisk knows what would be left if the power went. Data lasts once its
// file is synced. A name may last at once, and does once its directory is synced.
type powerDisk struct {
	System
	t       *testing.T
	sizes   map[uint64]int64
	entries map[uint64]map[string]uint64
	cut     func() // called after every step
	mu      sync.Mutex
}

// step makes the calls of all goroutines take turns, and returns the end of one.
func (d *powerDisk) step() func() {
	d.mu.Lock()
	return func() {
		defer d.mu.Unlock()
		d.cut()
	}
}

func inode(info fs.FileInfo) uint64 { return info.Sys().(*syscall.Stat_t).Ino }

func (d *powerDisk) Create(path string, mode fs.FileMode) (*os.File, error) {
	defer d.step()()
	return d.System.Create(path, mode)
}

func (d *powerDisk) WriteAt(file *os.File, p []byte, offset int64) (int, error) {
	defer d.step()()
	return d.System.WriteAt(file, p, offset)
}

func (d *powerDisk) Rename(from, to string) error {
	defer d.step()()
	return d.System.Rename(from, to)
}

func (d *powerDisk) Sync(file *os.File) error {
	defer d.step()()
	info, err := file.Stat()
	must(d.t, err)
	if d.sizes[inode(info)] = info.Size(); info.IsDir() {
		d.entries[inode(info)] = d.list(file.Name())
	}
	return nil
}

func (d *powerDisk) list(dir string) map[string]uint64 {
	entries, err := os.ReadDir(dir)
	must(d.t, err)
	inodes := map[string]uint64{}
	for _, entry := range entries {
		inodes[entry.Name()] = inode(stat(d.t, filepath.Join(dir, entry.Name())))
	}
	return inodes
}

// left is what a cut leaves of path. If unlucky, the names that tell of success
// have lasted; no other name has, unless it was synced.
func (d *powerDisk) left(path string, unlucky bool) tree {
	left := tree{}
	var visit func(path string, telling bool)
	visit = func(path string, telling bool) {
		info, err := os.Stat(path)
		if err != nil || strings.HasPrefix(info.Name(), asidePrefix) ||
			(!unlucky || !telling) && d.entries[inode(stat(d.t, filepath.Dir(path)))][info.Name()] != inode(info) {
			return
		}
		if info.IsDir() {
			left[path] = "/"
			for name := range d.list(path) {
				visit(filepath.Join(path, name), name == "_SUCCESS")
			}
			return
		}
		data, err := os.ReadFile(path)
		must(d.t, err)
		left[path] = string(data[:d.sizes[inode(info)]])
	}
	visit(path, true)
	return left
}

func TestPowerCutAtEveryStep(t *testing.T) {
	parts := tree{"out": "/", "out/part-00000": "a\n", "out/part-00001": "b\n", "out/part-00002": "", "out/_SUCCESS": ""}
	for name, c := range map[string]struct {
		target     Target
		old, whole tree
	}{
		"new file":        {Target{Path: "out"}, tree{}, tree{"out": "a\n"}},
		"old file":        {Target{Path: "out"}, tree{"out": "old\n"}, tree{"out": "a\n"}},
		"new directory":   {Target{Path: "out", Parts: 3}, tree{}, parts},
		"empty directory": {Target{Path: "out", Parts: 3}, tree{"out": "/"}, parts},
		"kept directory":  {Target{Path: "out/.", Parts: 3}, tree{"out": "/"}, parts},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			d := &powerDisk{t: t, sizes: map[uint64]int64{}, entries: map[uint64]map[string]uint64{}}
			if old := c.old["out"]; old == "/" {
				must(t, os.Mkdir("out", 0o777))
			} else if old != "" {
				must(t, os.WriteFile("out", []byte(old), 0o666))
				d.sizes[inode(stat(t, "out"))] = int64(len(old))
			}
			d.entries[inode(stat(t, "."))] = d.list(".")
			d.cut = func() {
				got := d.left("out", true)
				// Parts are moved into a directory that has to stay one by one.
				if _, marked := got["out/_SUCCESS"]; name == "kept directory" && !marked {
					return
				}
				if !maps.Equal(got, c.old) && !maps.Equal(got, c.whole) {
					t.Errorf("a cut leaves %q", got)
				}
			}
			c.target.Disk = d
			must(t, start(t, c.target, []string{"a\n", "b\n"}[:min(2, c.target.Parts+1)]...).Commit())
			if got := d.left("out", false); !maps.Equal(got, c.whole) {
				t.Errorf("a cut after the commit leaves %q", got)
			}
		})
	}
}
