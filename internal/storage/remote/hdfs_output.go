package remote

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/colinmarc/hdfs/v2"

	"mrx/internal/storage/scratch"
)

const (
	stagingPrefix = ".mrx-unfinished-"
	// A job touches its staging directory every touchInterval. One left alone for staleAge is a dead job's.
	touchInterval = time.Minute
	staleAge      = time.Hour
	// writeStep bounds what the library copies into its own buffer.
	writeStep = 64 << 10
)

// hdfsOutput is an Output in HDFS: a hidden staging directory beside the target. Publish
// renames it, or the one file in it.
type hdfsOutput struct {
	cluster   *cluster
	target    string
	directory bool
	dir       string
	old       fs.FileInfo // of the target; nil if it is new
	ctx       context.Context
	cancel    context.CancelFunc

	mu      sync.Mutex // keeps Release from running beside a write
	session *session   // holds the lease of the current file; nil between files
	current *hdfs.FileWriter
	overWeb *webWriter // in place of those two
	name    string     // of the latest file
	key     *fileKey   // of that file, if it is encrypted
	sealed  []byte     // a step of its ciphertext
	written int64
	failure error // of a write, after which the file is not whole
}

// Only a DataNode could encode such a file, and only the user may encrypt it.
var errCodedAndEncrypted = errors.New("mrx cannot write where files are both erasure-coded and encrypted; pipe the data through hdfs dfs -put")

func (c *cluster) create(at location, directory bool, _ *scratch.Space) (Output, error) {
	a := &hdfsOutput{cluster: c, target: at.hdfsPath(), directory: directory}
	if !directory && strings.HasSuffix(at.path, "/") {
		return nil, errIsDirectory
	}
	if err := at.checkNotRaw(); err != nil {
		return nil, err
	}
	a.dir = path.Join(path.Dir(a.target), stagingPrefix+rand.Text())
	if err := a.make(0o777&^c.umask, a.checkTarget); err != nil {
		return nil, err
	}
	if dir, err := c.info(a.ctx, a.dir); err == nil && isErasureCoded(dir) && isEncrypted(dir) {
		a.Release()
		return nil, errCodedAndEncrypted
	}
	return a, nil
}

// make creates the directory once prepare has passed, and keeps it from being swept until Release.
func (a *hdfsOutput) make(mode fs.FileMode, prepare func(*hdfs.Client) error) error {
	a.ctx, a.cancel = context.WithCancel(context.Background())
	err := a.cluster.do(a.ctx, func(client *hdfs.Client) error {
		if err := prepare(client); err != nil {
			return err
		}
		sweep(client, path.Dir(a.dir))
		return client.MkdirAll(a.dir, mode)
	})
	if err == nil {
		go a.keepFresh()
	}
	return err
}

func (a *hdfsOutput) checkTarget(client *hdfs.Client) error {
	old, err := client.Stat(a.target)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case old.IsDir() && !a.directory:
		return permanentError{errIsDirectory}
	case !old.IsDir() && a.directory:
		return permanentError{errIsFile}
	}
	if a.old = old; !a.directory {
		return nil
	}
	// The rename would put an ordinary directory in its place.
	if parent, err := client.Stat(path.Dir(a.target)); err != nil {
		return err
	} else if !storedAlike(old, parent) {
		return permanentError{errors.New("the directory has an encryption zone or erasure coding of its own, which the result would replace; name a new one inside it")}
	}
	var occupied error
	err = eachIn(client, a.target, func(info fs.FileInfo) bool {
		occupied = permanentError{errOccupied(info.Name())}
		return false
	})
	return errors.Join(err, occupied)
}

// sweep removes what dead jobs have left in dir, as far as the user may.
func sweep(client *hdfs.Client, dir string) {
	_ = eachIn(client, dir, func(info fs.FileInfo) bool {
		if info.IsDir() && strings.HasPrefix(info.Name(), stagingPrefix) && time.Since(info.ModTime()) > staleAge {
			_ = client.RemoveAll(path.Join(dir, info.Name()))
		}
		return true
	})
}

func (a *hdfsOutput) keepFresh() {
	for {
		select {
		case <-a.ctx.Done():
			return
		case now := <-time.After(touchInterval):
			// If this keeps failing, the worst outcome is a sweep, which fails the job.
			_ = a.cluster.do(a.ctx, func(client *hdfs.Client) error { return client.Chtimes(a.dir, now, now) })
		}
	}
}

func (a *hdfsOutput) Next(name string) (io.Writer, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.directory {
		name = "output"
	}
	a.name, a.written = path.Join(a.dir, name), 0
	again := false
	return a, a.cluster.retry(a.ctx, func() error {
		s, err := a.cluster.borrow(a.ctx)
		if err != nil {
			return err
		}
		dir, err := s.Stat(a.dir)
		if err == nil {
			err, again = a.makeRoom(s, again), true
		}
		switch {
		case err != nil:
			err = explainHDFS(err)
		case isErasureCoded(dir) && isEncrypted(dir):
			err = errCodedAndEncrypted
		case isErasureCoded(dir):
			s.giveBack(true)
			a.overWeb, err = a.cluster.createOverWeb(a.ctx, a.name)
			return throughWeb(err)
		default:
			err = a.start(s)
		}
		if err != nil {
			s.giveBack(false)
			return err
		}
		a.session = s
		return nil
	})
}

