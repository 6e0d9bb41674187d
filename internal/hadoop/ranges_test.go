package hadoop

import (
	"slices"
	"testing"

	"mrx/internal/job"
	"mrx/internal/plan"
)

func TestRangesFollowWeightAndParts(t *testing.T) {
	samples := []sample{{cut{Key: "d"}, 1}, {cut{Key: "a"}, 1}, {cut{Key: "c"}, 6}, {cut{Key: "b"}, 0.1}}
	want := []keyRange{{}, {cut{Key: "c"}, 1}, {cut{Key: "d"}, 1}}
	if got := withoutEmpty(evenRanges(samples, 4, 2)); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := withoutEmpty(evenRanges(nil, 4, 1)); !slices.Equal(got, []keyRange{{}}) {
		t.Errorf("without samples, got %v", got)
	}
}

func TestHashedRangesAreTheParts(t *testing.T) {
	ranges := hashedRanges(300)
	for key, want := range map[string]int{"\x00\x00\x00\x00": 0, "\x00\x00\x00\x01": 1, "\x00\x00\x00\xff\xff": 255, "\x00\x00\x01\x2bkey": 299} {
		if got := ranges[findRange(ranges, cut{key, 7})].Part; got != want {
			t.Errorf("%q goes to part %d, want %d", key, got, want)
		}
	}
}

func TestOnlyAPlainSortDividesAKey(t *testing.T) {
	sort := plan.Stage{Shape: plan.Sort, PerKey: job.NoLimit, Lead: plan.None}
	unique, group := sort, plan.Stage{Shape: plan.Group}
	unique.Unique = true
	for stage, want := range map[*plan.Stage]cut{&sort: {"k", 3}, &unique: {"k", 0}, &group: {}} {
		if got := allowedCut(stage, cut{"k", 3}); got != want {
			t.Errorf("%+v: got %v, want %v", *stage, got, want)
		}
	}
}
