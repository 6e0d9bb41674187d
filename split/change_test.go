package split

import (
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"mrx/internal/base/memory"
	"mrx/internal/job"
)

func TestAFileThatChangesDuringATask(t *testing.T) {
	lines := func(size int) string { return strings.Repeat("old\n", size/4) }
	for _, c := range []struct {
		size int
		// texts are written over the file; the last once the reader is past its first view.
		texts []string
		says  string
	}{
		{2 * leastMapped, []string{lines(3 * leastMapped)}, "<nil>"},
		{2 * leastMapped, []string{strings.ToUpper(lines(3 * leastMapped))}, "input was rewritten"},
		{leastMapped - 4, []string{strings.ToUpper(lines(leastMapped))}, "input was rewritten"},
		{leastMapped - 4, []string{lines(viewSize * 3 / 2), lines(leastMapped)}, "input: the file was cut short"},
	} {
		file := input{text: lines(c.size)}.write(t, mapped)
		reader := Reader{
			Rules: Rules{Reading: job.Reading{Format: job.Lines}, First: new(job.Layout)},
			Share: memory.Divide(memory.Least, memory.Reserved{}, 1).Share(), Open: Open, Done: new(atomic.Int64),
		}
		extent, err := reader.Read(t.Context(), Split{Pieces: []Piece{{File: file, End: file.Size}}}, func(*Batch) (err error) {
			if len(c.texts) > 1 || len(c.texts) == 1 && reader.Done.Load() > viewSize {
				err, c.texts = os.WriteFile(file.Name, []byte(c.texts[0]), 0o600), c.texts[1:]
			}
			return err
		})
		if !strings.Contains(fmt.Sprint(err), c.says) || err == nil && extent.End != file.Size {
			t.Errorf("read %d of %d bytes with %v, want %s", extent.End, file.Size, err, c.says)
		}
	}
}
