package peer

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/sys/unix"

	"mrx/internal/base/memory"
	"mrx/internal/output/publish"
	"mrx/internal/storage"
)

// Disk is the files that a peer may read, and the places where it may make new ones. The zero Disk has none.
type Disk struct {
	root *os.Root
	// paths are the names under which the root may appear in an absolute path.
	paths []string
	whole bool
}

// WholeDisk is for a peer that its user has just started for one job.
func WholeDisk() Disk { return Disk{whole: true} }

// RootedDisk allows what lies inside dir, whatever ".." and links say.
func RootedDisk(dir string) (Disk, error) {
	absolute, err := storage.Abs(dir)
	if err != nil {
		return Disk{}, err
	}
	resolved, err := filepath.EvalSymlinks(absolute)
	if err != nil {
		return Disk{}, err
	}
	root, err := os.OpenRoot(resolved)
	return Disk{root: root, paths: []string{resolved, absolute}}, err
}

var errNoRoot = errors.New("it was started without --root, so it has no files of its own")

func outside(name string) error {
	return fmt.Errorf("%s lies outside its --root, or behind a link that leads there", name)
}

// inside returns a name as it counts from the root.
func (d Disk) inside(name string) (string, error) {
	if d.root == nil {
		return "", errNoRoot
	}
	for _, path := range d.paths {
		relative := name
		if filepath.IsAbs(name) {
			relative, _ = filepath.Rel(path, storage.Clean(name))
		}
		if filepath.IsLocal(relative) {
			return relative, nil
		}
	}
	return "", outside(name)
}

// open does not wait for the writer of a pipe.
func (d Disk) open(name string) (*os.File, error) { return d.openFile(name, os.O_RDONLY) }

// create makes a new file, and never a directory for it.
func (d Disk) create(name string) (*os.File, error) {
	return d.openFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL)
}

func (d Disk) openFile(name string, flags int) (*os.File, error) {
	flags |= unix.O_NONBLOCK | unix.O_NOCTTY
	if d.whole {
		return os.OpenFile(name, flags, 0o666)
	}
	relative, err := d.inside(name)
	if err != nil {
		return nil, err
	}
	return d.root.OpenFile(relative, flags, 0o666)
}

// openShared opens a coordinator's unfinished output, and no other file, for writing.
func (d Disk) openShared(want publish.SharedFile, afar bool) (*os.File, error) {
	if !want.IsAside() {
		return nil, errElsewhere
	}
	file, err := d.openFile(want.Path, os.O_RDWR|unix.O_NOFOLLOW)
	if err != nil {
		return nil, err
	}
	if !want.Is(file, afar) {
		file.Close()
		return nil, errElsewhere
	}
	return file, nil
}

// makeDirectory opens a directory for --peer-output. tidy removes it again if it is new and still empty.
func (d Disk) makeDirectory(name string) (dir *os.Root, tidy func(), err error) {
	open, mkdir, remove := os.OpenRoot, os.MkdirAll, os.Remove
	if d.whole {
		name = fromHome(name)
	} else {
		relative, err := d.inside(name)
		if err != nil {
			return nil, nil, err
		}
		if d.escapes(relative) {
			return nil, nil, outside(name)
		}
		name, open, mkdir, remove = relative, d.root.OpenRoot, d.root.MkdirAll, d.root.Remove
	}
	if dir, err = open(name); !errors.Is(err, fs.ErrNotExist) {
		return dir, func() {}, err
	}
	if err := mkdir(name, 0o777); err != nil {
		return nil, nil, err
	}
	dir, err = open(name)
	return dir, func() { _ = remove(name) }, err
}

func fromHome(name string) string {
	if rest, atHome := strings.CutPrefix(name, "~/"); atHome {
		return storage.Clean(os.Getenv("HOME") + "/" + rest)
	}
	return name
}

// openDescriptor is a storage.Opener.
func (d Disk) openDescriptor(name string) (int, error) {
	opened, err := d.open(name)
	if err != nil {
		return 0, err
	}
	defer opened.Close()
	return unix.FcntlInt(opened.Fd(), unix.F_DUPFD_CLOEXEC, 0)
}

// openOwn opens a file that this peer has listed or found.
func (d Disk) openOwn(file storage.File) (*os.File, error) {
	opened, err := d.open(file.Name)
	if err != nil {
		return nil, err
	}
	if err := file.Check(opened); err != nil {
		opened.Close()
		return nil, err
	}
	return opened, nil
}

