package publish

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"mrx/internal/output/encode"
	"mrx/internal/value/hive"
)

const (
	// mostFolders stops a job that partitions by an id before it has used up a disk's inodes.
	mostFolders = 100_000
	// folderBuffer gathers the short chunks of a run.
	folderBuffer = 256 << 10
)

// CheckFolders fails if a result may not have so many folders.
func CheckFolders(count int) error {
	if count > mostFolders {
		return fmt.Errorf("--partition-by makes more than %d folders; partition by something coarser, or add --parts N", mostFolders)
	}
	return nil
}

// folderSink is a sink that can make a part the one file of a folder.
type folderSink interface {
	// openIn is open for such a part. Paths come in the order of their bytes.
	openIn(path string) (io.Writer, error)
}

// folderParts makes a part of each folder in the tasks' runs.
type folderParts struct {
	encode.FolderCutter
	framed *Framed
	buffer *bufio.Writer
}

func newFolderParts(f *Framed) *folderParts {
	p := &folderParts{framed: f, buffer: bufio.NewWriterSize(nil, folderBuffer)}
	p.Start = p.start
	return p
}

// start also goes on with a folder whose rows are those of several tasks.
func (p *folderParts) start(path string) (io.Writer, error) {
	if err := p.buffer.Flush(); err != nil {
		return nil, err
	}
	f, part := p.framed, p.framed.begun-1
	if path != f.destination.folder {
		f.destination.folder, part = path, f.begun
	}
	if err := CheckFolders(part + 1); err != nil {
		return nil, err
	}
	w, err := f.nextRun(part)
	p.buffer.Reset(w)
	return p.buffer, err
}

func (p *folderParts) close() error { return cmp.Or(p.Close(), p.buffer.Flush()) }

func (s *stored) openIn(path string) (io.Writer, error) {
	return s.output.Next(s.target.folderFile(path))
}

// level is a folder on the path of a partSet's current file.
type level struct {
	name string // as it was asked for
	path string
}

func (p *partSet) openIn(path string) (io.Writer, error) {
	file, err := p.enter(path)
	if err != nil {
		return nil, err
	}
	return p.create(file)
}

// enter makes a folder and those above it, and returns the path of its file.
func (p *partSet) enter(path string) (string, error) {
	names := strings.Split(path, "/")
	shared := 0
	for shared < len(p.levels) && p.levels[shared].name == names[shared] {
		shared++
	}
	p.leave(shared)
	dir := p.aside.partsPath()
	if shared > 0 {
		dir = p.levels[shared-1].path
	}
	for _, name := range names[shared:] {
		var err error
		if dir, err = p.makeFolder(dir, name); err != nil {
			return "", err
		}
		p.levels = append(p.levels, level{name, dir})
	}
	return p.target.folderFile(dir), nil
}

func (p *partSet) makeFolder(dir, name string) (path string, err error) {
	path = dir + "/" + name
	if err = p.disk.Mkdir(path); errors.Is(err, fs.ErrExist) {
		// No name comes twice, so this disk takes k=a for k=A.
		path = dir + "/" + hive.Respell(name)
		err = p.disk.Mkdir(path)
	}
	return path, err
}

// leave sends the folders below the given depth, which are complete, on their way to the disk.
func (p *partSet) leave(depth int) {
	for _, l := range slices.Backward(p.levels[depth:]) {
		p.closing.Go(func() error {
			syncDirectory(p.disk, l.path)
			return nil
		})
	}
	p.levels = p.levels[:depth]
}
