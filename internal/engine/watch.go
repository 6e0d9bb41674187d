package engine

import (
	"encoding/json"
	"io"
	"os"
	"sync"
	"time"

	"mrx/cluster/peer"
	"mrx/internal/base/memory"
	"mrx/internal/output/publish"
	"mrx/internal/task"
	"mrx/internal/watch/progress"
	"mrx/internal/watch/status"
)

// Watch says how a job is seen while it runs, and what it leaves about itself.
type Watch struct {
	Progress progress.Mode
	Status   string // the address of the live page
	Report   string // the file for the finished page
	Stats    string // the file for the job's figures
}

// display is what a runner says about showing its progress.
type display struct {
	memory memory.Size // of each worker
	hidden bool        // as when the input is typed at the terminal
}

// watcher is one job being watched.
type watcher struct {
	process       *Process
	tracker       *progress.Tracker
	closeDisplay  func()
	stopServing   func()
	stopSampling  chan struct{}
	report, stats *publish.Destination
}

func (e *Engine) startWatching(d display) (_ *watcher, err error) {
	p, options := e.process, e.Watch
	w := &watcher{process: p, stopServing: func() {}, stopSampling: make(chan struct{})}
	if options.Stats != "" {
		if w.stats, err = p.createBeside(publish.Target{Path: options.Stats}); err != nil {
			return nil, err
		}
	}
	if options.Report != "" {
		if w.report, err = p.createBeside(publish.Target{Path: options.Report}); err != nil {
			return nil, err
		}
	}
	if e.team == nil {
		w.tracker = progress.New(p.Title, nil, int64(d.memory))
	} else {
		w.tracker = progress.New(p.Title, e.team.Names(), int64(d.memory))
		go w.sample(e.team)
	}
	if options.Status != "" {
		var url string
		if url, w.stopServing, err = status.Serve(options.Status, w.tracker); err != nil {
			return nil, err
		}
		p.Report("the job's page is at " + url)
	}
	if d.hidden {
		options.Progress = progress.Off
	}
	shown := progress.Show(w.tracker, options.Progress, os.Stderr)
	w.closeDisplay = sync.OnceFunc(shown.Close)
	p.atEnd(w.closeDisplay)
	p.Stdout.Writer = shown.Share(os.Stdout)
	return w, nil
}

func (w *watcher) sample(team *peer.Team) {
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
func (w *watcher) writeStats(stats task.Stats) error {
	return writeAside(w.stats, func(file io.Writer) error {
		encoder := json.NewEncoder(file)
		encoder.SetIndent("", "  ")
		return encoder.Encode(stats)
	})
}

func writeAside(destination *publish.Destination, write func(io.Writer) error) error {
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
// now the outcome cannot change, so a fault here is only reported.
func (w *watcher) end(stats task.Stats, failure error) {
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
		w.process.Report(err.Error())
	}
}
