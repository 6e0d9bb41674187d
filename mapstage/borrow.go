package mapstage

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"unsafe"

	"mrx/internal/base/memory"
	"mrx/internal/base/word"
	"mrx/internal/job"
	"mrx/internal/plan"
	"mrx/mapstage/radix"
	"mrx/spill"
	"mrx/split"
	"mrx/split/mapped"
)

const (
	leastLent = int64(1 * memory.MiB)
	// leastBorrowed is the usual length of a line from which it is cheaper to
	// find it again than to copy it.
	leastBorrowed = 64
)

// mayBorrow reports whether a task sorts records of one file by their own fronts.
func (t *Task) mayBorrow(s split.Split) bool {
	stage, piece := t.Stage, s.Pieces[0]
	return t.Mapped != nil && len(s.Pieces) == 1 && piece.File.Size >= leastLent && piece.End-piece.Start < math.MaxUint32 &&
		stage.Raw == plan.RawWhole && (stage.Lines.Format == job.Lines || stage.Lines.Format == job.Tera)
}

// lender is the split.Reader.Lend of a task whose records start at from or later.
func (m *mapper) lender(from int64) func(split.File, *os.File) []byte {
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
		m.loan = &spill.Loan{
			Data: whole.Data[from:min(file.Size, from+math.MaxUint32)], KeyLen: -1,
			Unreadable: fmt.Errorf("%s was cut short or became unreadable while the job ran", file.Name),
		}
		if m.Stage.Lines.Format == job.Tera {
			m.loan.KeyLen = job.TeraKey
		}
		return whole.Data
	}
}

// borrow takes the leading records that lie in the loan and are short, as mere
// entries, and returns how many.
func (b *buffer) borrow(loan *spill.Loan, records []string) (n int, _ error) {
	entries, _ := memory.View[radix.Entry](b.data, len(b.data)/radix.EntrySize-1)
	if b.count > 0 && b.loan == nil || b.borrowed >= len(b.data) || 2*(b.count+len(records)) > len(entries) {
		if err := b.flush(); err != nil {
			return 0, err
		}
	}
	start := uintptr(unsafe.Pointer(&loan.Data[0]))
	entries = entries[b.count : len(entries)/2]
	for _, record := range records[:min(len(records), len(entries))] {
		at := uintptr(unsafe.Pointer(unsafe.StringData(record))) - start
		if at >= uintptr(len(loan.Data)) || len(record) > min(spill.LongestBorrowed, len(loan.Data)-int(at)) {
			break
		}
		entries[n] = radix.Entry{Prefix: radix.PrefixOf(loan.Key(uint32(at), uint32(len(record)))), At: uint32(at), Size: uint32(len(record))}
		b.borrowed += len(record)
		n++
	}
	b.count += n
	if n > 0 {
		b.loan = loan
		b.sum.Extend(loan.Data, int(entries[0].At), int(entries[n-1].At+entries[n-1].Size))
	}
	return n, nil
}

// writeBorrowed sorts the entries, and writes them as a run that borrows if
// there is memory for it.
func (b *buffer) writeBorrowed() (spill.Run, error) {
	entries, _ := memory.View[radix.Entry](b.data, len(b.data)/radix.EntrySize-1)
	loan, sorted := b.loan, entries[:b.count]
	b.sorter.SortBorrowed(loan, sorted, entries[b.count:2*b.count])
	b.task.borrowed.Sorted(b.sum)
	borrower := b.task.Store.NewBorrower(*loan, b.task.Keep)
	b.loan, b.borrowed, b.sum = nil, 0, mapped.Sum{}
	for _, e := range sorted {
		borrower.Append(e.At, e.Size)
	}
	if run, fits := borrower.Close(); fits {
		return run, nil
	}
	w := b.task.Store.NewWriter(spill.Options{BlockSize: spill.RecordBlock, Sorted: true, Keep: b.task.Keep})
	for _, e := range sorted {
		w.AppendPair(word.String(loan.Data[e.At:][:e.Size]), len(loan.Key(e.At, e.Size)))
	}
	return w.Close()
}
