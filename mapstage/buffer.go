package mapstage

import (
	"cmp"
	"errors"
	"math/bits"
	"runtime/debug"
	"slices"

	"mrx/internal/base/bytesort"
	"mrx/internal/base/memory"
	"mrx/internal/base/simd"
	"mrx/internal/base/word"
	"mrx/internal/job"
	"mrx/internal/value/column"
	"mrx/spill"
	"mrx/split/mapped"
)

const (
	// bufferSlack allows for aligning the entries.
	bufferSlack = 64
	// firstTopRun is the size of the first run of a sort with a small limit. It
	// shows early which records are too bad to keep.
	firstTopRun = 256 << 10
	// leastBlocks keeps a small run divisible among parts and threads.
	leastBlocks = 64
	// wellSampled is the number of runs after which a task keeps few samples of each.
	wellSampled = 64
)

// buffer gathers records in their final form, and writes them as a sorted run
// whenever it is full. Equal keys keep their order.
type buffer struct {
	task          *Task
	giveBack      func()
	data          []byte
	room          int // of data that is in use for this run
	used          int
	count         int
	ends, keyLens []uint32

	top int64 // see plan.Stage.Best
	// threshold is the least key that can no longer be among the top records.
	threshold    []byte
	hasThreshold bool

	// mappedInput is set while the runs point into the input, of which sum covers their part.
	mappedInput *spill.MappedInput
	sum         mapped.Sum
	// borrowed is the size of the records for which data holds only entries.
	borrowed int

	sorter bytesort.Sorter
	runs   []spill.Run
}

func newBuffer(t *Task, size memory.Size) (*buffer, error) {
	b, _, err := newBufferAndRoom(t, size, 0)
	return b, err
}

// newBufferAndRoom returns some further bytes too, which live as long as the buffer.
func newBufferAndRoom(t *Task, size, further memory.Size) (_ *buffer, room []byte, _ error) {
	size = min(size, max(t.RunSize, t.Share.Longest)) + bytesort.Room + spill.MaxHeader + bufferSlack
	data, giveBack, err := t.Buffers.Borrow(int(further + size))
	if err != nil {
		return nil, nil, err
	}
	room, data = data[:further], data[further:]
	b := &buffer{task: t, giveBack: giveBack, data: data, room: len(data), top: t.Stage.Best()}
	if b.top != job.NoLimit {
		b.room = min(b.room, firstTopRun)
	}
	return b, room, nil
}

// add takes a record for each of n rows of pieces, the first inKey of which make up its key.
func (b *buffer) add(n int, pieces [][]string, inKey int) error {
	b.keyLens = sumLengths(b.keyLens, n, pieces[:inKey])
	return b.addSized(b.keyLens, pieces)
}

// addSized is add where the key of each record is its first keyLens bytes.
func (b *buffer) addSized(keyLens []uint32, pieces [][]string) error {
	b.ends = column.Resize(b.ends, len(keyLens))
	for row := 0; row < len(keyLens); row++ {
		if b.hasThreshold {
			row += b.countBeyond(keyLens[row:], pieces[0][row:])
		} else {
			row += b.addShort(keyLens[row:], pieces, row)
		}
		if row == len(keyLens) {
			break
		}
		if err := b.addOne(int(keyLens[row]), pieces, row); err != nil {
			return err
		}
	}
	return nil
}

// countBeyond is the number of leading records whose first pieces show them to be past the threshold.
func (b *buffer) countBeyond(keyLens []uint32, fronts []string) int {
	threshold := word.String(b.threshold)
	prefix := bits.ReverseBytes64(word.Load(threshold))
	for n, front := range fronts[:len(keyLens)] {
		front = front[:min(len(front), int(keyLens[n]))]
		if bits.ReverseBytes64(word.Load(front)) <= prefix && front <= threshold {
			return n
		}
	}
	return len(keyLens)
}

// addShort adds records until one is long or the buffer is nearly full.
func (b *buffer) addShort(keyLens []uint32, pieces [][]string, from int) int {
	room := b.room - (b.count+len(keyLens))*bytesort.Room - bufferSlack
	ends := b.ends[:simd.Concat(b.data[:max(0, room)], b.used, spill.ShortHeader, pieces, from, b.ends[:len(keyLens)])]
	start := b.used
	for i, end := range ends {
		keyLen := int(keyLens[i])
		spill.PutHeader(b.data[start:], keyLen, int(end)-start-spill.ShortHeader-keyLen)
		start = int(end)
	}
	b.used, b.count = start, b.count+len(ends)
	return len(ends)
}

