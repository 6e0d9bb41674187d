package hadoop

import (
	"context"
	"encoding/base64"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"

	"mrx/internal/base/memory"
	"mrx/internal/output/publish"
	"mrx/internal/plan"
	"mrx/internal/storage/remote"
	"mrx/internal/storage/scratch"
	"mrx/internal/task"
)

// TaskCommand is the word after mrx with which Hadoop starts a task.
const TaskCommand = "hadoop-task"

// The roles of a task, as Hadoop's properties spell them.
const (
	mapRole    = "map"
	reduceRole = "reduce"
)

const (
	// binaryName and specName are the files that Hadoop puts in a task's directory.
	binaryName = "mrx"
	specName   = "mrx-job"
	// heartbeatInterval is how often a task shows that it lives. Hadoop ends one that is silent for ten minutes.
	heartbeatInterval = 10 * time.Second
	// usualContainer is the memory of a task where the cluster does not say.
	usualContainer = 1 * memory.GiB
)

// RunTask is a mapper or a reducer, as Hadoop Streaming starts it. An error
// makes Hadoop try again.
func RunTask(ctx context.Context, release string, args []string) error {
	dir := strings.TrimPrefix(os.Getenv("mapreduce_task_output_dir"), "file:")
	if dir == "" || len(args) != 1 || args[0] != mapRole && args[0] != reduceRole {
		return errors.New("this command is for Hadoop to run; see --engine in mrx help hadoop")
	}
	s, err := decodeFile[spec](ctx, specName)
	if err != nil {
		return err
	}
	s.HDFS.Use()
	remote.CallHere(os.Getenv("NM_HOST"))
	// A task may outlive its job by a moment, and must not bring its directory back.
	files := creator(func(name string) (*publish.Destination, error) {
		if _, err := stat(ctx, s.Dir); err != nil {
			return nil, err
		}
		return create(name)
	})
	if s.Release != release {
		err = fmt.Errorf("--hadoop-binary is mrx %s, and the job comes from mrx %s", release, s.Release)
	} else {
		err = runTask(ctx, s, args[0], dir, files)
	}
	if err != nil && ctx.Err() == nil {
		// Hadoop's own log has the error too.
		_ = files.write(s.Dir+"/"+taskErrorName, func(w io.Writer) error {
			_, writeErr := io.WriteString(w, err.Error())
			return writeErr
		})
	}
	return err
}

func runTask(ctx context.Context, s *spec, role, dir string, files creator) error {
	p, err := plan.New(s.Job, s.Inputs, nil)
	if err != nil {
		return err
	}
	reserved := p.Reserved().Plus(memory.Reserved{Network: true, Held: remote.OutputMemory, EachTask: task.CodecMemory(s.Job)})
	w := newWorker(s, p, memory.Divide(taskMemory(os.Getenv("mapreduce_"+role+"_memory_mb")), reserved, 1), scratch.New(nil), files)
	defer w.close()
	w.explain = func(short *memory.ShortError) error {
		return fmt.Errorf("%w: raise mapreduce.%s.memory.mb with --hadoop-property", short, role)
	}
	run, unit := w.serveMap, "bytes"
	if role == reduceRole {
		run, unit = w.serveReduce, "records"
	}
	alive, stop := context.WithCancel(ctx)
	defer stop()
	go w.heartbeat(alive, unit)

	r, prefix, err := run(ctx, dir)
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "reporter:counter:mrx,Records read,%d\nreporter:counter:mrx,Rows written,%d\n", r.Records, r.Rows)
	for i := range r.Runs {
		r.Runs[i].Samples = nil // the driver has no use for them
	}
	return files.write(prefix+reportSuffix, encoding(r))
}

// taskMemory is a quarter of the container, which the task shares with Hadoop's JVM.
func taskMemory(containerMB string) memory.Size {
	container := usualContainer
	if mb, err := strconv.Atoi(containerMB); err == nil && mb > 0 {
		container = memory.Size(mb) * memory.MiB
	}
	return max(container/4, memory.Least)
}

func (w *worker) heartbeat(ctx context.Context, unit string) {
	for ticks := time.Tick(heartbeatInterval); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
			fmt.Fprintf(os.Stderr, "reporter:status:%d %s read\n", w.done.Load(), unit)
		}
	}
}

// writeManifest writes a job's input: a line for each task.
func writeManifest(w io.Writer, tasks []mapTask) error {
	for _, t := range tasks {
		line := base64.NewEncoder(base64.StdEncoding, w)
		if err := errors.Join(encoding(&t)(line), line.Close()); err != nil {
			return err
		}
		if _, err := io.WriteString(w, "\n"); err != nil {
			return err
		}
	}
	return nil
}

func (w *worker) serveMap(ctx context.Context, dir string) (_ *report, prefix string, _ error) {
	var t mapTask
	if err := gob.NewDecoder(base64.NewDecoder(base64.StdEncoding, os.Stdin)).Decode(&t); err != nil {
		return nil, "", fmt.Errorf("reading the task: %w", err)
	}
	prefix = dir + "/" + mapName(t.Index)
	r, err := w.runMap(ctx, t, os.Stdout, prefix)
	return r, prefix, err
}

func (w *worker) serveReduce(ctx context.Context, dir string) (_ *report, prefix string, _ error) {
	reducer, err := strconv.Atoi(os.Getenv("mapreduce_task_partition"))
	if err != nil || reducer < 0 || reducer >= len(w.Ranges) {
		return nil, "", fmt.Errorf("this reducer is not among the %d of the job", len(w.Ranges))
	}
	prefix = dir + "/" + reduceName(reducer)
	r, err := w.runReduce(ctx, reducer, os.Stdin, prefix)
	if err == nil {
		// Hadoop fails a task that leaves input unread, as one may at a limit or a fault.
		_, err = io.Copy(io.Discard, os.Stdin)
	}
	return r, prefix, err
}
