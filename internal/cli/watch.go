package cli

import (
	"encoding/json"
	"io"
	"os"
	"sync"
	"time"

	"mrx/cluster"
	"mrx/cluster/peer"
	"mrx/internal/base/memory"
	"mrx/internal/output"
	"mrx/internal/watch/progress"
	"mrx/internal/watch/status"
)

// watchFlags say how a job is seen while it runs, and what it leaves about itself.
type watchFlags struct {
	mode                  progress.Mode
	status, report, stats string
}

func (w *watchFlags) define(f *flagSet) {
	f.Var(&w.mode, "progress", "show progress on standard error; by default on a terminal")
	f.text(&w.status, "status", "ADDR", "serve a live page of the job; a bare port is on loopback")
	f.path(&w.report, "report", "FILE", "save the finished page as one HTML file")
	f.path(&w.stats, "stats", "FILE", "write the job's figures as JSON")
}

// watch is one job being watched.
type watch struct {
	console       *console
	tracker       *progress.Tracker
	closeDisplay  func()
	stopServing   func()
	stopSampling  chan struct{}
	report, stats *output.Destination
}

// start begins to show a job. typed says that its input comes from the terminal.
func (f watchFlags) start(c *console, team *peer.Team, limit memory.Size, typed bool) (_ *watch, err error) {
	w := &watch{console: c, stopServing: func() {}, stopSampling: make(chan struct{})}
	if f.stats != "" {
		if w.stats, err = c.createBeside(output.Target{Path: f.stats}); err != nil {
			return nil, err
		}
	}
	if f.report != "" {
		if w.report, err = c.createBeside(output.Target{Path: f.report}); err != nil {
			return nil, err
		}
	}
	if team == nil {
		w.tracker = progress.New(c.title, nil, int64(limit))
	} else {
		w.tracker = progress.New(c.title, team.Names(), int64(limit))
		go w.sample(team)
	}
	if f.status != "" {
		var url string
		if url, w.stopServing, err = status.Serve(f.status, w.tracker); err != nil {
			return nil, err
		}
		c.report("the job's page is at " + url)
	}
	if typed {
		f.mode = progress.Off
	}
	display := progress.Show(w.tracker, f.mode, os.Stderr)
	w.closeDisplay = sync.OnceFunc(display.Close)
	c.atEnd(w.closeDisplay)
	c.stdout.Writer = display.Share(os.Stdout)
	return w, nil
}

func (w *watch) sample(team *peer.Team) {
	for ticks := time.Tick(time.Second / 2); ; {
		select {
		case <-w.stopSampling:
			return
		case <-ticks:
			for i := range team.Names() {
				w.tracker.Resident(i, team.Resident(i))
			}
		}
	}
}

// writeStats writes the figures aside, so that what can go wrong with them does before the result is published.
func (w *watch) writeStats(stats cluster.Stats) error {
	return writeAside(w.stats, func(file io.Writer) error {
		encoder := json.NewEncoder(file)
		encoder.SetIndent("", "  ")
		return encoder.Encode(stats)
	})
}

func writeAside(destination *output.Destination, write func(io.Writer) error) error {
	if destination == nil {
		return nil
	}
	file, err := destination.Part(0)
	if err != nil {
		return err
	}
	return write(file)
}

// end closes the display and saves the page, also of a job that has failed. By
// now the outcome is settled, so a fault here is only told.
func (w *watch) end(stats cluster.Stats, failure error) error {
	close(w.stopSampling)
	w.tracker.Finish(stats.RecordsIn, stats.RecordsOut, failure)
	w.closeDisplay()
	defer w.stopServing()
	err := writeAside(w.report, func(file io.Writer) error { return status.Report(file, w.tracker.Snapshot()) })
	if err == nil && w.report != nil {
		err = w.report.Commit()
	}
	if failure == nil && err == nil && w.stats != nil {
		err = w.stats.Commit()
	}
	if err != nil {
		w.console.report(err.Error())
	}
	return failure
}
