package spill

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"mrx/internal/base/memory"
	"mrx/internal/base/word"
	"mrx/internal/job"
)

func TestABorrowerGivesItsRecordsWithAnyMemory(t *testing.T) {
	for _, keep := range []memory.Size{0, 40 * memory.KiB, memory.GiB} {
		s, _ := newStore(t, job.SpillS2, memory.MiB)
		loan := Loan{Data: bytes.Repeat([]byte("some text\n"), 100), KeyLen: -1, Tail: true}
		b := s.NewBorrower(loan, keep)
		var want []byte
		for i := range 5000 {
			front, text := fmt.Sprintf("%04d", i/3)+strings.Repeat("f", i/3%50), word.String(loan.Data[i%7:][:1+i%300])
			place, ok := loan.Find(text, len(front))
			if !ok {
				t.Fatalf("%q is not found", text)
			}
			b.Append(front, place)
			want = binary.LittleEndian.AppendUint32(want, uint32(len(front)+len(text)-1|(1+TailSize)<<16))
			want = binary.LittleEndian.AppendUint32(append(want, front+text...), uint32(len(front)))
		}
		run, err := b.Close()
		if err != nil || run.Records != 5000 || run.Borrows != (keep == memory.GiB) {
			t.Fatalf("with %s: %d records, borrowed: %v, %v", keep, run.Records, run.Borrows, err)
		}
		var got bytes.Buffer
		if err := s.Copy(&got, run); err != nil || !bytes.Equal(got.Bytes(), want) {
			t.Errorf("with %s: %d bytes for %d, %v", keep, got.Len(), len(want), err)
		}
	}
}
