package hadoop

import (
	"slices"

	"mrx/internal/command"
	"mrx/internal/plan"
)

// Stats is what a job did. Records and counters come from accepted attempts only.
type Stats struct {
	RecordsIn, RecordsOut, RecordsSkipped int64
	BytesIn, BytesOut, TitleRows          int64
	RepeatedHeaders                       int64
	Unmatched                             [2]int64
	SpillRuns, SpillBytes                 int64
	ShuffleBytes, ShippedBytes            int64
	MapTasks, ReduceTasks, TasksRetried   int64
	Joins                                 []plan.JoinStats
	Counters                              map[string]int64
	// reported holds the counters of commands to their limit.
	reported command.Report
}

func (s *Stats) add(stage *plan.Stage, mapped, reduced []result) error {
	for _, side := range stage.Sides {
		for _, name := range side.CounterNames {
			s.Counters[name] += 0
		}
	}
	for _, r := range mapped {
		if stage.Sides[r.side].Source().From.Input != plan.None {
			s.RecordsIn += r.Records
			s.BytesIn += r.Extent.Bytes
			s.TitleRows += r.Extent.TitleRows
			s.RepeatedHeaders += r.Extent.RepeatedHeaders
		}
		s.RecordsSkipped += r.Skipped
		s.SpillRuns += r.SpillRuns
		s.SpillBytes += r.SpillBytes
		s.ShuffleBytes += r.Shuffled.Bytes
		for i, name := range stage.Sides[r.side].CounterNames {
			s.Counters[name] += r.Counts[i]
		}
	}
	for _, r := range slices.Concat(mapped, reduced) {
		if err := s.reported.Add(command.Report{Counters: r.Counters}); err != nil {
			return err
		}
		if stage.Pairing != nil {
			s.addUnmatched(stage.Pairing.Index, r.Unmatched)
		}
		for name, n := range r.Counters {
			s.Counters[name] += n
		}
	}
	s.MapTasks += int64(len(mapped))
	s.ReduceTasks += int64(len(reduced))
	return nil
}

func (s *Stats) addUnmatched(join int, rows [2]int64) {
	s.Unmatched[0] += rows[0]
	s.Unmatched[1] += rows[1]
	s.Joins[join].UnmatchedLeft += rows[0]
	s.Joins[join].UnmatchedRight += rows[1]
}
