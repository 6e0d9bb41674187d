package hadoop

import (
	"context"

	"mrx/internal/task"
)

// Stats stands for task.Stats until its last user has moved.
type Stats struct {
	task.Stats
	Unmatched             [2]int64
	MapTasks, ReduceTasks int64
}

// Run is Execute with the old Stats.
func (j *Job) Run(ctx context.Context) (Stats, error) {
	s, err := j.Execute(ctx)
	if s.Peers == nil {
		return Stats{}, err
	}
	return Stats{s, [2]int64{s.UnmatchedLeft, s.UnmatchedRight}, s.Peers[0].MapTasks, s.Peers[0].ReduceTasks}, err
}
