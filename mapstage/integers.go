package mapstage

import (
	"mrx/internal/base/bytesort"
	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/value/gnusort"
)

const leastIntegerRoom = 256 * memory.KiB

// integerRuns takes the plain lines of a sort -n, and writes them as runs of words.
// Their order among the task's other runs cannot show, as no other line ties with one.
type integerRuns struct {
	coder        gnusort.Integers
	buffer       *buffer // which keeps the runs
	words, spare []uint64
	sorter       bytesort.WordSorter
}

// integerCoder reports whether the keyer's plain lines can be held as words.
func (k *keyer) integerCoder() (_ gnusort.Integers, ok bool) {
	if !k.sortsOnlyLines() || k.Mapped == nil || k.Stage.Lines.Format != job.Lines || k.Stage.Limit != job.NoLimit {
		return gnusort.Integers{}, false
	}
	return k.order.Integers()
}

func newIntegerRuns(coder gnusort.Integers, b *buffer, room []byte) *integerRuns {
	most := len(room)/16 - 1
	words, _ := memory.View[uint64](room, 2*most)
	return &integerRuns{coder: coder, buffer: b, words: words[:0:most], spare: words[most:]}
}

// add takes the leading records that are plain, and returns how many.
func (r *integerRuns) add(records []string) (int, error) {
	if len(records) > cap(r.words)-len(r.words) {
		if err := r.flush(); err != nil {
			return 0, err
		}
	}
	n := r.coder.Parse(r.words[len(r.words):cap(r.words)], records[:min(len(records), cap(r.words))])
	r.words = r.words[:len(r.words)+n]
	return n, nil
}

func (r *integerRuns) flush() error {
	if len(r.words) == 0 {
		return nil
	}
	r.sorter.Sort(r.words, r.spare)
	run, err := r.buffer.task.Store.WriteWords(r.words, r.coder, r.buffer.task.Keep)
	r.words = r.words[:0]
	return r.buffer.keep(run, err)
}
