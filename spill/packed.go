package spill

import "mrx/internal/base/word"

// A sorted run starts as pages in the delta codec, for as long as that saves an eighth
// and there is memory. Touching a fresh byte costs more than packing and expanding it.
const (
	// packedPage expands to no more than a RecordBlock.
	packedPage = 4 << 10
	// A run with blocks below leastPackedBlock is too small to gain.
	leastPackedBlock = 2 * packedPage
)

// pageWriter is the state of a Writer that packs.
type pageWriter struct {
	delta delta
	page  []byte
	raw   int // the size of page's records
}

// appendPacked adds records for as long as the run is packed, and returns the others.
func (w *Writer) appendPacked(records []string) []string {
	for len(records) > 0 && w.pages != nil {
		p := w.pages
		if p.page == nil && !w.startPage(records[0]) {
			w.pages = nil
			break
		}
		var n, size int
		p.page, n, size = p.delta.pack(p.page, records)
		if n > 0 {
			w.noteLast(word.Bytes(records[n-1]), 0)
		}
		p.raw, w.run.Records, records = p.raw+size, w.run.Records+int64(n), records[n:]
		if len(records) > 0 {
			w.endPage()
		}
	}
	return records
}

func (w *Writer) startPage(first string) bool {
	if len(first) > packedPage/4 || int64(len(w.run.expanded)*packedPage) > w.run.Bytes-w.run.Bytes/8 {
		return false
	}
	*w.pages = pageWriter{page: w.store.pool.get(packedPage, w.Keep)}
	if w.pages.page == nil {
		return false
	}
	w.offerMark(word.Bytes(first))
	return true
}

func (w *Writer) endPage() {
	if p := w.pages; p.page != nil {
		w.addPage(p.page, p.raw)
		p.page = nil
	}
}

// addPage makes a packed page of the pool's the run's next block.
func (w *Writer) addPage(page []byte, raw int) {
	run := &w.run
	w.count(raw)
	run.expanded = append(run.expanded, make([]int32, len(run.blocks)-len(run.expanded))...)
	run.blocks, run.expanded, run.Packed = append(run.blocks, page), append(run.expanded, int32(raw)), true
}

// expandedSize is 0 unless block i is a packed page.
func (run *storedRun) expandedSize(i int) int {
	if i < len(run.expanded) {
		return int(run.expanded[i])
	}
	return 0
}
