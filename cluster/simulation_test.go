package cluster_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"mrx/internal/task"
)

var schedules = flag.Int("schedules", 36, "seeded schedules of faults for each job")

// randomFaults spares one peer all that is fatal.
func randomFaults(seed uint64) []faults {
	random := rand.New(rand.NewPCG(seed, 0))
	troubles := make([]faults, 2+random.IntN(4))
	spared := random.IntN(len(troubles))
	for i := range troubles {
		f := &troubles[i]
		f.duplicates, f.lostReplies = random.IntN(3), random.IntN(2)
		if random.IntN(4) == 0 {
			f.slowness = 10
		}
		f.perFetch = time.Duration(random.IntN(4)/3) * simTask / 20
		if i == spared {
			continue // a second loss could cost it its place
		}
		f.hangs, f.lostReplies = random.IntN(4)/3, random.IntN(3)
		switch moment := 1 + random.IntN(4<<random.IntN(5)); random.IntN(4) {
		case 0:
			f.diesAt = moment
		case 1:
			f.freezesAt = moment
		}
	}
	return troubles
}

// simulated runs a job by a fake clock, and tells how long it took by that.
func simulated(t *testing.T, s sample, seed uint64, troubles ...faults) (got answer, stats task.Stats, took time.Duration) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 12*time.Hour)
		defer cancel()
		began := time.Now()
		got, stats = s.run(ctx, t, simulate(t, seed, troubles...))
		took = time.Since(began)
	})
	return got, stats, took
}

func TestEveryScheduleGivesTheOneAnswer(t *testing.T) {
	for n, s := range samples(t, 2000) {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			want, count := s.alone(t), *schedules
			if strings.HasPrefix(s.name, "many") {
				count /= 6
			}
			var retried, backups int64
			for i := range count {
				seed := uint64(n<<20 + i)
				troubles := randomFaults(seed)
				got, stats, _ := simulated(t, s, seed, troubles...)
				expectAnswer(t, fmt.Sprintf("seed %d, %+v", seed, troubles), got, want)
				retried, backups = retried+stats.TasksRetried, backups+stats.BackupTasks
			}
			if count > 10 && (retried == 0 || backups == 0) {
				t.Errorf("the faults caused %d retries and %d backups", retried, backups)
			}
		})
	}
}

func named(t testing.TB, name string, rows int) sample {
	for _, s := range samples(t, rows) {
		if s.name == name {
			return s
		}
	}
	t.Fatalf("no sample is called %s", name)
	return sample{}
}

func TestAPeerThatOthersCannotReachIsLeftOut(t *testing.T) {
	s := named(t, "hashed", 2000)
	want := s.alone(t)
	for seed := range uint64(10) {
		got, stats, _ := simulated(t, s, seed, faults{}, faults{hidden: true}, faults{})
		expectAnswer(t, "with a hidden peer", got, want)
		if stats.Peers[0].Lost != "" || stats.Peers[2].Lost != "" {
			t.Errorf("seed %d: the wrong peer went: %+v", seed, stats.Peers)
		}
	}
}

func TestHopelessJobsEndWithTheCause(t *testing.T) {
	s := named(t, "group", 200)
	for want, troubles := range map[string][]faults{
		"every peer was lost; p0: killed": {{diesAt: 5}, {freezesAt: 7}},
		"every peer was lost; p0: silent": {{freezesAt: 26}},
	} {
		if got, _, _ := simulated(t, s, 1, troubles...); !strings.Contains(got.Error, want) {
			t.Errorf("got the error %q, want %q", got.Error, want)
		}
	}
}

func TestTroubleCostsLittleTime(t *testing.T) {
	s := named(t, "hashed", 2000)
	s.splitSize /= 5
	took := func(troubles ...faults) time.Duration {
		got, _, took := simulated(t, s, 1, troubles...)
		if got.Error != "" {
			t.Fatal(got.Error)
		}
		return took
	}
	limit := took(faults{}, faults{}) * 3 / 2
	for _, c := range []struct {
		third faults
		limit time.Duration
	}{{faults{diesAt: 30}, limit}, {faults{freezesAt: 30}, limit + simTimeout}, {faults{slowness: 10}, limit}, {faults{hangs: 1}, limit}} {
		if got := took(faults{}, faults{}, c.third); got > c.limit {
			t.Errorf("with a third peer that has %+v, the job takes %s by the fake clock; want at most %s", c.third, got, c.limit)
		}
	}
}
