package logindex

import (
	"slices"
	"sync"
	"weak"

	"mrx/internal/logindex/columns"
	"mrx/internal/logindex/linetime"
	"mrx/internal/logindex/words"
)

// blockSink takes finished blocks. An entry leaves out the lines whose time is
// inherited, which are counted in inheritors.
type blockSink interface {
	block(stored []byte, entry blockEntry, inheritors int64, keys []words.Key) error
}

type labelRun struct {
	label
	lines int
}

type timeRun struct {
	time  linetime.Time
	lines int
}

// blockWriter packs lines whose times are settled into blocks.
type blockWriter struct {
	sink    blockSink
	pool    *writerPool
	columns *columns.Encoder
	keys    words.Collector
	edges   []uint32
	stored  []byte
	encoded codec

	// The block that is being filled.
	text      []byte
	lines     int
	labels    []labelRun
	names     int // the bytes that labels take
	times     []timeRun
	continued []byte // a bit for each line, up to the last that is set
}

// writerPool spares each task the making of compressors, and the trial of which
// layout suits its logs. A sync.Pool would keep a writer for each processor, however few
// tasks the memory allows. Only the writers in use keep this one from the collector.
type writerPool struct{ idle []*blockWriter }

var writers struct {
	sync.Mutex
	pool weak.Pointer[writerPool]
}

// newBlockWriter returns a writer that takes about room bytes, 2.5 MB at least.
func newBlockWriter(sink blockSink, room int) (w *blockWriter, err error) {
	size := columns.BlockSizeFor(room)
	writers.Lock()
	defer writers.Unlock()
	pool := writers.pool.Value()
	if pool == nil {
		pool = new(writerPool)
		writers.pool = weak.Make(pool)
	}
	pool.idle = slices.DeleteFunc(pool.idle, func(w *blockWriter) bool { return w.columns.BlockSize != size })
	if n := len(pool.idle); n > 0 {
		w = pool.idle[n-1]
		pool.idle = slices.Delete(pool.idle, n-1, n)
	} else {
		w = &blockWriter{pool: pool}
		w.columns, err = columns.NewEncoder(size)
	}
	w.sink = sink
	return w, err
}

// free ends the use of the writer.
func (w *blockWriter) free() {
	if w.lines == 0 && cap(w.text) <= 2*w.columns.BlockSize {
		writers.Lock()
		defer writers.Unlock()
		w.sink, w.pool.idle = nil, append(w.pool.idle, w)
	}
}

// inheritsFor reports whether the open block ends with lines of a log whose time is inherited.
func (w *blockWriter) inheritsFor(from label) bool {
	return w.lines > 0 && w.times[len(w.times)-1].time == linetime.Inherited && w.labels[len(w.labels)-1].label == from
}

// add appends a line, which gains an LF if it has none.
func (w *blockWriter) add(l *line) error {
	if len(w.text)+len(l.text) >= w.columns.BlockSize || w.columns.Full() || w.names > maxNames {
		if err := w.endBlock(0); err != nil {
			return err
		}
	}
	start := len(w.text)
	if start+len(l.text) >= cap(w.text) {
		w.text = slices.Grow(w.text, max(len(l.text)+1, min(3*start, w.columns.BlockSize-start)))
	}
	w.text = append(w.text, l.text...)
	if l.text[len(l.text)-1] != '\n' {
		w.text = append(w.text, '\n')
	}
	w.edges = w.edges[:0]
	if text := w.text[start:]; len(text) <= columns.MaxGroupedLine {
		w.edges = words.Edges(w.edges, text)
		w.keys.AddLine(text, w.edges)
	} else {
		w.keys.AddText(text)
	}
	w.columns.Add(w.text, start, w.edges)

	if len(w.labels) == 0 || w.labels[len(w.labels)-1].label != l.label {
		const numbers = 16
		w.labels, w.names = append(w.labels, labelRun{label: l.label}), w.names+len(l.name)+numbers
	}
	if len(w.times) == 0 || w.times[len(w.times)-1].time != l.time {
		w.times = append(w.times, timeRun{time: l.time})
	}
	if l.continued {
		w.continued = append(w.continued, make([]byte, w.lines/8+1-len(w.continued))...)
		w.continued[w.lines/8] |= 1 << (w.lines % 8)
	}
	w.lines++
	w.labels[len(w.labels)-1].lines++
	w.times[len(w.times)-1].lines++
	return nil
}

// endBlock hands the open block, if it has a line, to the sink.
func (w *blockWriter) endBlock(tail uint64) error {
	if w.lines == 0 {
		return nil
	}
	entry := blockEntry{decoded: int64(len(w.text)), inherited: linetime.None, tail: tail, records: len(w.continued) > 0}
	inheritors := w.encodeLabels(&entry)
	stored, sizes := w.columns.Encode(w.stored, w.text)
	labelsAt := len(stored)
	w.stored = w.columns.Compress(stored, w.encoded.data)
	rest := w.stored
	for s, size := range append(sizes[:], len(w.stored)-labelsAt) {
		entry.sections[s], rest = section{int64(size), checksum(rest[:size])}, rest[size:]
	}
	entry.size, entry.crc, entry.bytes = int64(len(w.stored)), checksum(w.stored), int64(len(w.text))
	w.text, w.lines, w.labels, w.names, w.times, w.continued = w.text[:0], 0, w.labels[:0], 0, w.times[:0], w.continued[:0]
	return w.sink.block(w.stored, entry, inheritors, w.keys.Take())
}

// encodeLabels also sums them up in the entry.
func (w *blockWriter) encodeLabels(entry *blockEntry) (inheritors int64) {
	e := &w.encoded
	e.data = e.data[:0]
	e.put(uint64(len(w.labels)))
	for _, run := range w.labels {
		e.string(&run.name)
		e.put(uint64(run.lines))
	}
	unit := linetime.Time(1e9)
	for _, run := range w.times {
		for run.time.Known() && run.time%unit != 0 {
			unit /= 10
		}
	}
	e.put(uint64(unit))
	e.put(uint64(len(w.times)))
	var last linetime.Time
	for _, run := range w.times {
		switch lines := int64(run.lines); {
		case run.time == linetime.Inherited:
			e.put(uint64(lines<<2 + inheritedTime))
			inheritors += lines
			continue
		case run.time.Known():
			e.put(uint64(lines<<2 + ownTime))
			e.time(new(run.time/unit - last))
			last = run.time / unit
		default:
			e.put(uint64(lines<<2 + noTime))
		}
		entry.add(spanAt(run.time, int64(run.lines)))
	}
	entry.firstLog = w.labels[0].log
	for _, run := range w.labels {
		entry.firstLog, entry.lastLog = min(entry.firstLog, run.log), max(entry.lastLog, run.log)
		if run.computed {
			e.put(run.log<<1 | 1)
		} else {
			e.put(run.log << 1)
		}
	}
	e.data = append(e.data, w.continued...)
	return inheritors
}