func (b *buffer) addOne(keyLen int, pieces [][]string, row int) error {
	size := 0
	for _, piece := range pieces {
		size += len(piece[row])
	}
	if b.used+size+(b.count+1)*bytesort.Room+spill.MaxHeader+bufferSlack > b.room || size > int(b.task.Share.Longest) {
		if err := b.makeRoom(memory.Size(size)); err != nil {
			return err
		}
	}
	start := b.used + spill.PutHeader(b.data[b.used:], keyLen, size-keyLen)
	end := start
	for _, piece := range pieces {
		end += copy(b.data[end:], piece[row])
	}
	if !b.hasThreshold || word.String(b.data[start:start+keyLen]) < word.String(b.threshold) {
		b.used = end
		b.count++
	}
	return nil
}

func (b *buffer) makeRoom(size memory.Size) error {
	if size > b.task.Share.Longest {
		return &memory.ShortError{What: "a record with its key", Need: size}
	}
	b.room = min(len(b.data), 2*b.room+int(size))
	return b.flush()
}

func (b *buffer) flush() error {
	if b.count == 0 {
		return nil
	}
	write := b.write
	if b.borrowed > 0 {
		write = b.writeEntries
	}
	run, err := write()
	b.used, b.count, b.borrowed = 0, 0, 0
	return b.keep(run, err)
}

// keep adds a run to the task's, unless writing it has failed.
func (b *buffer) keep(run spill.Run, err error) error {
	if len(b.runs) >= wellSampled {
		run.Samples = spill.Thin(run.Samples, len(b.runs), 2)
	}
	if err == nil {
		b.runs = append(b.runs, run)
	}
	return err
}

func (b *buffer) write() (spill.Run, error) {
	// The entries stand right behind the records, so a small run touches few pages.
	entries, before := memory.View[bytesort.Entry](b.data[:b.used+b.count*bytesort.Room+bufferSlack], b.count)
	spill.Decode(entries, b.data[:b.used])
	sorted := b.sort(entries, before)
	if b.top != job.NoLimit && int64(len(sorted)) > b.top {
		b.threshold, b.hasThreshold = append(b.threshold[:0], b.sorter.Entry(sorted[b.top]).Key()...), true
		sorted = sorted[:b.top]
	}
	if b.mappedInput != nil {
		return b.writePlaces(sorted)
	}
	blockSize := min(spill.RecordBlock, max(b.used/leastBlocks, 1))
	w := b.task.Store.NewWriter(spill.Options{BlockSize: blockSize, Sorted: true, Keep: b.task.Keep})
	b.gather(sorted, w.AppendAll)
	return w.Close()
}

// sort orders the entries that the stage keeps, in words that lie at the end of room.
func (b *buffer) sort(entries []bytesort.Entry, room []byte) []bytesort.Word {
	words, _ := memory.View[bytesort.Word](room, 2*len(entries))
	b.sorter.Sort(entries, words[:len(entries)], words[len(entries):])
	if b.task.Stage.Unique {
		return slices.DeleteFunc(words[:len(entries)], bytesort.Repeats)
	}
	return words[:len(entries)]
}

// gatherAhead is the number of records whose cache misses overlap.
const gatherAhead = 32

// gather writes the sorted records, with their headers.
func (b *buffer) gather(sorted []bytesort.Word, write func(records []string)) {
	var halves [2][gatherAhead]string
	var now []string
	for turn := 0; len(sorted) > 0 || len(now) > 0; turn ^= 1 {
		next := halves[turn][:min(len(sorted), gatherAhead)]
		b.sorter.PrefetchEntries(sorted[len(next):])
		for i, w := range sorted[:len(next)] {
			next[i] = spill.Encoded(b.sorter.Entry(w))
		}
		simd.Prefetch(next)
		write(now)
		now, sorted = next, sorted[len(next):]
	}
}

// finish is sink.finish for the buffer's owner. flush, unless it is nil, adds what that still holds.
func (b *buffer) finish(failed bool, flush func() error) (runs []spill.Run, err error) {
	defer b.giveBack()
	// What is borrowed is read here too, after the split's reader has ended.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if memory.Faulted(recover()) {
			runs, err = b.runs, cmp.Or(b.task.Mapped.Check(), errors.New("an input became unreadable while the job ran"))
		}
	}()
	if !failed && flush != nil {
		err = flush()
	}
	if !failed && err == nil {
		err = b.endMappedInput()
	}
	return b.runs, err
}
