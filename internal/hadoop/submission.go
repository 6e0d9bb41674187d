package hadoop

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"strings"
	"sync"
	"time"

	"mrx/internal/watch/progress"
)

// What a job's directory holds, besides its spec.
const (
	manifestName  = "manifest"
	outputName    = "output"
	taskErrorName = "complaint" // why a task has exited with an error
)

const (
	pollInterval = 500 * time.Millisecond
	killTime     = time.Minute
)

// submission is one Hadoop job, and the command that follows it.
type submission struct {
	transcript // not to be read before ended is closed
	dir        string
	ended      chan struct{}
	exit       error
	// stop kills the job unless it has ended.
	stop func()
}

func (e *Engine) submit(ctx context.Context, s *spec, title string, tasks []mapTask) (*submission, error) {
	if e.shipped == "" {
		e.shipped = e.stagedName(binaryName)
		err := e.writeFile(e.shipped, func(w io.Writer) error {
			_, err := copyLarge(w, io.NewSectionReader(e.binary, 0, math.MaxInt64))
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	dir := e.stagedName("job")
	s.Dir = dir
	if err := e.writeFile(dir+"/"+specName, encoding(s)); err != nil {
		return nil, err
	}
	if err := e.writeFile(dir+"/"+manifestName, func(w io.Writer) error { return writeManifest(w, tasks) }); err != nil {
		return nil, err
	}
	if err := e.writeFile(dir+"/"+manifestName+hostsSuffix, func(w io.Writer) error { return writeHosts(w, tasks) }); err != nil {
		return nil, err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed || ctx.Err() != nil {
		return nil, errClosed
	}
	e.Show(fmt.Sprintf("%s: %s, %s", title, progress.Quantity(len(tasks), "mapper"), progress.Quantity(len(s.Ranges), "reducer")))
	return e.start(dir, e.streamingArgs(title, dir, len(s.Ranges)))
}

func (e *Engine) start(dir string, args []string) (*submission, error) {
	s := &submission{transcript: transcript{show: e.Show}, dir: dir, ended: make(chan struct{})}
	life, leave := context.WithCancel(context.Background())
	command := e.client.command(life, e.local.path, args...)
	command.Stdout, command.Stderr = &s.transcript, &s.transcript
	if err := command.Start(); err != nil {
		leave()
		return nil, err
	}
	go func() {
		defer close(s.ended)
		s.exit = command.Wait()
		s.flush()
	}()
	s.stop = sync.OnceFunc(func() {
		// The command goes first, or it could still be about to submit.
		leave()
		<-s.ended
		if s.id != "" && s.exit != nil && !s.over && !e.runsHere() {
			e.kill(s.id)
		}
	})
	e.running = s
	return s, nil
}

func (e *Engine) kill(id string) {
	e.Show("killing " + id)
	ctx, cancel := context.WithTimeout(context.Background(), killTime)
	defer cancel()
	said, err := e.client.command(ctx, e.local.path, "job", "-kill", id).CombinedOutput()
	if err != nil && !alreadyOver().Match(said) {
		e.Say(fmt.Sprintf("Hadoop may still be running the job; stop it with: mapred job -kill %s", id))
	}
}

// await returns the named task's report, as soon as Hadoop has accepted an attempt at it.
func (s *submission) await(ctx context.Context, task string) (*report, error) {
	prefix := s.dir + "/" + outputName + "/" + task
	for {
		if r, err := readReport(ctx, prefix); err == nil {
			return r, nil
		}
		select {
		case <-time.After(pollInterval):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-s.ended:
			r, err := readReport(ctx, prefix)
			if err != nil {
				return nil, cmp.Or(s.wait(ctx), fmt.Errorf("the Hadoop job has finished without one of its tasks: %w", err))
			}
			return r, nil
		}
	}
}

// wait returns when the job has ended, with the cause if it has failed.
func (s *submission) wait(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-s.ended:
	}
	if s.exit == nil {
		return nil
	}
	var taskError strings.Builder
	if file, err := stat(ctx, s.dir+"/"+taskErrorName); err == nil && file.Size <= longestLine && copyOut(ctx, &taskError, file, 0) == nil {
		return fmt.Errorf("%s (in a task of %s, which has failed)", taskError.String(), s.id)
	}
	return s.explain(s.exit)
}
