package merge

import (
	"math"
	"slices"
	"sort"

	"mrx/internal/base/bytesort"
	"mrx/spill"
)

// WordMerger merges runs of words that are ordered as their records are, and are equal only
// for equal records. It works in rounds, as a Merger does.
type WordMerger struct {
	runs         []spill.Words
	lookahead    int
	sorter       bytesort.WordSorter
	words, spare []uint64
}

// Words returns a merge to use instead, if every run that has keys in the range is
// one of words with this Coder. It must be called before Next.
func (m *Merger) Words(coder spill.Coder) (_ *WordMerger, ok bool) {
	const roundWords, leastLookahead = 8 << 10, 32
	w := &WordMerger{lookahead: max(roundWords/max(len(m.idle), 1), leastLookahead)}
	for _, c := range m.idle {
		words, ok := spill.WordsOf(c.source.Reader)
		if !ok || words.Coder != coder {
			return nil, false
		}
		w.runs = append(w.runs, words)
	}
	most := len(w.runs) * w.lookahead
	w.words, w.spare = make([]uint64, 0, most), make([]uint64, most)
	return w, true
}

// Next returns the next words, which are valid until the next call, or none at the end.
func (m *WordMerger) Next() []uint64 {
	m.runs = slices.DeleteFunc(m.runs, func(w spill.Words) bool { return w.Len() == 0 })
	var bound uint64 = math.MaxUint64
	for i := range m.runs {
		if run := &m.runs[i]; run.Len() > m.lookahead {
			bound = min(bound, run.At(m.lookahead-1))
		}
	}
	m.words = m.words[:0]
	for i := range m.runs {
		run := &m.runs[i]
		n := sort.Search(min(run.Len(), m.lookahead), func(i int) bool { return run.At(i) > bound })
		for n > 0 {
			some := run.Take(n)
			m.words, n = append(m.words, some...), n-len(some)
		}
	}
	m.sorter.Sort(m.words, m.spare)
	return m.words
}
