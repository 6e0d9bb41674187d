package cluster

import (
	"mrx/cluster/worker"
	"mrx/internal/command"
	"mrx/internal/plan"
)

// Stats is what a job did. Records and counters come from accepted attempts only.
type Stats struct {
	RecordsIn       int64            `json:"records_in"`
	RecordsOut      int64            `json:"records_out"`
	RecordsSkipped  int64            `json:"records_skipped"`
	BytesIn         int64            `json:"bytes_in"`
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
	TasksRetried    int64            `json:"tasks_retried"`
	BackupTasks     int64            `json:"backup_tasks"`
	Joins           []plan.JoinStats `json:"joins,omitempty"`
	Counters        map[string]int64 `json:"counters"`
	Peers           []PeerStats      `json:"peers"`
	// Log is the end of what commands wrote on standard error.
	Log string `json:"-"`
}

// PeerStats is one worker's part in a job.
type PeerStats struct {
	Name        string `json:"name"`
	MapTasks    int64  `json:"map_tasks"`
	ReduceTasks int64  `json:"reduce_tasks"`
	// Lost is why the peer dropped out, if it did.
	Lost string `json:"lost,omitempty"`
}

// account adds an accepted attempt to the statistics.
func (s *scheduler) account(t *taskState, o *outcome) error {
	if err := s.reported.Add(command.Report{Counters: o.Counters, Log: o.Log}); err != nil {
		return err
	}
	t.accept(o)
	if peer := &s.stats.Peers[o.worker]; t.Kind == worker.MapSplit || t.Kind == worker.MapRows {
		peer.MapTasks++
	} else {
		peer.ReduceTasks++
	}
	s.stats.ShuffleBytes += o.Fetched
	s.stats.PrefetchedBytes += o.Prefetched
	s.stats.ShippedBytes += o.Shipped
	for name, n := range o.Counters {
		s.count(name, n)
	}
	for _, run := range o.Runs {
		if run.Spilled > 0 && !s.writesOutput(t) {
			s.stats.SpillRuns++
			s.stats.SpillBytes += run.Spilled
			s.Tracker.Spilled(run.Spilled)
		}
	}
	return nil
}

func (s *scheduler) count(name string, n int64) {
	s.stats.Counters[name] += n
	s.Tracker.Count(name, n)
}

// AddUnmatched counts the left and right rows of a join that have no partner.
func (s *Stats) AddUnmatched(join int, rows [2]int64) {
	s.UnmatchedLeft += rows[0]
	s.UnmatchedRight += rows[1]
	s.Joins[join].UnmatchedLeft += rows[0]
	s.Joins[join].UnmatchedRight += rows[1]
}
