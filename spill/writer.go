package spill

import (
	"fmt"
	"sync"

	"mrx/internal/base/memory"
	"mrx/internal/base/simd"
	"mrx/internal/base/word"
	"mrx/internal/job"
	"mrx/internal/storage/scratch"
)

// writeSize is how much is gathered for one write to a file.
const writeSize = 256 << 10

// pendingRoom is where a writer gathers. A job may write thousands of runs, so it is reused.
type pendingRoom [writeSize + RecordBlock + blockHeader]byte

var pendings = sync.Pool{New: func() any { return new(pendingRoom) }}

// Options say how a run is written.
type Options struct {
	BlockSize int
	// Sorted says that the run holds records in key order, and gets an index.
	Sorted bool
	// Keep is the most memory that all the store's runs may take; beyond it,
	// this run goes on in a file.
	Keep memory.Size
}

// ResultOptions are those of a stage's result: finished output if the stage is
// the last, and otherwise rows for the next.
func ResultOptions(last bool, keep memory.Size) Options {
	if last {
		return Options{BlockSize: OutputBlock, Keep: keep}
	}
	return Options{BlockSize: RecordBlock, Keep: keep}
}

// Writer writes one run. Its first error sticks, and is given by Err and Close.
type Writer struct {
	store *Store
	Options
	run     storedRun
	pages   *pageWriter // nil once the run is not packed
	block   []byte      // being filled
	pooled  bool        // block is the pool's, and becomes part of the run
	last    int         // where the last record of block starts
	lastKey []byte      // the front of the key before block
	own     []byte      // block's storage once the run is in a file
	pending []byte      // stored blocks not yet written
	// incompressible counts down the blocks that are stored without a try.
	incompressible int
	// hurried counts down the blocks for which s2 is not tried.
	hurried int
	ends    [128]uint32
	err     error
}

// NewWriter starts a run.
func (s *Store) NewWriter(options Options) *Writer {
	w := &Writer{store: s, Options: options}
	w.run.ID, w.run.index = RunID(s.lastID.Add(1)), new(index)
	if w.Sorted && w.BlockSize >= leastPackedBlock && PacksQuickly() {
		w.pages = new(pageWriter)
	}
	return w
}

// Append adds one encoded record.
func (w *Writer) Append(record []byte) {
	if len(record) > cap(w.block)-len(w.block) && !w.nextBlock(len(record)) {
		w.run.Records++
		w.last = 0
		w.seal(record, false)
		return
	}
	w.run.Records++
	w.last = len(w.block)
	w.block = append(w.block, record...)
}

// AppendAll adds encoded records.
func (w *Writer) AppendAll(records []string) {
	records = w.appendPacked(records)
	for len(records) > 0 {
		start := len(w.block)
		ends := w.concat(records)
		if n := len(ends); n > 0 {
			w.last, records = start, records[n:]
			if n > 1 {
				w.last = int(ends[n-2])
			}
			w.run.Records += int64(n)
			continue
		}
		w.Append(word.Bytes(records[0]))
		records = records[1:]
	}
}

// concat adds as many of the texts to the block as is quick, and returns where each ends.
func (w *Writer) concat(texts []string) []uint32 {
	ends := w.ends[:min(len(texts), len(w.ends))]
	if ends = ends[:simd.Concat(w.block[:cap(w.block)], len(w.block), 0, [][]string{texts}, 0, ends)]; len(ends) > 0 {
		w.block = w.block[:ends[len(ends)-1]]
	}
	return ends
}

// AppendPair adds a record whose key is data[:keyLen] and whose value is the rest.
func (w *Writer) AppendPair(data string, keyLen int) {
	size := MaxHeader + len(data)
	if size > cap(w.block)-len(w.block) && !w.nextBlock(size) {
		record := make([]byte, size)
		w.Append(append(record[:PutHeader(record, keyLen, len(data)-keyLen)], data...))
		return
	}
	w.run.Records++
	w.last = len(w.block)
	header := PutHeader(w.block[w.last:w.last+MaxHeader], keyLen, len(data)-keyLen)
	w.block = append(w.block[:w.last+header], data...)
}

// Put adds plain bytes, which may be cut anywhere between blocks.
func (w *Writer) Put(pieces ...string) {
	for len(pieces) > 0 {
		if n := len(w.concat(pieces)); n > 0 {
			pieces = pieces[n:]
			continue
		}
		s := pieces[0]
		for len(s) > cap(w.block)-len(w.block) {
			n := cap(w.block) - len(w.block)
			w.block, s = append(w.block, s[:n]...), s[n:]
			w.nextBlock(1)
		}
		w.block, pieces = append(w.block, s...), pieces[1:]
	}
}

// Write is Put for an io.Writer.
func (w *Writer) Write(b []byte) (int, error) {
	w.Put(word.String(b))
	return len(b), w.err
}

// Err is the first error so far.
func (w *Writer) Err() error { return w.err }

// nextBlock ends the block and starts one with room for n bytes. It returns
// false for a long record that goes to the file as a block of its own.
func (w *Writer) nextBlock(n int) bool {
	w.endBlock()
	if w.own == nil {
		if w.block = w.store.pool.get(max(n, w.BlockSize), w.Keep); w.block != nil {
			w.pooled = true
			return true
		}
		w.own = make([]byte, 0, w.BlockSize)
	}
	w.block = w.own
	return n <= w.BlockSize
}

