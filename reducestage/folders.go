package reducestage

import (
	"context"
	"strings"

	"mrx/internal/base/word"
	"mrx/internal/job"
	"mrx/internal/output/encode"
	"mrx/internal/value/hive"
	"mrx/merge"
	"mrx/reducestage/emit"
)

// folderWriter writes the rows of each key as a task writes those of a part, behind the path of their folder.
type folderWriter struct {
	*Task
	run  chunkedRun
	rows *selector // of the latest folder
	done int64     // rows, in the folders before it
}

func (t *Task) writeFolders(ctx context.Context, sources []merge.Source, run emit.Run, result *Result) (err error) {
	w := &folderWriter{Task: t, run: chunkedRun{Run: run}, rows: newSelector(t.Stage, nil)}
	if result.Records, err = t.mergeInto(ctx, sources, w); err == nil {
		err = w.endFolder()
	}
	result.Rows = w.done
	return err
}

func (w *folderWriter) add(records []merge.Record) error {
	for len(records) > 0 {
		if !records[0].Repeats {
			if err := w.endFolder(); err != nil {
				return err
			}
			w.startFolder(records[0].Key())
		}
		n := 1
		for n < len(records) && records[n].Repeats {
			n++
		}
		if err := w.rows.add(records[:n]); err != nil {
			return err
		}
		records = records[n:]
	}
	return nil
}

func (w *folderWriter) startFolder(key string) {
	names := strings.Split(key, "/")
	for level, folder := range w.Stage.Folders {
		names[level] = hive.Prefix(folder.Column) + names[level]
	}
	w.run.Run.Put(word.String(encode.AppendFolder(nil, strings.Join(names, "/"))))
	w.rows.emitter = emit.New(w.Plan, w.Stage, &w.run, job.NoLimit, w.Share.Longest, w.Compressor)
}

func (w *folderWriter) endFolder() error {
	if w.rows.emitter == nil {
		return nil
	}
	w.done += w.rows.emitter.Count()
	return w.rows.emitter.Close()
}

// chunkedRun puts its length before all that is written to a run.
type chunkedRun struct {
	emit.Run
	head []byte
}

func (c *chunkedRun) announce(size int) {
	c.head = encode.AppendBytesHead(c.head[:0], size)
	c.Run.Put(word.String(c.head))
}

func (c *chunkedRun) Write(p []byte) (int, error) {
	c.announce(len(p))
	return c.Run.Write(p)
}

func (c *chunkedRun) Put(pieces ...string) {
	size := 0
	for _, piece := range pieces {
		size += len(piece)
	}
	c.announce(size)
	c.Run.Put(pieces...)
}
