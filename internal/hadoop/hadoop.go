// Package hadoop runs a job's stages as Hadoop Streaming jobs, with mrx itself
// as mapper and reducer. Hadoop schedules, shuffles and retries.
//
// A job's input is a manifest with one of mrx's splits on each line. A mapper
// reads its split from HDFS, combines, and sends byte-ordered keys (shuffle.go)
// to ranges that were cut from a sample. Tasks leave their rows and a report
// beside Hadoop's own output, and the driver accepts those in order
// (mapping.go), so that the result is that of a run on one machine.
package hadoop

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"mrx/internal/base/memory"
	"mrx/internal/output/publish"
	"mrx/internal/storage/remote"
	"mrx/internal/task"
	"mrx/split"
)

// Options are what the user has said, and what the driver may use.
type Options struct {
	Binary     string // to ship; by default this program
	Properties []Property
	Reducers   int // or 0 to suit the job

	Release string // of this mrx
	Account *memory.Account
	Tmp     []string
	// Open reaches the inputs that are to be staged.
	Open split.Opener
	// Say tells the user something, and Show passes on Hadoop's progress.
	Say, Show func(string)
}

// Engine is the user's Hadoop, for one job.
type Engine struct {
	Options
	client client
	site   remote.Hadoop
	binary *os.File
	copies copies
	stats  task.Stats
	// copiedBytes is the size of the copies.
	copiedBytes int64
	// shipped is where the binary lies for Hadoop, once it does.
	shipped string

	// mu keeps anything from being made once Close has begun.
	mu      sync.Mutex
	closed  bool
	local   *localDir // where Hadoop's command runs
	staging string
	unstage func() // nil if staging lies in local
	names   int    // given out in staging
	running *submission
}

var errClosed = errors.New("the job was stopped")

// Open finds Hadoop, and refuses one that could not run a job. The caller must Close the Engine.
func Open(options Options) (_ *Engine, err error) {
	e := &Engine{Options: options, copies: copies{}}
	if e.client, err = findClient(); err != nil {
		return nil, err
	}
	if e.site, err = remote.LoadHadoop(); err != nil {
		return nil, err
	}
	home, err := e.site.Home()
	if err != nil {
		return nil, fmt.Errorf("cannot stage the job: %w", err)
	}
	if !e.runsHere() && home == "" {
		return nil, errors.New("--engine hadoop needs HDFS as the cluster's fs.defaultFS; is HADOOP_CONF_DIR set?")
	}
	if e.binary, err = openBinary(e.Binary, e.runsHere()); err != nil {
		return nil, err
	}
	if err := e.makeStaging(home); err != nil {
		e.Close()
		return nil, err
	}
	if e.runsHere() {
		e.Say("mapreduce.framework.name is local, so Hadoop runs the job on this machine; HADOOP_CONF_DIR leads to a cluster")
	}
	return e, nil
}

// runsHere reports whether Hadoop's local runner takes the job.
func (e *Engine) runsHere() bool { return e.framework() == "local" }

func (e *Engine) framework() string { return cmp.Or(e.property(frameworkProperty), "local") }

// property is a setting of the job: the user's, or else the cluster's.
func (e *Engine) property(name string) string {
	value := e.site.Conf[name]
	for _, p := range e.Properties {
		if p.Name == name {
			value = p.Value
		}
	}
	return value
}

// plainPath is a name that means itself in Hadoop's lists, globs, URIs and properties.
var plainPath = lazyRegexp(`^(hdfs://[\w.:-]+)?/[\w./@+=-]+$`)

// makeStaging stages in the home directory, or without one on this machine.
func (e *Engine) makeStaging(home string) (err error) {
	if e.local, err = newLocalDir(e.Tmp); err != nil {
		return err
	}
	if err := e.writeJar(); err != nil {
		return err
	}
	e.staging = e.local.path + "/staging"
	if home != "" {
		if e.staging, e.unstage, err = remote.NewStaging(home); err != nil {
			return fmt.Errorf("cannot stage the job in %s: %w", home, err)
		}
	}
	if !plainPath().MatchString(e.staging) {
		return fmt.Errorf("cannot stage the job in %s: Hadoop would misread that name", e.staging)
	}
	return nil
}

// stagedName returns a new name in the staging directory.
func (e *Engine) stagedName(kind string) string {
	e.names++
	return fmt.Sprintf("%s/%d-%s", e.staging, e.names, kind)
}

// create is the driver's creator.
func (e *Engine) create(name string) (*publish.Destination, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return nil, errClosed
	}
	return create(name)
}

func (e *Engine) writeFile(name string, content func(io.Writer) error) error {
	return creator(e.create).write(name, content)
}

// Close kills the job that Hadoop runs, and removes all that was staged. It may
// be called beside any other method.
func (e *Engine) Close() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.closed = true
	if e.running != nil {
		e.running.stop()
	}
	if e.unstage != nil {
		e.unstage()
	}
	if e.local != nil {
		e.local.remove()
	}
	e.binary.Close()
}

// openBinary opens the mrx to ship. A cluster's nodes run Linux.
func openBinary(path string, runsHere bool) (_ *os.File, err error) {
	if path == "" {
		if path, err = os.Executable(); err != nil {
			return nil, err
		}
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("the mrx to ship: %w", err)
	}
	const elf = "\x7fELF"
	var magic [len(elf)]byte
	if _, err := file.ReadAt(magic[:], 0); err != nil || !runsHere && string(magic[:]) != elf {
		file.Close()
		return nil, fmt.Errorf("%s is not a program for Linux, which Hadoop's nodes run; give --hadoop-binary an mrx built with GOOS=linux", path)
	}
	return file, nil
}