func (w *Writer) endBlock() {
	if w.pages != nil {
		w.endPage()
		w.pages = nil
	}
	if len(w.block) > 0 {
		w.seal(w.block, w.pooled)
	}
	w.block, w.pooled = nil, false
}

// seal makes a block part of the run.
func (w *Writer) seal(block []byte, pooled bool) {
	if w.Sorted {
		w.mark(block)
	}
	w.count(len(block))
	if pooled {
		w.run.blocks = append(w.run.blocks, block)
	} else if w.err == nil {
		w.fail(w.spill(block))
	}
}

// mark offers the index the run's next block.
func (w *Writer) mark(block []byte) {
	w.offerMark(block)
	w.noteLast(block, w.last)
}

func (w *Writer) offerMark(block []byte) {
	if w.run.Bytes > 0 {
		key, value, _ := Bounds(block, 0)
		at := position{len(w.run.blocks), w.run.Spilled}
		w.run.index.offer(word.String(w.lastKey), word.String(block[key:value]), at, w.run.Bytes)
	}
}

// noteLast remembers the key of the record at block[at:] as the run's latest.
func (w *Writer) noteLast(block []byte, at int) {
	key, value, _ := Bounds(block, at)
	w.lastKey = append(w.lastKey[:0], block[key:min(value, key+longestMark)]...)
}

func (w *Writer) count(blockSize int) {
	w.run.Bytes += int64(blockSize)
	w.run.LongestBlock = max(w.run.LongestBlock, blockSize)
}

func (w *Writer) fail(err error) {
	if err != nil {
		w.err = fmt.Errorf("spilling to %w: %w", scratch.ErrSpace, err)
	}
}

func (w *Writer) spill(block []byte) (err error) {
	p := packers.Get().(*packer)
	defer packers.Put(p)
	h, stored := header{raw: len(block)}, block
	w.incompressible--
	if w.incompressible < 0 {
		if stored, h.codec, err = w.pack(p, block); err != nil {
			return err
		}
		if h.codec == storedRaw {
			w.incompressible = 7
		}
	}
	return w.spillStored(h, stored)
}

// pack compresses a block with the store's codec, or chooses one. While scratch files fit the
// system's cache, s2 takes more time than it saves unless it leaves under a third.
func (w *Writer) pack(p *packer, block []byte) (stored []byte, tag byte, err error) {
	const blocksPerTry = 64
	if w.store.codec != job.SpillAuto || memory.Size(w.store.spilled.Load()) > w.store.pool.gauge.Start/4 {
		return p.pack(w.store.codec, block)
	}
	if w.hurried > 0 {
		w.hurried--
		stored, tag = p.packQuickly(block, w.Sorted)
		return stored, tag, nil
	}
	stored, tag, err = p.pack(job.SpillS2, block)
	if 3*len(stored) > len(block) {
		w.hurried = blocksPerTry - 1
	}
	return stored, tag, err
}

// spillStored adds a block that is as h says to the run's file.
func (w *Writer) spillStored(h header, stored []byte) (err error) {
	if w.run.file == nil {
		if w.run.file, err = w.store.claimFile(); err != nil {
			return err
		}
		w.run.start = w.run.file.end
	}
	h.stored = len(stored)
	w.store.spilled.Add(int64(len(stored)))
	h.sum = h.checksum(w.run.ID, w.run.Spilled, stored)

	if w.pending == nil {
		w.pending = pendings.Get().(*pendingRoom)[:0]
	}
	w.pending = w.pending[:len(w.pending)+blockHeader]
	h.put(w.pending[len(w.pending)-blockHeader:])
	w.run.Spilled += blockHeader
	if len(stored) > RecordBlock {
		if err := w.flush(); err != nil {
			return err
		}
		w.run.Spilled += int64(len(stored))
		return w.writeEnding(stored)
	}
	w.pending = append(w.pending, stored...)
	w.run.Spilled += int64(len(stored))
	if len(w.pending) < writeSize {
		return nil
	}
	return w.flush()
}

func (w *Writer) flush() error {
	pending := w.pending
	w.pending = w.pending[:0]
	return w.writeEnding(pending)
}

// writeEnding writes the bytes with which the run's stretch of the file now ends.
func (w *Writer) writeEnding(b []byte) error {
	_, err := w.run.file.WriteAt(b, w.run.start+w.run.Spilled-int64(len(b)))
	return err
}

// end writes out what a writer holds.
func (w *Writer) end() {
	w.endBlock()
	if w.err == nil && len(w.pending) > 0 {
		w.fail(w.flush())
	}
	if w.pending != nil {
		pendings.Put((*pendingRoom)(w.pending[:cap(w.pending)]))
		w.pending = nil
	}
}

// Close finishes the run, which is the caller's to release. After an error
// there is no run.
func (w *Writer) Close() (Run, error) {
	w.end()
	run := w.store.finish(w.run)
	if w.err != nil {
		w.store.Release(run.ID)
		return Run{}, w.err
	}
	return run, nil
}

// Discard drops the run instead of closing it.
func (w *Writer) Discard() {
	if run, err := w.Close(); err == nil {
		w.store.Release(run.ID)
	}
}
