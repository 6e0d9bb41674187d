package pattern

import (
	"iter"
	"math"
	"unsafe"

	"mrx/internal/base/simd"
	"mrx/internal/base/word"
)

const (
	// maxGap is the most bytes between two texts that are searched as one, which is
	// about what it costs to start a search. It is less than a page: so each byte of
	// a gap shares its page with one of the texts, and can be read.
	maxGap = 512
	// maxSpanRows is the most texts that are searched as one.
	maxSpanRows = 256
	// lookahead is the number of texts that a hit is compared with at once.
	lookahead = 4
	// stopCost is the bytes that the DFA tests in the time that a prefilter loses at a stop.
	stopCost = 24
	// backOffBatches is how many batches go without a prefilter that has lost more than it saved.
	backOffBatches = 32
)

// MatchRows sets out[row] to whether the pattern matches in texts[row], for each
// of the rows. Texts that follow each other in memory, as the lines of a buffer
// do, are passed over in one search.
func (m *Matcher) MatchRows(out []bool, texts []string, rows []int32) {
	if m.p.whole != nil {
		for _, row := range rows {
			out[row] = m.p.whole.starts(texts[row])
		}
		return
	}
	if m.p.first == nil || m.unfiltered > 0 {
		m.unfiltered = max(0, m.unfiltered-len(rows))
		m.testRows(out, texts, rows)
		return
	}
	if len(rows) == len(out) {
		clear(out)
	} else {
		for _, row := range rows {
			out[row] = false
		}
	}
	m.vainStops, m.searched = 0, 0
	for row, hit := range m.hits(texts, rows) {
		out[row] = m.p.exact || m.confirm(texts[row], hit)
	}
	if !m.p.exact && m.vainStops*stopCost > m.searched {
		m.unfiltered = backOffBatches * len(rows)
	}
}

// FindRows yields each of the rows whose text has a match, with what Find gives for it.
func (m *Matcher) FindRows(texts []string, rows []int32) iter.Seq2[int32, []int] {
	return func(yield func(int32, []int) bool) {
		p := m.p
		if p.first == nil {
			for _, row := range rows {
				if m.Find(texts[row]) != nil && !yield(row, m.bounds) {
					return
				}
			}
			return
		}
		for row, hit := range m.hits(texts, rows) {
			s := texts[row]
			m.budget = budgetFor(s)
			found := p.first == p.prefix && p.steps != nil && m.matchAt(s, hit) || m.find(s, p.earliest(p.first, s, 0, hit))
			if found && !yield(row, m.bounds) {
				return
			}
		}
	}
}

// A rowSearch is the storage for searching a span of memory that holds several texts.
type rowSearch struct {
	ends       [maxSpanRows + lookahead]int // of the texts in the span
	candidates [128 + simd.Slack]int
}

// hits yields each of the rows whose text has a needle of the first prefilter, and where the first one starts.
func (m *Matcher) hits(texts []string, rows []int32) iter.Seq2[int32, int] {
	return func(yield func(int32, int) bool) {
		filter, search := m.p.first, new(rowSearch)
		for len(rows) > 0 {
			span, count := search.join(texts, rows)
			m.searched += len(span)
			for at, i, done := 0, 0, 0; at >= 0; {
				var n int
				n, at = filter.prober.Candidates(search.candidates[:], span, at)
				for _, hit := range search.candidates[:n] {
					if hit < done {
						continue
					}
					i = search.textAt(hit, i)
					text := texts[rows[i]]
					inText := hit - (search.ends[i] - len(text))
					if inText >= 0 && filter.starts(text[inText:], filter.prober.Buckets(span, hit)) {
						if !yield(rows[i], inText) {
							return
						}
						done = search.ends[i]
					} else {
						m.vainStops++
					}
				}
			}
			rows = rows[count:]
		}
	}
}

// join returns the memory that holds the texts of the first rows in order, and how many those are.
//
//go:nocheckptr
func (r *rowSearch) join(texts []string, rows []int32) (span string, count int) {
	first := unsafe.StringData(texts[rows[0]])
	size := len(texts[rows[0]])
	r.ends[0], count = size, 1
	// An empty text may point anywhere, so it neither starts a span nor extends one.
	for ; size > 0 && count < min(len(rows), maxSpanRows); count++ {
		if text := texts[rows[count]]; text != "" {
			start := uintptr(unsafe.Pointer(unsafe.StringData(text))) - uintptr(unsafe.Pointer(first))
			if start-uintptr(size) > maxGap {
				break
			}
			size = int(start) + len(text)
		}
		r.ends[count] = size
	}
	for i := range lookahead {
		r.ends[count+i] = math.MaxInt
	}
	return unsafe.String(first, size), count
}

// textAt returns the first text from i on that ends after at. Where hits are
// many it takes no branch that depends on them.
func (r *rowSearch) textAt(at, i int) int {
	for r.ends[i+lookahead-1] <= at {
		i += lookahead
	}
	ends := r.ends[i:][:lookahead]
	return i + word.OneIf(ends[0] <= at) + word.OneIf(ends[1] <= at) + word.OneIf(ends[2] <= at)
}
