package task

import (
	"slices"
	"testing"

	"mrx/internal/job"
	"mrx/internal/plan"
)

func plainSort() *plan.Stage {
	return &plan.Stage{Shape: plan.Sort, PerKey: job.NoLimit, FromFirst: plan.None, Sides: []*plan.Side{{}}}
}

func TestRangesFollowBytesAndParts(t *testing.T) {
	var samples []Sample
	for _, key := range "hgfedcba" {
		samples = append(samples, Sample{Cut{Key: string(key)}, 10})
	}
	c, e, g := Cut{Key: "c"}, Cut{Key: "e"}, Cut{Key: "g"}
	want := []Range{{To: c, Bytes: 300}, {From: c, To: e, Bytes: 200}, {From: e, To: g, Bytes: 200, Part: 1}, {From: g, Bytes: 100, Part: 1}}
	if got := slices.Collect(CutRanges(plainSort(), samples, 800, 4, 2)); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := slices.Collect(CutRanges(plainSort(), nil, 0, 4, 1)); !slices.Equal(got, []Range{{}}) {
		t.Errorf("without samples, got %v", got)
	}
}

func TestNoRecordFallsInAnEmptyRange(t *testing.T) {
	if got := FindRange([]Range{{}, {From: Cut{Key: "m"}}, {Empty: true}, {Empty: true}}, Cut{Key: "z"}); got != 1 {
		t.Errorf("the last key is in range %d", got)
	}
}

func TestHashedRangesAreTheParts(t *testing.T) {
	stage := plainSort()
	stage.Sides[0].Part = slices.Grow(stage.Sides[0].Part, 1)[:1]
	ranges := slices.Collect(CutRanges(stage, nil, 0, 0, 300))
	for key, want := range map[string]int{"\x00\x00\x00\x00": 0, "\x00\x00\x00\x01": 1, "\x00\x00\x00\xff\xff": 255, "\x00\x00\x01\x2bkey": 299} {
		if got := ranges[FindRange(ranges, Cut{key, 7})].Part; got != want {
			t.Errorf("%q goes to part %d, want %d", key, got, want)
		}
	}
}

func TestOnlyAPlainSortDividesAKey(t *testing.T) {
	unique, group := plainSort(), &plan.Stage{Shape: plan.Group}
	unique.Unique = true
	for stage, want := range map[*plan.Stage]Cut{plainSort(): {"k", 3}, unique: {"k", 0}, group: {}} {
		if got := allowedCut(stage, Cut{"k", 3}); got != want {
			t.Errorf("%+v: got %v, want %v", *stage, got, want)
		}
	}
}
