// Package publish puts a result under the user's name all at once or not at all:
// a file, a directory of parts, or either in HDFS or S3. A stream is written as it comes.
package publish

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"

	"mrx/internal/storage/remote"
	"mrx/internal/storage/scratch"
	"mrx/internal/value/hive"
)

// Target is where the user wants the result.
type Target struct {
	Path      string // a path or a store's URL; "" or "-" for standard output
	Parts     int    // if not zero, Path is a directory for this many files
	Folders   bool   // Path is a directory for folders name=value, with a file in each
	Extension string // of each part, such as ".csv.gz"
	// Sparse leaves out the parts that are not asked for. Path must not exist.
	Sparse bool
	// Scratch holds output on its way to S3. If it is nil, the default space does.
	Scratch *scratch.Space
	// Disk takes local files. If it is nil, System does.
	Disk Disk
	// Stdout, if set, is the file behind standard output.
	Stdout *os.File
}

// Memory is how many bytes the target's Destination may hold.
func (t Target) Memory() int64 {
	if remote.IsURL(t.Path) {
		return remote.OutputMemory
	}
	return 0
}

func (t Target) isDirectory() bool { return t.Parts > 0 || t.Folders }

// PartName is the name of part i, or of the mark of success after the last.
// All parts' names are of one length, so that they sort in order.
func (t Target) PartName(i int) string {
	if i == t.Parts {
		return successName
	}
	digits := max(5, len(fmt.Sprint(t.Parts-1)))
	return fmt.Sprintf("part-%0*d%s", digits, i, t.Extension)
}

// folderFile is the name of a folder's one file.
func (t Target) folderFile(folder string) string { return folder + "/" + hive.FileStem + t.Extension }

// sink is one kind of destination. Only flush may run beside another method.
type sink interface {
	// open starts part i.
	open(i int) (io.Writer, error)
	// flush sends the current part, if there is one, on its way to the disk. If that
	// is the last, it waits until all the parts are there.
	flush(last bool) error
	// publish makes the flushed parts appear under the user's name.
	publish() error
	// release closes everything and removes what was not published.
	release()
}

var errEnded = errors.New("the output was closed")

// Destination receives a result. Unless it is a stream, nothing shows under
// the user's name before Commit. Its errors give that name.
type Destination struct {
	name   string
	parts  int
	sparse bool
	next   int // the part to be asked for
	// With folders, parts are made only as they are asked for, each in the folder that is set by then.
	folders bool
	folder  string
	sink    sink
	slots   slotSink // the sink, once it is shared
	keeper  keeper   // the sink, once its front is kept
	front   Front
	current io.Writer // of the latest part

	mu        sync.Mutex
	ended     bool
	published bool
}

// Create prepares the target, and refuses one that could not be published.
// It also removes what killed jobs have left in the same directory.
func Create(target Target, stdout io.Writer) (*Destination, error) {
	d := &Destination{name: target.Path, parts: max(target.Parts, 1), sparse: target.Sparse}
	if target.Folders {
		d.folders, d.parts, d.sparse = true, mostFolders, true
	}
	standard := target.Path == "" || target.Path == "-"
	if target.Disk == nil {
		target.Disk = System{}
	}
	var err error
	switch {
	case standard && target.isDirectory():
		return nil, errors.New("--parts needs a directory: name one with -o")
	case standard:
		d.name = "standard output"
		d.sink = &stream{Writer: stdout, file: target.Stdout}
	case remote.IsURL(target.Path):
		if d.sink, err = newStored(target); errors.Is(err, remote.ErrCredentials) {
			return nil, err
		}
	case target.isDirectory():
		d.sink, err = newPartSet(target)
	default:
		d.sink, err = newSingle(target.Disk, target.Path, &stream{Writer: stdout, file: target.Stdout})
	}
	if err != nil {
		return nil, d.blame(err)
	}
	return d, nil
}

// Part ends the previous part and returns an unbuffered writer for part i.
// Parts are asked for in order; Commit adds those that remain as empty files.
// Output without parts is part 0.
func (d *Destination) Part(i int) (io.Writer, error) {
	if err := d.turnTo(i); err != nil {
		return nil, err
	}
	err := d.afterFlush(false, func() (err error) {
		if sink, ok := d.sink.(folderSink); ok && d.folders {
			d.current, err = sink.openIn(d.folder)
		} else {
			d.current, err = d.sink.open(i)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	d.next++
	return partWriter{d.current, d}, nil
}

// turnTo fails unless part i may come next.
func (d *Destination) turnTo(i int) error {
	if d.sparse {
		d.next = max(d.next, i)
	}
	if i != d.next || i >= d.parts {
		return d.blame(fmt.Errorf("part %d of %d is out of turn", i, d.parts))
	}
	return nil
}

// Commit publishes the result. If it fails, the target is as it was.
func (d *Destination) Commit() error {
	defer d.Abort()
	for d.next < d.parts && !d.sparse {
		if _, err := d.Part(d.next); err != nil {
			return err
		}
	}
	return d.afterFlush(true, func() error {
		if d.slots != nil {
			if err := d.slots.dropSlots(); err != nil {
				return err
			}
		}
		if err := d.reclaim(); err != nil {
			return err
		}
		err := d.sink.publish()
		d.published = err == nil
		return err
	})
}

// Published reports whether Commit has succeeded. After Abort, that is final.
func (d *Destination) Published() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.published
}

// Abort drops whatever has not been published. It may be called from any
// goroutine, at any time and more than once.
func (d *Destination) Abort() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.ended {
		d.ended = true
		d.sink.release()
	}
}

// afterFlush takes a step unless Abort comes first. The flush is outside the
// lock, so that a job can be stopped while it waits for the disk.
func (d *Destination) afterFlush(last bool, step func() error) error {
	err := d.sink.flush(last)
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case d.ended:
		err = errEnded
	case err == nil:
		err = step()
	}
	return d.blame(err)
}

// blame puts the user's name for the output in place of a temporary one.
func (d *Destination) blame(err error) error {
	switch e := err.(type) {
	case nil:
		return nil
	case *fs.PathError:
		err = e.Err
	case *os.LinkError:
		err = e.Err
	}
	return fmt.Errorf("cannot write %s: %w", d.name, err)
}

type partWriter struct {
	w io.Writer
	d *Destination
}

func (p partWriter) Write(b []byte) (int, error) {
	n, err := p.w.Write(b)
	return n, p.d.blame(err)
}
