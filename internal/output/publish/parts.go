package publish

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"mrx/internal/base/hint"
)

// partSet is a directory of parts. A new one is built beside its place and
// renamed. If one exists, the new one is built inside it, on its file system and
// with its defaults, and then takes its place. Where the old one has to stay,
// the parts are moved up into it, the mark of success last.
type partSet struct {
	target  Target
	disk    Disk
	dir     string // the target at the end of its links
	existed bool
	aside   *aside
	current *diskFile // nil before the first part, and after one that was taken
	levels  []level   // the folders above it
	slots   slotFolder
	// With summed set, finished has the parts that are not yet kept.
	summed   bool
	finished []*diskFile
	// closing finishes earlier parts while later ones are written.
	closing errgroup.Group
}

// mostClosing bounds the descriptors that earlier parts hold.
const mostClosing = 8

// fewDescriptors reports whether a job may need all that the process can open for itself.
var fewDescriptors = sync.OnceValue(func() bool {
	const plenty = 256
	var files unix.Rlimit
	return unix.Getrlimit(unix.RLIMIT_NOFILE, &files) == nil && files.Cur < plenty
})

func newPartSet(target Target) (sink, error) {
	path := target.Path
	if trimmed := strings.TrimRight(path, "/"); trimmed != "" {
		path = trimmed
	}
	dir, err := followLinks(path)
	if err != nil {
		return nil, err
	}
	p := &partSet{target: target, disk: target.Disk, dir: dir}
	p.closing.SetLimit(mostClosing)
	home := directoryOf(dir)
	sweep(home)
	switch info, err := os.Stat(dir); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return nil, err
	case !info.IsDir():
		return nil, errors.New("the result needs a directory, and this is a file")
	default:
		p.existed, home = true, dir+"/"
		sweep(home)
		if err := p.checkVacant(); err != nil {
			return nil, err
		}
	}
	if p.aside, err = claimAside(p.disk, home, 0o600); err != nil {
		return nil, err
	}
	if err := p.disk.Mkdir(p.aside.partsPath()); err != nil {
		p.release()
		return nil, err
	}
	return p, nil
}

// checkVacant fails if the directory holds anything but this job's aside.
func (p *partSet) checkVacant() error {
	dir, err := os.Open(p.dir)
	if err != nil {
		return err
	}
	defer func() { _ = dir.Close() }() // only read
	const asideEntries = 2
	names, err := dir.Readdirnames(asideEntries + 1)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	for _, name := range names {
		if p.aside == nil || strings.TrimSuffix(name, partsSuffix) != filepath.Base(p.aside.path) {
			return fmt.Errorf("the directory is not empty (it holds %s); remove it or name another", hint.Value(name))
		}
	}
	return nil
}

func (p *partSet) pathOf(i int) string { return p.aside.partsPath() + "/" + p.target.PartName(i) }

func (p *partSet) open(i int) (io.Writer, error) { return p.create(p.pathOf(i)) }

func (p *partSet) create(path string) (io.Writer, error) {
	file, err := p.disk.Create(path, 0o666)
	if err != nil {
		return nil, err
	}
	p.current = &diskFile{disk: p.disk, file: file, summed: p.summed}
	if p.summed {
		p.finished = append(p.finished, p.current)
	}
	return p.current, nil
}

func (p *partSet) flush(last bool) error {
	if part := p.current; part != nil {
		p.closing.Go(func() error { return cmp.Or(part.sync(), part.file.Close()) })
	}
	if last {
		p.leave(0)
	}
	if last || fewDescriptors() {
		return p.closing.Wait()
	}
	return nil
}

func (p *partSet) publish() error {
	// The mark of success counts as an empty part after the last.
	if _, err := p.open(p.target.Parts); err != nil {
		return err
	}
	syncDirectory(p.disk, p.aside.partsPath())
	if p.existed {
		if err := p.checkVacant(); err != nil {
			return err
		}
		if !p.imitateOld() || !p.moveBeside() {
			return p.moveUp()
		}
	}
	if err := p.disk.Rename(p.aside.partsPath(), p.dir); err != nil {
		return err
	}
	syncDirectory(p.disk, directoryOf(p.dir))
	return nil
}

// imitateOld gives the new directory the owner and mode of the old one. It
// reports whether the user could then not tell one from the other.
func (p *partSet) imitateOld() bool {
	old, err := os.Lstat(p.dir)
	if name := filepath.Base(p.dir); err != nil || name == "." || name == ".." {
		return false
	}
	if here, err := os.Stat("."); err != nil || os.SameFile(old, here) {
		return false // the user's shell would be left in a removed directory
	}
	for _, list := range []string{"system.posix_acl_access", "system.posix_acl_default"} {
		if _, err := unix.Getxattr(p.dir, list, nil); err == nil {
			return false
		}
	}
	ids, ok := old.Sys().(*syscall.Stat_t)
	made := p.aside.partsPath()
	return ok && os.Chown(made, int(ids.Uid), int(ids.Gid)) == nil && os.Chmod(made, old.Mode()) == nil
}

// moveBeside moves the aside out of the old directory, which leaves that empty.
// It cannot if the directory is a mount point or its parent is not writable.
func (p *partSet) moveBeside() bool {
	beside, err := claimAside(p.disk, directoryOf(p.dir), 0o600)
	if err != nil {
		return false
	}
	if p.disk.Rename(p.aside.partsPath(), beside.partsPath()) != nil {
		beside.release()
		return false
	}
	p.aside.release()
	p.aside = beside
	return true
}

func (p *partSet) moveUp() error {
	names, err := p.madeNames()
	if err != nil {
		return err
	}
	for i, name := range names {
		if err := p.disk.Rename(p.aside.partsPath()+"/"+name, p.dir+"/"+name); err != nil {
			for _, moved := range names[:i] {
				_ = os.RemoveAll(p.dir + "/" + moved) // the first error is the one to report
			}
			return err
		}
		if i >= len(names)-2 {
			syncDirectory(p.disk, p.dir) // before the mark of success, and after it
		}
	}
	return nil
}

// madeNames lists the parts or folders in order, and then the mark of success.
func (p *partSet) madeNames() ([]string, error) {
	dir, err := os.Open(p.aside.partsPath())
	if err != nil {
		return nil, err
	}
	defer func() { _ = dir.Close() }() // only read
	names, err := dir.Readdirnames(0)
	slices.Sort(names)
	success := p.target.PartName(p.target.Parts)
	return append(slices.DeleteFunc(names, func(name string) bool { return name == success }), success), err
}

func (p *partSet) release() {
	if p.current != nil {
		_ = p.current.file.Close() // empty or unwanted
	}
	p.aside.release()
}
