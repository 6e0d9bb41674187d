package output

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"mrx/internal/hint"
)

const successName = "_SUCCESS"

// partSet is a directory of parts. A new one is built beside its place and
// renamed. One that exists may be a mount point or someone's working directory,
// so it stays: the parts are built inside it and moved up, successName last.
type partSet struct {
	target  Target
	dir     string // the target at the end of its links
	existed bool
	aside   *aside
	current *diskFile // nil before the first part
}

func newPartSet(target Target) (sink, error) {
	path := target.Path
	if trimmed := strings.TrimRight(path, "/"); trimmed != "" {
		path = trimmed
	}
	dir, err := followLinks(path)
	if err != nil {
		return nil, err
	}
	p := &partSet{target: target, dir: dir}
	home := directoryOf(dir)
	sweep(home)
	switch info, err := os.Stat(dir); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return nil, err
	case !info.IsDir():
		return nil, errors.New("--parts needs a directory, and this is a file")
	default:
		p.existed, home = true, dir+"/"
		sweep(home)
		if err := p.checkVacant(); err != nil {
			return nil, err
		}
	}
	if p.aside, err = claimAside(home, 0o600); err != nil {
		return nil, err
	}
	if err := os.Mkdir(p.aside.partsPath(), 0o777); err != nil {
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
	if err != nil && err != io.EOF {
		return err
	}
	for _, name := range names {
		if p.aside == nil || strings.TrimSuffix(name, partsSuffix) != filepath.Base(p.aside.path) {
			return fmt.Errorf("the directory is not empty (it holds %s); remove it or name another", hint.Value(name))
		}
	}
	return nil
}

// name is the name of part i. All are of one length, so that they sort in order.
func (p *partSet) name(i int) string {
	if i == p.target.Parts {
		return successName
	}
	digits := max(5, len(fmt.Sprint(p.target.Parts-1)))
	return fmt.Sprintf("part-%0*d%s", digits, i, p.target.Extension)
}

func (p *partSet) asidePath(i int) string { return p.aside.partsPath() + "/" + p.name(i) }
func (p *partSet) finalPath(i int) string { return p.dir + "/" + p.name(i) }

func (p *partSet) open(i int) (io.Writer, error) {
	if p.current != nil {
		if err := p.current.file.Close(); err != nil {
			return nil, err
		}
	}
	file, err := os.OpenFile(p.asidePath(i), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	p.current = &diskFile{file: file}
	return p.current, nil
}

func (p *partSet) flush() error {
	if p.current == nil {
		return nil
	}
	return p.current.sync()
}

func (p *partSet) publish() error {
	// The mark of success counts as an empty part after the last.
	if _, err := p.open(p.target.Parts); err != nil {
		return err
	}
	if p.existed {
		return p.moveUp()
	}
	syncDirectory(p.aside.partsPath())
	if err := os.Rename(p.aside.partsPath(), p.dir); err != nil {
		return err
	}
	syncDirectory(directoryOf(p.dir))
	return nil
}

func (p *partSet) moveUp() error {
	if err := p.checkVacant(); err != nil {
		return err
	}
	for i := 0; i <= p.target.Parts; i++ {
		if err := os.Rename(p.asidePath(i), p.finalPath(i)); err != nil {
			for moved := range i {
				_ = os.Remove(p.finalPath(moved)) // the first error is the one to report
			}
			return err
		}
		if i >= p.target.Parts-1 {
			syncDirectory(p.dir) // before the mark of success, and after it
		}
	}
	return nil
}

func (p *partSet) release() {
	if p.current != nil {
		_ = p.current.file.Close() // empty or unwanted
	}
	p.aside.release()
}
