package cluster

import (
	"slices"
	"testing"
)

func TestAHomeHearsOfEachTaskOnceAndOfFewAtATime(t *testing.T) {
	tasks := make([]*taskState, 8)
	for i := range tasks {
		tasks[i] = &taskState{recipe: recipe{number: i, size: 10}}
	}
	const home, other, room = 0, 1, 25
	l := &lookahead{untold: map[int][]*taskState{home: slices.Clone(tasks)}, told: map[int][]*taskState{}}
	for _, step := range []struct {
		task, worker int
		told         []int
	}{
		{0, home, []int{1, 2}},
		{1, home, []int{3}},
		{2, other, nil}, // its copies stay at home, and take room there
		{4, other, nil},
		{3, home, []int{5}},
		{5, home, []int{6}},
	} {
		var told []int
		for _, next := range l.start(tasks[step.task], step.worker, home, room) {
			told = append(told, next.number)
		}
		if !slices.Equal(told, step.told) {
			t.Errorf("task %d on worker %d tells of %v, not %v", step.task, step.worker, told, step.told)
		}
	}
}