// find looks for the coordinator's file, and returns it as this peer knows it if
// it is surely the very same one. Machines that share a disk number it differently.
func (d Disk) find(dir string, file storage.File) (storage.File, bool) {
	name := file.Name
	if !filepath.IsAbs(name) {
		name = dir + "/" + name
	}
	opened, err := d.open(name)
	if err != nil {
		return file, false
	}
	defer opened.Close()
	own, err := describe(opened, name)
	own.Fingerprint = file.Fingerprint
	return own, err == nil && own.ID.Inode == file.ID.Inode && own.Size == file.Size && own.ID.Changed == file.ID.Changed
}

func describe(opened *os.File, name string) (storage.File, error) {
	var stat unix.Stat_t
	err := unix.Fstat(int(opened.Fd()), &stat)
	id := storage.Identity{Device: uint64(stat.Dev), Inode: stat.Ino, Changed: stat.Ctim.Nano()} //nolint:unconvert // it is narrower on macOS
	return storage.File{Name: name, Size: stat.Size, ID: id}, err
}

// list hands visit the files that a pattern of --peer-input names, a few at a
// time. Its notes may name what lies outside the root, so they come only with success.
func (d Disk) list(pattern string, asIs bool, account *memory.Account, visit func([]storage.File) error) (notes []string, _ error) {
	path, err := d.locate(pattern)
	if err != nil {
		return nil, err
	}
	const batchSize = 512
	note := func(note string) { notes = append(notes, note) }
	unzipper := storage.Unzipper{Account: account, Open: func(file storage.File) (storage.ReaderAtCloser, error) { return d.openOwn(file) }}
	var batch, ready []storage.File
	add := func(file storage.File) (err error) {
		if len(ready) == batchSize {
			err, ready = visit(ready), ready[:0]
		}
		ready = append(ready, file)
		return err
	}
	flush := func() error {
		storage.TakeFingerprints(batch, d.openDescriptor)
		for _, file := range batch {
			file.Zip = file.Zip && !asIs
			if err := unzipper.Expand(file, add); err != nil {
				return err
			}
		}
		batch = batch[:0]
		return nil
	}
	var failure error // not of the search, so it tells nothing of what lies outside the root
	err = storage.Lister{Report: note, Account: account}.Survey([]string{path}, func(file storage.File) error {
		if len(batch) == batchSize {
			failure = flush()
		}
		if failure == nil {
			file.Name, failure = d.nameOf(file, pattern)
			batch = append(batch, file)
		}
		return failure
	})
	switch {
	case err != nil && (d.whole || failure != nil || errors.As(err, new(*memory.ListingError))):
		return nil, err
	case err != nil:
		return nil, fmt.Errorf("%s matches no readable file inside its --root", pattern)
	case len(batch) == 0:
		return nil, fmt.Errorf("no file matches %s", pattern)
	}
	if err = flush(); err == nil && len(ready) > 0 {
		err = visit(ready)
	}
	unzipper.Report(note)
	return notes, err
}

var escapeGlob = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, `{`, `\{`)

// locate returns the path or glob that a pattern stands for.
func (d Disk) locate(pattern string) (string, error) {
	if d.whole {
		return fromHome(pattern), nil
	}
	relative, err := d.inside(pattern)
	if err != nil {
		return "", err
	}
	if _, err := d.root.Stat(relative); err == nil {
		return d.paths[0] + "/" + relative, nil
	}
	base, _ := doublestar.SplitPattern(relative)
	if _, err := d.root.Lstat(relative); err == nil || d.escapes(base) {
		return "", outside(pattern)
	}
	return escapeGlob.Replace(d.paths[0]) + "/" + relative, nil
}

// nameOf returns what the job calls a file that pattern has led to, if it may be read.
func (d Disk) nameOf(file storage.File, pattern string) (string, error) {
	name := file.Name
	if !d.whole {
		relative, err := d.inside(name)
		if err != nil || d.escapes(relative) {
			return "", outside("some of " + pattern)
		}
		if !filepath.IsAbs(pattern) {
			name = relative
		}
	}
	if file.Stream || file.Remote() {
		return "", fmt.Errorf("%s is not a plain file on its disk", name)
	}
	return name, nil
}

func (d Disk) escapes(name string) bool {
	_, err := d.root.Stat(name)
	return err != nil && !errors.Is(err, fs.ErrNotExist)
}

// machineID tells one running system from all others, or is empty.
func machineID() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // only Linux has one
	return string(id)
}
