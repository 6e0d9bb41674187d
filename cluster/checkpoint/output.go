package checkpoint

import (
	"crypto/sha256"
	"io"
	"os"
	"slices"

	"mrx/internal/output/publish"
	"mrx/internal/plan"
	"mrx/internal/storage"
)

// outputName is that of the one piece that tells of finished output. It is the same
// for every job, since the next must find that output to remove it.
var outputName name

// Progress is how far the last stage's reduces had come. The zero Progress is their start.
//
// It is a key, and no place among the tasks of one key. So the output below it is the same
// however the runs were merged and the ranges cut, and a job may go on with other threads or peers.
type Progress struct {
	Key  string // the first that is not yet written
	Part int    // to which that goes
	// The tasks so far, and what they reported:
	Tasks, Rows, Bytes int64
	Unmatched          [2]int64
}

type outputRecord struct {
	Digest   [sha256.Size]byte
	Progress Progress
	Front    publish.Front
}

// outputDigest covers all that the last stage's keys and rows depend on.
func (c *Checkpoint) outputDigest() [sha256.Size]byte {
	h := sha256.New()
	describe(h, c.digest, c.sizes)
	for input, files := range c.Inputs {
		for _, file := range files.All() {
			describe(h, input)
			c.describeFile(h, file, true)
		}
	}
	return [sha256.Size]byte(h.Sum(nil))
}

// hasSteadyKeys reports whether the job ends with a merge of the same keys in every run.
// Rows are numbered by their task, and only the input is cut into the same tasks.
func hasSteadyKeys(p *plan.Plan) bool {
	for _, stage := range p.Stages {
		numbered := func(side *plan.Side) bool {
			return (side.Ordinal != plan.None || stage.Sampling != nil) && side.Source().From.Input == plan.None
		}
		if slices.ContainsFunc(stage.Sides, numbered) {
			return false
		}
	}
	return p.Stages[len(p.Stages)-1].Shape != plan.Map
}

// resumeOutput has the output go on from what the same job has left, and removes any other's.
func (c *Checkpoint) resumeOutput() error {
	var old outputRecord
	if file, err := os.Open(c.pathOf(outputName)); err == nil {
		old, _ = readRecord[outputRecord](file, outputName)
		_ = file.Close() // only read
	}
	home, err := storage.Abs(c.path)
	if err != nil {
		return err
	}
	keeps := c.Output != nil && hasSteadyKeys(c.Plan)
	if keeps {
		c.output.Digest = c.outputDigest()
	}
	if !keeps || old.Digest != c.output.Digest || old.Front.Shelf.Home != home {
		if old.Front.Shelf.Home == home { // a copy of the directory does not own it
			old.Front.Drop()
		}
		if old = (outputRecord{}); !keeps {
			return c.forgetOutput()
		}
	}
	resumed, err := c.Output.Keep(home, old.Front)
	if c.keepsOutput = c.Output.Keeps(); err != nil {
		return err
	}
	if !resumed {
		return c.forgetOutput()
	}
	c.output.Progress = old.Progress
	return nil
}

func (d *directory) forgetOutput() error {
	if err := os.RemoveAll(d.pathOf(outputName)); err != nil {
		return err
	}
	return os.RemoveAll(d.path + "/" + publish.ShelfName)
}

// Resumed is where the last stage's reduces go on.
func (c *Checkpoint) Resumed() Progress { return c.output.Progress }

// KeepsOutput reports whether KeepOutput may be called, once all the input has been mapped.
func (c *Checkpoint) KeepsOutput() bool { return c.keepsOutput && !c.doubted.Load() }

// KeepOutput says that the output has been given all that comes before a key, and nothing else. That
// counts once it is synced. It first waits for the call before, which bounds what a kill loses.
func (c *Checkpoint) KeepOutput(progress Progress) error {
	c.marking.Wait()
	if err := c.failure(); err != nil {
		return err
	}
	wait, err := c.Output.Mark(progress.Part)
	if err != nil {
		return err
	}
	c.marking.Go(func() {
		front, err := wait()
		if err != nil || len(front.Files) == 0 {
			c.fail(err)
			return
		}
		r := outputRecord{c.output.Digest, progress, front}
		file, _, err := c.draft(outputName, func(w io.WriterAt) (int64, error) { return writeRecord(w, 0, outputName, r) })
		if c.fail(err); err == nil {
			c.commit(file, outputName)
		}
	})
	return nil
}

// Published follows the commit of the output, which has taken back what was kept of it.
func (c *Checkpoint) Published() {
	_ = c.forgetOutput() // a record without its files serves nothing
}
