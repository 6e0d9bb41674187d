package mapstage

import (
	"bytes"
	"fmt"
	"math"
	"os"

	"mrx/internal/base/bytesort"
	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/plan"
	"mrx/internal/value/gnusort"
	"mrx/spill"
	"mrx/split"
)

const (
	leastMappedWhole = int64(1 * memory.MiB)
	// leastBorrowed is the usual length of a line from which it is cheaper to
	// find it again than to copy it.
	leastBorrowed = 32
)

// mayBorrow reports whether a task sorts all records of one file, and writes them as they are.
func (t *Task) mayBorrow(s split.Split) bool {
	stage, piece := t.Stage, s.Pieces[0]
	if t.Mapped == nil || len(s.Pieces) > 1 || piece.File.Size < leastMappedWhole || piece.End-piece.Start >= math.MaxUint32 {
		return false
	}
	switch stage.Raw {
	case plan.RawWhole, plan.RawTail:
		return stage.Lines.Format == job.Lines || stage.Lines.Format == job.Tera
	case plan.RawValue:
		return t.Plan.Job.Sort != nil && stage.Best() == job.NoLimit && !invertsLines(stage)
	}
	return false
}

// invertsLines reports whether each key holds its whole line, so that to borrow the line saves little.
func invertsLines(stage *plan.Stage) bool {
	if stage.Lines == nil {
		return false
	}
	order, _ := gnusort.Compile(stage.Lines.Options) // checked when the job was parsed
	use, reversed := order.LastResort()
	return use && reversed
}

// wholeMapper is the split.Reader.MapWhole of a task whose records start at from or later.
func (m *mapper) wholeMapper(from int64) func(split.File, *os.File) []byte {
	return func(file split.File, opened *os.File) []byte {
		var sample [8 << 10]byte
		n, _ := opened.ReadAt(sample[:], file.Size/2) // the reader meets any fault for itself
		if lines := bytes.Count(sample[:n], []byte{m.Plan.Inputs[0].First.Newline}); lines*leastBorrowed > n {
			return nil
		}
		whole := m.Mapped.Map(file.File, opened, func(size memory.Size) bool { return m.Store.Reserve(size, m.Keep/2) })
		if whole == nil {
			return nil
		}
		m.borrowed = whole
		m.mappedInput = &spill.MappedInput{
			Data: whole.Data[from:min(file.Size, from+math.MaxUint32)], KeyLen: -1, Tail: m.Stage.Raw == plan.RawTail,
			Unreadable: fmt.Errorf("%s was cut short or became unreadable while the job ran", file.Name),
		}
		if m.Stage.Raw == plan.RawValue {
			m.mappedInput.KeyLen = 0
		} else if m.Stage.Lines.Format == job.Tera {
			m.mappedInput.KeyLen = job.TeraKey
		}
		return whole.Data
	}
}

// useMappedInput says that the records to come lie in the mapped input, between two offsets.
func (b *buffer) useMappedInput(mappedInput *spill.MappedInput, start, end uint32) {
	b.mappedInput = mappedInput
	b.sum.Extend(mappedInput.Data, int(start), int(end))
}

// endMappedInput writes the records so far. Those to come are copied.
func (b *buffer) endMappedInput() error {
	err := b.flush()
	if b.mappedInput != nil {
		b.task.borrowed.Sorted(b.sum)
	}
	b.mappedInput = nil
	return err
}

// borrow takes the leading records that lie in the mapped input and are short, as mere
// entries, and returns how many. They are their own keys.
func (b *buffer) borrow(mappedInput *spill.MappedInput, records []string) (n int, _ error) {
	entries := b.borrowedEntries()
	if b.borrowed >= len(b.data) || b.count+len(records) > len(entries) {
		if err := b.flush(); err != nil {
			return 0, err
		}
	}
	entries = entries[b.count:]
	for _, record := range records[:min(len(records), len(entries))] {
		if _, ok := mappedInput.Find(record, 0); !ok {
			break
		}
		entries[n] = bytesort.NewEntry(record, mappedInput.KeyLenOf(len(record)))
		b.borrowed += len(record)
		n++
	}
	b.count += n
	if n > 0 {
		b.useMappedInput(mappedInput, uint32(entries[0].Offset(mappedInput.Data)), uint32(entries[n-1].Offset(mappedInput.Data))+entries[n-1].Size)
	}
	return n, nil
}

// borrowedEntries is the front of the buffer as entries, as many as the rest has room to sort.
func (b *buffer) borrowedEntries() []bytesort.Entry {
	most := (len(b.data) - bufferSlack) / bytesort.Room
	entries, _ := memory.View[bytesort.Entry](b.data[:most*bytesort.Room/2], most)
	return entries
}

// writeEntries sorts what borrow has taken, and writes it as a run.
func (b *buffer) writeEntries() (spill.Run, error) {
	words := b.sort(b.borrowedEntries()[:b.count], b.data[:b.count*bytesort.Room])
	for i, w := range words {
		e := b.sorter.Entry(w)
		words[i] = uint64(spill.NewPlace(uint32(e.Offset(b.mappedInput.Data)), int(e.Size), 0))
	}
	return b.task.Store.WriteWords(words, b.mappedInput, b.task.Keep)
}

// writePlaces writes as a run sorted records that start with the fronts of their
// keys and end with their places.
func (b *buffer) writePlaces(sorted []bytesort.Word) (spill.Run, error) {
	borrower := b.task.Store.NewRefWriter(*b.mappedInput, b.task.Keep)
	b.gather(sorted, borrower.AppendAll)
	return borrower.Close()
}
