package words

// Run is the pages of a stretch of blocks, which it numbers from 0.
type Run struct {
	// Base is the number that its first block gets, and Count that of its blocks.
	Base, Count int
	// NextPage returns a page that is valid until the next call, or none at the end.
	NextPage func() ([]byte, error)

	cursor Cursor
	ended  bool
}

func (r *Run) advance() error {
	if r.cursor.Done() {
		page, err := r.NextPage()
		if r.ended = len(page) == 0; r.ended || err != nil {
			return err
		}
		r.cursor = NewCursor(page)
	}
	return r.cursor.Next()
}

// head is a run's place in the heap.
type head struct {
	key Key
	run int
}

func (h head) before(other head) bool {
	return h.key < other.key || h.key == other.key && h.run < other.run
}

func siftDown(heap []head, at int) {
	for child := 2*at + 1; child < len(heap); at, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1].before(heap[child]) {
			child++
		}
		if !heap[child].before(heap[at]) {
			return
		}
		heap[at], heap[child] = heap[child], heap[at]
	}
}

// Merge writes the entries of runs, which are in the order of their blocks, as one series.
func Merge(w *PageWriter, runs []Run) error {
	heap := make([]head, 0, len(runs))
	for i := range runs {
		if err := runs[i].advance(); err != nil {
			return err
		}
		if !runs[i].ended {
			heap = append(heap, head{runs[i].cursor.Key, i})
		}
	}
	for i := len(heap) / 2; i >= 0; i-- {
		siftDown(heap, i)
	}
	var blocks []uint16
	for len(heap) > 0 {
		key, run, had := heap[0].key, &runs[heap[0].run], len(blocks)
		var err error
		if blocks, err = run.cursor.Blocks(blocks, run.Count); err != nil {
			return err
		}
		for i := had; i < len(blocks); i++ {
			blocks[i] += uint16(run.Base)
		}
		if err := run.advance(); err != nil {
			return err
		}
		if heap[0].key = run.cursor.Key; run.ended {
			heap[0], heap = heap[len(heap)-1], heap[:len(heap)-1]
		}
		if siftDown(heap, 0); len(heap) == 0 || heap[0].key != key {
			if err := w.Add(key, blocks); err != nil {
				return err
			}
			blocks = blocks[:0]
		}
	}
	return w.Flush()
}
