package cluster_test

import (
	"fmt"
	"testing"
)

// slowNetwork is a job of hashed parts, and a peer on which fetching them takes nearly as long as the map.
func slowNetwork(t *testing.T) (sample, faults) {
	s := named(t, "many hashed runs", 2000)
	s.splitSize, s.job.Writing.Parts = 8*s.splitSize, 12
	return s, faults{perFetch: simTask / 25}
}

func TestHashedPartsAreFetchedDuringTheMap(t *testing.T) {
	s, early := slowNetwork(t)
	late, want := early, s.alone(t)
	late.fetchesLate = true
	for seed := range uint64(4) {
		got, stats, took := simulated(t, s, seed, early, early, early)
		expectAnswer(t, "fetching early", got, want)
		got, lateStats, lateTook := simulated(t, s, seed, late, late, late)
		expectAnswer(t, "fetching late", got, want)
		if stats.PrefetchedBytes < stats.ShuffleBytes*3/4 || lateStats.PrefetchedBytes != 0 {
			t.Errorf("seed %d: %d of %d bytes came early, and %d to peers that fetch late", seed, stats.PrefetchedBytes, stats.ShuffleBytes, lateStats.PrefetchedBytes)
		}
		if took > lateTook*3/4 {
			t.Errorf("seed %d: the job takes %s by the fake clock, and %s if it fetches late", seed, took, lateTook)
		}
	}
}

func TestPartsDoNotWaitForATroubledHome(t *testing.T) {
	s, usual := slowNetwork(t)
	late, want := usual, s.alone(t)
	late.fetchesLate = true
	_, _, limit := simulated(t, s, 1, late, late)
	for _, third := range []faults{{diesAt: 40}, {freezesAt: 40}, {slowness: 10}, {hangs: 1}, {perFetch: 10 * usual.perFetch}} {
		got, _, took := simulated(t, s, 1, usual, usual, third)
		expectAnswer(t, "with a troubled home", got, want)
		if took > limit+simTimeout {
			t.Errorf("with a third peer that has %+v, the job takes %s by the fake clock; two that fetch late take %s", third, took, limit)
		}
	}
}

func TestSmallPartsCostNoMoreThanTheirRecords(t *testing.T) {
	s, _ := slowNetwork(t)
	s.splitSize *= 8
	shuffled := func(parts int) int64 {
		s.job.Writing.Parts = parts
		got, stats, _ := simulated(t, s, 1, faults{}, faults{})
		expectAnswer(t, fmt.Sprint(parts, " parts"), got, s.alone(t))
		return stats.ShuffleBytes
	}
	if few, many := shuffled(2), shuffled(1200); many > few*3/2 {
		t.Errorf("%d bytes are shuffled for 2 parts, and %d for 1,200", few, many)
	}
}
