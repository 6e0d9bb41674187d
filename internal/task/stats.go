package task

import (
	"iter"
	"maps"

	"mrx/internal/command"
	"mrx/internal/plan"
)

// Stats is what a job did. Records and counters come from accepted attempts only.
type Stats struct {
	RecordsIn       int64            `json:"records_in"`
	RecordsOut      int64            `json:"records_out"`
	RecordsSkipped  int64            `json:"records_skipped"`
	BytesIn         int64            `json:"bytes_in"`
	BytesRead       int64            `json:"bytes_read"`
	BytesOut        int64            `json:"bytes_out"`
	TitleRows       int64            `json:"title_rows"`
	RepeatedHeaders int64            `json:"repeated_headers"`
	UnmatchedLeft   int64            `json:"unmatched_left"`
	UnmatchedRight  int64            `json:"unmatched_right"`
	SpillRuns       int64            `json:"spill_runs"`
	SpillBytes      int64            `json:"spill_bytes"`
	ShuffleBytes    int64            `json:"shuffle_bytes"`
	PrefetchedBytes int64            `json:"shuffle_bytes_prefetched"`
	ShippedBytes    int64            `json:"input_bytes_shipped"`
	OutputShipped   int64            `json:"output_bytes_shipped"`
	TasksRetried    int64            `json:"tasks_retried"`
	TasksResumed    int64            `json:"tasks_resumed"`
	BackupTasks     int64            `json:"backup_tasks"`
	LocalMapTasks   int64            `json:"local_map_tasks"`
	Joins           []plan.JoinStats `json:"joins,omitempty"`
	Counters        map[string]int64 `json:"counters"`
	Peers           []PeerStats      `json:"peers"`
	// Log is the end of what commands wrote on standard error.
	Log string `json:"-"`

	plan      *plan.Plan
	tableRows map[int]int64 // of each stage that makes a join's hash table
	// reported holds what commands report to its limits.
	reported command.Report
}

// PeerStats is one worker's part in a job.
type PeerStats struct {
	Name        string `json:"name"`
	MapTasks    int64  `json:"map_tasks"`
	ReduceTasks int64  `json:"reduce_tasks"`
	// Route is "ssh" if anyone had to reach the peer that way, and else "direct".
	Route string `json:"route,omitempty"`
	// Lost is why the peer dropped out, if it did.
	Lost string `json:"lost,omitempty"`
}

// NewStats starts the account of a job on the named workers.
func NewStats(p *plan.Plan, workers ...string) Stats {
	s := Stats{plan: p, tableRows: map[int]int64{}, Joins: p.Joins(), Counters: map[string]int64{}}
	for _, name := range workers {
		s.Peers = append(s.Peers, PeerStats{Name: name})
	}
	for _, stage := range p.Stages {
		for _, side := range stage.Sides {
			for _, name := range side.CounterNames {
				s.Counters[name] = 0
			}
		}
	}
	return s
}

// Add counts an attempt that was accepted from a worker.
func (s *Stats) Add(t *Spec, r *Result, worker int) error {
	if err := s.reported.Add(command.Report{Counters: r.Counters, Log: r.Log}); err != nil {
		return err
	}
	s.Log = s.reported.Log
	for name, n := range Counts(s.plan, t, r) {
		s.Counters[name] += n
	}
	if t.Kind.Maps() {
		s.Peers[worker].MapTasks++
		s.RecordsSkipped += r.Skipped
	} else {
		s.Peers[worker].ReduceTasks++
	}
	if r.Resumed {
		s.TasksResumed++
	}
	if t.Kind == MapSplit {
		s.RecordsIn += r.Records
		s.BytesIn += r.Extent.Bytes
		s.BytesRead += r.Extent.Fetched
		s.TitleRows += r.Extent.TitleRows
		s.RepeatedHeaders += r.Extent.RepeatedHeaders
	}
	if s.plan.Stages[t.Stage].IsTable {
		s.tableRows[t.Stage] += r.Rows
	}
	if pairing := s.plan.Stages[t.Stage].Pairing; pairing != nil {
		s.addUnmatched(pairing.Index, r.Unmatched)
	}
	for _, run := range r.Runs {
		if t.WritesOutput(s.plan) {
			s.BytesOut += run.Bytes
		} else if run.Spilled > 0 && !r.Resumed {
			s.SpillRuns++
			s.SpillBytes += run.Spilled
		}
	}
	if t.WritesOutput(s.plan) {
		s.RecordsOut += r.Rows
	}
	return nil
}

// Counts yields what an attempt adds to the job's counters and to those of its commands.
func Counts(p *plan.Plan, t *Spec, r *Result) iter.Seq2[string, int64] {
	return func(yield func(string, int64) bool) {
		for i, n := range r.Counts {
			if !yield(p.Stages[t.Stage].Sides[t.Side].CounterNames[i], n) {
				return
			}
		}
		maps.All(r.Counters)(yield)
	}
}

// addUnmatched counts the left and right rows of a join that have no partner.
func (s *Stats) addUnmatched(join int, rows [2]int64) {
	s.UnmatchedLeft += rows[0]
	s.UnmatchedRight += rows[1]
	s.Joins[join].UnmatchedLeft += rows[0]
	s.Joins[join].UnmatchedRight += rows[1]
}