// makeRoom must follow a look at the staging directory: it would bring back one that was swept, without its earlier files.
func (a *hdfsOutput) makeRoom(s *session, again bool) error {
	if again {
		// The try before may have made the file, and lost the answer.
		if err := s.RemoveAll(a.name); err != nil {
			return err
		}
	}
	if folder := path.Dir(a.name); folder != a.dir {
		return s.MkdirAll(folder, 0o777&^a.cluster.umask)
	}
	return nil
}

func (a *hdfsOutput) start(s *session) error {
	defaults, err := s.ServerDefaults()
	if err != nil {
		return explainHDFS(err)
	}
	a.current, err = s.openWriter(func() (*hdfs.FileWriter, error) {
		return s.CreateFile(a.name, defaults.Replication, defaults.BlockSize, 0o666&^a.cluster.umask)
	})
	if err != nil {
		return explainHDFS(err)
	}
	info, err := s.Stat(a.name)
	if err != nil {
		return explainHDFS(err)
	}
	if isErasureCoded(info) {
		return transientError{errors.New("its directory has become erasure-coded")} // the next try sees that
	}
	a.key, err = s.keyOf(a.ctx, info)
	return err
}

// stored returns the next bytes of the current file as HDFS is to hold them.
func (a *hdfsOutput) stored(p []byte) []byte {
	if a.key == nil {
		return p
	}
	a.sealed = slices.Grow(a.sealed[:0], len(p))[:len(p)]
	a.key.from(a.written).XORKeyStream(a.sealed, p)
	return a.sealed
}

func (a *hdfsOutput) Write(p []byte) (written int, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.overWeb != nil {
		written, err = a.overWeb.Write(p)
		a.written += int64(written)
		return written, err
	}
	if a.session == nil {
		return 0, fs.ErrClosed
	}
	for written < len(p) && err == nil {
		end := min(len(p), written+writeStep)
		err = a.keepWriting(func(closed bool) error {
			if closed {
				appending, err := a.session.openWriter(func() (*hdfs.FileWriter, error) { return a.session.Append(a.name) })
				if err != nil {
					return err
				}
				a.current = appending
			}
			n, err := a.current.Write(a.stored(p[written:end]))
			written, a.written = written+n, a.written+int64(n)
			return err
		})
	}
	return written, err
}

func (a *hdfsOutput) Flush() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case a.overWeb != nil:
		if err := a.overWeb.finish(); err != nil {
			return err
		}
		a.overWeb = nil
	case a.session != nil:
		err := a.keepWriting(func(closed bool) error {
			if closed {
				return nil
			}
			return a.closeFile()
		})
		if err != nil {
			return err
		}
		a.session.giveBack(true)
		a.session = nil
	default:
		return nil
	}
	info, err := a.cluster.info(a.ctx, a.name)
	if err != nil {
		return err
	}
	return a.checkSize(info)
}

// closeFile waits for the NameNode, which hears of the last block a moment after the writer does.
func (a *hdfsOutput) closeFile() error {
	err := a.current.Close()
	for pause := time.Millisecond; hdfs.IsErrReplicating(err) && pause < stallLimit; pause *= 2 {
		select {
		case <-time.After(pause):
		case <-a.ctx.Done():
		}
		err = a.current.Close()
	}
	return err
}

func (a *hdfsOutput) checkSize(info fs.FileInfo) error {
	if info.Size() != a.written {
		return fmt.Errorf("HDFS holds %d of the %d bytes written", info.Size(), a.written)
	}
	return nil
}

// dropSession gives up the current file, if there is one.
func (a *hdfsOutput) dropSession() {
	if a.overWeb != nil {
		a.overWeb.stop(fs.ErrClosed)
		<-a.overWeb.ended
		a.overWeb = nil
	}
	if a.session != nil {
		a.session.disconnect()
		_ = a.current.Abandon() // only to end the library's goroutines
		a.session.giveBack(false)
		a.session = nil
	}
}

func (a *hdfsOutput) Publish() error {
	from := a.name
	if a.directory {
		from = a.dir
	}
	return a.move(from, a.target, func(client *hdfs.Client) error {
		if err := a.checkTarget(client); err != nil || a.old == nil {
			return err
		}
		_ = client.Chown(from, "", statusOf(a.old).GetGroup()) // as far as the user may
		return client.Chmod(from, fs.FileMode(statusOf(a.old).GetPermission().GetPerm()))
	})
}

func (a *hdfsOutput) Release() {
	a.cancel()
	a.mu.Lock()
	defer a.mu.Unlock()
	a.dropSession()
	ctx, cancel := context.WithTimeout(context.Background(), cleanupLimit)
	defer cancel()
	// What cannot be removed now is swept later.
	_ = a.cluster.do(ctx, func(client *hdfs.Client) error { return client.RemoveAll(a.dir) })
}
