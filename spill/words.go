package spill

import (
	"io"
	"runtime/debug"
	"sort"
	"unsafe"

	"mrx/internal/base/memory"
	"mrx/internal/base/word"
)

// A run of words lies in memory, and holds one word for each record, from which a Coder
// makes it. A Reader does that, and a merge that knows the Coder can take the words as they are.
const (
	pageWords = 1 << 10
	// wordsPerMark is the most words between two marks of the index.
	wordsPerMark = pageWords
)

// Coder makes records of words. None is longer than gatheredBlock, with its header.
type Coder interface {
	// Measure returns the lengths of a record's key and value.
	Measure(w uint64) (keyLen, valueLen int)
	// AppendRecord appends the key and the value.
	AppendRecord(dst []byte, w uint64) []byte
}

// WriteWords writes a run of the records that words, in their order, stand for. Without
// memory for the words, it is a run like any other. Otherwise its Bytes are an estimate.
func (s *Store) WriteWords(words []uint64, coder Coder, keep memory.Size) (Run, error) {
	run := storedRun{Run: Run{Records: int64(len(words)), LongestBlock: gatheredBlock, ByReference: true}, index: new(index), coder: coder}
	for rest := words; len(rest) > 0; rest = rest[min(len(rest), pageWords):] {
		some := word.BytesOf(rest[:min(len(rest), pageWords)])
		page := s.pool.get(len(some), keep)
		if page == nil {
			s.pool.put(run.blocks...)
			return s.writeRecordsOf(words, coder, keep)
		}
		run.blocks = append(run.blocks, append(page, some...))
	}
	run.ID = RunID(s.lastID.Add(1))
	run.markWords(words)
	return s.finish(run), nil
}

// markWords makes the index. A mark's block is the page that holds its word.
func (run *storedRun) markWords(words []uint64) {
	const measured = 8
	var last, first []byte
	step := min(max(len(words)/mostSamples, 1), wordsPerMark)
	for at := 0; at < len(words); at += step {
		if at > 0 {
			last, first = appendKey(last[:0], run.coder, words[at-1]), appendKey(first[:0], run.coder, words[at])
			run.index.offer(word.String(last), word.String(first), position{block: at / pageWords}, run.Bytes)
		}
		stretch, size := words[at:min(len(words), at+step)], 0
		for i := range measured {
			keyLen, valueLen := run.coder.Measure(stretch[i*len(stretch)/measured])
			size += ShortHeader + keyLen + valueLen
		}
		run.Bytes += int64(size * len(stretch) / measured)
	}
}

func appendKey(dst []byte, coder Coder, w uint64) []byte {
	keyLen, _ := coder.Measure(w)
	return coder.AppendRecord(dst, w)[:len(dst)+keyLen]
}

func (s *Store) writeRecordsOf(words []uint64, coder Coder, keep memory.Size) (Run, error) {
	w := s.NewWriter(Options{BlockSize: RecordBlock, Sorted: true, Keep: keep})
	buffer := make([]byte, gatheredBlock)
	var records []string
	for len(words) > 0 {
		block, n := expandWords(buffer, words, coder)
		records, words = records[:0], words[n:]
		for at := 0; at < len(block); {
			_, _, end := Bounds(block, at)
			records, at = append(records, word.String(block[at:end])), end
		}
		w.AppendAll(records)
	}
	return w.Close()
}

// expandWords makes a block, in buffer, of the records of the first n words.
func expandWords(buffer []byte, words []uint64, coder Coder) (block []byte, n int) {
	block = buffer[:0:gatheredBlock]
	for ; n < len(words); n++ {
		keyLen, valueLen := coder.Measure(words[n])
		at := len(block)
		if at+ShortHeader+keyLen+valueLen > gatheredBlock {
			break
		}
		block = coder.AppendRecord(block[:at+PutHeader(buffer[at:], keyLen, valueLen)], words[n])
	}
	return block, n
}

// Words is a stretch of a run of words. If its Coder is a *MappedInput, its user must expect faults.
type Words struct {
	Coder    Coder
	pages    [][]byte
	from, to int
}

// WordsOf returns the words of just the range for which a Reader was opened, if its run has such.
func WordsOf(reader Reader) (_ Words, ok bool) {
	r, ok := reader.(*storedReader)
	if !ok || r.run.coder == nil {
		return Words{}, false
	}
	if r.words.Coder == nil {
		w := Words{r.run.coder, r.run.blocks, r.at.block * pageWords, min(r.end.block*pageWords, int(r.run.Records))}
		w.to = max(w.from, w.to)
		if r.keys.To != "" {
			w.to = w.from + w.countBelow(r.keys.To)
		}
		if r.keys.From != "" {
			w.from += w.countBelow(r.keys.From)
		}
		r.words = w
	}
	return r.words, true
}

func (w *Words) countBelow(key string) int {
	var room []byte
	return sort.Search(w.Len(), func(i int) bool {
		room = appendKey(room[:0], w.Coder, w.At(i))
		return word.String(room) >= key
	})
}

// Len is the number of words.
func (w *Words) Len() int { return w.to - w.from }

// At returns one of them.
func (w *Words) At(i int) uint64 { return w.page(w.from + i)[0] }

// Take removes up to n words from the front, and returns them. They are fewer where a page ends.
func (w *Words) Take(n int) []uint64 {
	if w.from == w.to {
		return nil
	}
	words := w.page(w.from)
	words = words[:min(n, len(words), w.Len())]
	w.from += len(words)
	return words
}

// page returns the rest of a page, from the run's word of this number on.
func (w *Words) page(at int) []uint64 {
	page := w.pages[at/pageWords]
	return unsafe.Slice((*uint64)(unsafe.Pointer(&page[0])), len(page)/8)[at%pageWords:]
}

// nextOfWords is Next for a run of words.
func (r *storedReader) nextOfWords(buffer []byte) (block []byte, err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if memory.Faulted(recover()) {
			err = r.run.coder.(*MappedInput).Unreadable
		}
	}()
	all, _ := WordsOf(r)
	all.from += r.expanded
	block, n := expandWords(buffer, all.Take(pageWords), all.Coder)
	r.expanded += n
	if r.expanded == r.words.Len() {
		r.at = r.end
	}
	if n == 0 {
		return nil, io.EOF
	}
	return block, nil
}
