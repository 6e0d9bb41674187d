package pattern

import "unsafe"

// maxGap is the most bytes between two texts that are searched as one. It allows
// for a line end or a few short cells, and is far less than a page: so each byte
// of a gap shares its page with one of the texts, and can be read.
const maxGap = 64

// MatchRows sets out[row] to whether the pattern matches in texts[row], for each
// of the rows. Texts that follow each other in memory, as the lines of a buffer
// do, are passed over in one search.
func (m *Matcher) MatchRows(out []bool, texts []string, rows []int32) {
	if m.p.first == nil {
		for _, row := range rows {
			out[row] = m.Match(texts[row])
		}
		return
	}
	for len(rows) > 0 {
		start := address(texts[rows[0]])
		end, n := start, 0
		for _, row := range rows {
			text := texts[row]
			if n > 0 && (address(text)-end > maxGap || text == "" || end == start) {
				break
			}
			out[row] = false
			end = address(text) + uintptr(len(text))
			n++
		}
		m.matchSpan(out, texts, rows[:n], widen(texts[rows[0]], int(end-start)))
		rows = rows[n:]
	}
}

// matchSpan sets out for the rows that match. Their texts lie in span, in order.
func (m *Matcher) matchSpan(out []bool, texts []string, rows []int32, span string) {
	filter, base := m.p.first, address(span)
	for at, i := 0, 0; ; {
		hit, buckets := filter.prober.Index(span, at)
		if hit < 0 {
			return
		}
		for address(texts[rows[i]])+uintptr(len(texts[rows[i]])) <= base+uintptr(hit) {
			i++
		}
		text := texts[rows[i]]
		start := int(address(text) - base)
		at = max(hit+1, start)
		if hit >= start && filter.starts(text[hit-start:], buckets) {
			out[rows[i]] = m.confirm(text, hit-start)
			at = start + len(text)
		}
	}
}

func address(s string) uintptr { return uintptr(unsafe.Pointer(unsafe.StringData(s))) }

// widen returns the n bytes that start where s does.
//
//go:nocheckptr
func widen(s string, n int) string { return unsafe.String(unsafe.StringData(s), n) }
