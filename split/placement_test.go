package split

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/storage"
	"mrx/internal/storage/remote"
)

// placedSplits cuts files of plain text whose blocks go round three hosts.
func placedSplits(t *testing.T, sizes []int64, block, size int64, placer *Placer) (splits []Split, holders [][]remote.DataNode) {
	var list List
	blocks := map[string][]remote.Block{}
	for i, size := range sizes {
		url := fmt.Sprint("hdfs://nowhere/", i)
		list.Add(File{File: storage.File{Name: url, Size: size}})
		for start := int64(0); start < size; start += block {
			node := remote.DataNode{Name: fmt.Sprint("host", start/block%3)}
			blocks[url] = append(blocks[url], remote.Block{Start: start, End: min(start+block, size), Replicas: []remote.DataNode{node}})
		}
	}
	source := NewSource([]Side{{Rules: Rules{First: &job.Layout{Format: job.Text}}, List: list}}, func(context.Context, Piece) (Bytes, error) {
		return Sequential(func(int64) (io.ReadCloser, error) {
			return io.NopCloser(strings.NewReader(strings.Repeat("text\n", 1000))), nil
		}), nil
	})
	source.SetBudget(memory.Divide(memory.GiB, memory.Reserved{}, 1))
	if source.Placer = placer; placer != nil {
		placer.Blocks = func(_ context.Context, url string) []remote.Block { return blocks[url] }
	}
	for s, err := range source.Splits(t.Context(), 0, func(int64) int64 { return size }) {
		if err != nil {
			t.Fatal(err)
		}
		splits, holders = append(splits, s), append(holders, placer.Holders(t.Context(), s))
	}
	return splits, holders
}

func anywhere(remote.DataNode) bool { return true }

func TestPlacedSplitsCoverTheirFilesFromOneBlockEach(t *testing.T) {
	r := rand.New(rand.NewPCG(20, 20))
	for range 300 {
		block, size := 1<<20+r.Int64N(8<<20), 1<<19+r.Int64N(16<<20)
		sizes := []int64{2*block + r.Int64N(block/8), 3 * block, 2<<20 + r.Int64N(9*block)}
		splits, holders := placedSplits(t, sizes, block, size, &Placer{Usable: anywhere})
		var covered []int64
		for i, s := range splits {
			piece := s.Pieces[0]
			if piece.Start == 0 {
				covered = append(covered, 0)
			}
			at := &covered[len(covered)-1]
			want := []remote.DataNode{{Name: fmt.Sprint("host", piece.Start/block%3)}}
			if len(s.Pieces) > 1 || piece.Start != *at || piece.Guessed != (*at > 0) || s.Size() > size*3/2 || !slices.Equal(holders[i], want) {
				t.Fatalf("with blocks of %d and splits of %d, %+v follows %d, on %v", block, size, s, *at, holders[i])
			}
			*at = piece.End
		}
		if !slices.Equal(covered, sizes) {
			t.Fatalf("covered %d of %d", covered, sizes)
		}
	}
}

func TestPlacerLeavesSomeCutsAlone(t *testing.T) {
	const block = 1 << 20
	large, small := []int64{30*block + 5, 7 * block}, slices.Repeat([]int64{1000}, 500)
	for name, c := range map[string]struct {
		sizes  []int64
		placer *Placer
	}{
		"no task can run near":      {large, &Placer{Usable: func(remote.DataNode) bool { return false }}},
		"splits are to span blocks": {large, &Placer{Usable: anywhere, Least: 5 * block}},
		"the files are small":       {small, &Placer{Usable: anywhere}},
	} {
		want, _ := placedSplits(t, c.sizes, block, 6*block, nil)
		got, holders := placedSplits(t, c.sizes, block, 6*block, c.placer)
		if !slices.EqualFunc(got, want, func(a, b Split) bool { return slices.Equal(a.Pieces, b.Pieces) }) || slices.Concat(holders...) != nil {
			t.Errorf("%s: %d splits on %v, want %d on none", name, len(got), holders, len(want))
		}
	}
}
