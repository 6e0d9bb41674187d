package progress

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestAHugeJobIsBoundedAndAddsUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const tasks, peers, slow, retried = 100_000, 1000, 777, 4242
		tracker := New("huge", make([]string, peers), 1<<30)
		tracker.Phase("map", 0)
		random := rand.New(rand.NewPCG(1, 2))
		for task := range tasks {
			kind, length := First, time.Duration(1+random.IntN(50))*time.Millisecond
			switch task {
			case slow:
				length = time.Minute
			case retried:
				kind, length = Retry, 0
			}
			attempt := tracker.Begin(task%peers, task, kind)
			time.Sleep(length)
			tracker.Advance(10, 1)
			tracker.Spilled(2)
			tracker.Partition(int64(task % 5000))
			tracker.Count(fmt.Sprint("name", task), 1)
			attempt.End(Done)
		}
		s := tracker.Snapshot()
		parts := s.Phases[0].Partitions
		if len(s.Spans) > maxSpans || len(s.Samples) > maxPoints || len(parts.Sizes) > maxPoints ||
			len(s.Counters) != maxCounters || !s.CountersCut {
			t.Errorf("%d spans, %d samples, %d sizes, %d counters", len(s.Spans), len(s.Samples), len(parts.Sizes), len(s.Counters))
		}
		attempts, sum := len(s.Spans), Sample{}
		for _, peer := range s.Peers {
			attempts += peer.Folded[0].Attempts
		}
		for _, sample := range s.Samples {
			sum.Bytes += sample.Bytes
			sum.Spilled += sample.Spilled
		}
		if attempts != tasks || s.Phases[0].Tasks != tasks || sum != (Sample{Bytes: 10 * tasks, Spilled: 2 * tasks}) {
			t.Errorf("%d attempts, %d tasks, samples add up to %+v", attempts, s.Phases[0].Tasks, sum)
		}
		if parts.Count != tasks || parts.LargestIndex != 4999 || parts.Sizes[4999>>parts.Shift] != 4999 {
			t.Errorf("partitions: %+v", parts)
		}
		for _, task := range []int{slow, retried} {
			if !slices.ContainsFunc(s.Spans, func(span Span) bool { return span.Task == task }) {
				t.Errorf("task %d was folded", task)
			}
		}
	})
}

func TestFinishFreezesTheJob(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tracker := New(strings.Repeat("é", maxText), []string{"a"}, 0)
		attempt := tracker.Begin(0, 7, Backup)
		time.Sleep(time.Second)
		tracker.Finish(3, 2, errors.New("no space"))
		before := tracker.Snapshot()
		time.Sleep(time.Second)
		attempt.End(Done)
		want := []Span{{Interval: Interval{To: time.Second}, Task: 7, Kind: Backup, Outcome: Dropped}}
		if s := tracker.Snapshot(); !reflect.DeepEqual(s, before) || !slices.Equal(s.Spans, want) ||
			s.Error != "no space" || s.Backups != 1 || len(s.Title) > maxText+len("…") {
			t.Errorf("%+v", s)
		}
	})
}

func TestALocalJobCountsEveryThreadAndItsOwnMemory(t *testing.T) {
	tracker := New("local", nil, 0)
	tracker.Phase("map", 0)
	var threads sync.WaitGroup
	for range 8 {
		threads.Go(func() {
			for task := range 100 {
				attempt := tracker.Begin(0, task, First)
				tracker.Advance(1, 1)
				tracker.Count("n", 1)
				attempt.End(Done)
				tracker.Snapshot().Phases[0].Bytes = 0
			}
		})
	}
	threads.Wait()
	s := tracker.Snapshot()
	if s.Phases[0].Bytes != 800 || s.Counters["n"] != 800 || s.Peers[0].Tasks != 800 || s.Peers[0].PeakResident < 1<<20 {
		t.Errorf("%+v %+v %v", s.Phases, s.Peers, s.Counters)
	}
}

func BenchmarkAdvance(b *testing.B) {
	tracker := New("", nil, 0)
	for b.Loop() {
		tracker.Advance(1, 1)
	}
}

func BenchmarkAttempt(b *testing.B) {
	tracker := New("", make([]string, 1000), 0)
	for task := 0; b.Loop(); task++ {
		tracker.Begin(task%1000, task, First).End(Done)
	}
}
