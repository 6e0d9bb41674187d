package checkpoint

import (
	"context"
	"io"
	"os"
	"slices"

	"mrx/internal/job"
	"mrx/internal/plan"
	"mrx/internal/task"
	"mrx/spill"
	"mrx/split"
)

// taskRecord is what a task reported, and where its runs and rejects lie in the piece.
type taskRecord struct {
	Result        task.Result
	Runs, Rejects []spill.Saved
}

// A Piece is the place of one map task's result, which may be there or not.
type Piece struct {
	checkpoint *Checkpoint
	task       *task.Spec
	name       name
}

// Piece returns the place for a task that maps a split.
func (c *Checkpoint) Piece(t *task.Spec) Piece { return Piece{c, t, c.nameOf(t)} }

// Settled reports whether the result of an attempt that starts now may be kept.
// If not, neither may the output that comes of it.
func (p Piece) Settled() bool {
	c := p.checkpoint
	if c.tables[sideOf{p.task.Stage, p.task.Side}].settled &&
		!slices.ContainsFunc(p.task.Split.Pieces, func(piece split.Piece) bool { return !c.settled(piece.File) }) {
		return true
	}
	c.doubted.Store(true)
	return false
}

// withinLimits reports whether a result came to the end of its split without meeting
// the task's limits. Only such a one is the same under all limits that it does not meet.
func (p Piece) withinLimits(r *task.Result) bool {
	return r.Failure == nil && r.Skipped <= p.task.Allowed && (p.task.Limit == job.NoLimit || r.Rows < p.task.Limit)
}

// An Exporter hands read the runs that another process holds, as spill.Store.Export writes them.
type Exporter func(runs []spill.Run, read func(io.Reader) error) error

// Keep stores the result of an attempt that started when the piece was Settled, if another
// could use it. Its rejects are in the job's store, and so are its runs unless export is set.
func (p Piece) Keep(ctx context.Context, result task.Result, export Exporter) error {
	if !p.withinLimits(&result) {
		return nil
	}
	store, sorted := p.checkpoint.Store, p.checkpoint.Plan.Stages[p.task.Stage].Shape != plan.Map
	return p.checkpoint.write(ctx, p.name, func(w io.WriterAt) (end int64, err error) {
		saveAll := func(runs []spill.Run, sorted bool, exported io.Reader) (all []spill.Saved, err error) {
			all = make([]spill.Saved, len(runs))
			for i := 0; i < len(runs) && err == nil; i++ {
				if exported != nil {
					all[i], err = store.SaveExported(w, end, runs[i], sorted, exported)
				} else {
					all[i], err = store.Save(w, end, runs[i], sorted)
				}
				end = all[i].End()
			}
			return all, err
		}
		r := taskRecord{Result: result}
		r.Result.Runs, r.Result.Rejects = nil, nil
		saveRuns := func(exported io.Reader) (err error) {
			r.Runs, err = saveAll(result.Runs, sorted, exported)
			return err
		}
		if export != nil {
			err = export(result.Runs, saveRuns)
		} else {
			err = saveRuns(nil)
		}
		if err == nil {
			r.Rejects, err = saveAll(result.Rejects, false, nil)
		}
		if err != nil {
			return 0, err
		}
		return writeRecord(w, end, p.name, r)
	})
}

// Restore returns the kept result, if there is one that a task with room for records of
// the given size could have come to. Its runs are in the job's store, and are read in place.
//
// Damage to runs that a task will read shows then, and is cured by mapping again: see Discard.
// Finished output and rejects go straight to the user, so they are verified now.
func (p Piece) Restore(longest int) (task.Result, bool) {
	c := p.checkpoint
	file, err := os.Open(c.pathOf(p.name))
	if err != nil {
		return task.Result{}, false
	}
	r, ok := readRecord[taskRecord](file, p.name)
	if !ok || !p.serves(&r, max(longest, spill.OutputBlock)) {
		_ = file.Close() // only read
		return task.Result{}, false
	}
	runs, ok := c.attach(c.lend(file), slices.Concat(r.Runs, r.Rejects))
	unread := runs[min(len(runs), len(r.Runs)):]
	if p.task.WritesOutput(c.Plan) {
		unread = runs
	}
	if !ok || slices.ContainsFunc(unread, func(run spill.Run) bool { return c.Store.Verify(run, spill.Range{}) != nil }) {
		for _, run := range runs {
			c.Store.Release(run.ID)
		}
		return task.Result{}, false
	}
	r.Result.Runs, r.Result.Rejects = slices.Clip(runs[:len(r.Runs)]), runs[len(r.Runs):]
	r.Result.Resumed, r.Result.Extent.Fetched = true, 0
	c.noteServed(p.name)
	return r.Result, true
}

// attach returns false, and the first few, if another attempt has the same runs.
func (c *Checkpoint) attach(file io.ReaderAt, saved []spill.Saved) (runs []spill.Run, ok bool) {
	c.attaching.Lock()
	defer c.attaching.Unlock()
	for _, s := range saved {
		run, attached := c.Store.Attach(file, s)
		if !attached {
			return runs, false
		}
		runs = append(runs, run)
	}
	return runs, true
}

// Discard removes a piece that has turned out to be damaged.
func (p Piece) Discard() {
	_ = os.Remove(p.checkpoint.pathOf(p.name)) // if it stays, the map's new result replaces it
}

// serves reports whether an attempt could come to this result.
func (p Piece) serves(r *taskRecord, longest int) bool {
	first := p.task.Split.Pieces[0]
	if first.Continues && !first.Guessed && r.Result.Extent.Start != first.Start {
		return false // it comes from a wrong guess
	}
	// A record that needs more than the usual share is left to the map, which knows how to get that.
	return p.withinLimits(&r.Result) && !slices.ContainsFunc(r.Runs, func(s spill.Saved) bool { return s.Run.LongestBlock > longest })
}
