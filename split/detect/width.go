package detect

import (
	"iter"

	"github.com/twmb/murmur3"

	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/split/format"
)

// admitCells reports whether the process has the memory for a table with such rows.
func (in *input) admitCells(r row) bool {
	once, eachTask := memory.Columns(r.width, len(r.text))
	return in.admit(once, eachTask, len(r.text))
}

// admitKeys reports whether the process has the memory to list the keys of the
// head's JSON or logfmt lines, and about how many they are if the head is long.
func (in *input) admitKeys(f job.Format) (distinct int, ok bool) {
	if len(in.text) <= HeadSize {
		return 0, true
	}
	keys, perKey := format.LogfmtKeys, 64
	if f == job.JSONL {
		keys, perKey = jsonKeys, 144 // each is a path too
	}
	// With so many bits, few keys share one.
	seen := make([]byte, len(in.text)/2)
	longest := 0
	for line := range in.lines(len(in.text)) {
		longest = max(longest, len(line))
		for key := range keys(line) {
			if bit := murmur3.StringSum64(key) % uint64(8*len(seen)); seen[bit/8]&(1<<(bit%8)) == 0 {
				seen[bit/8] |= 1 << (bit % 8)
				distinct++
			}
		}
	}
	return distinct, in.admit(memory.Size(perKey*distinct), 0, longest)
}

func (in *input) admit(once, eachTask memory.Size, record int) bool {
	if in.refusal == nil && once > 0 {
		if err := memory.Admit(once, eachTask, memory.Size(record)); err != nil {
			in.refusal = WidthError{err}
		}
	}
	return in.refusal == nil
}

// WidthError refuses an input for the memory that its columns or keys would take.
type WidthError struct{ error }

// jsonKeys yields the top-level keys of a line as they are written, valid or not.
func jsonKeys(line string) iter.Seq[string] {
	return func(yield func(string) bool) {
		depth, start, quoted := 0, 0, false
		for i := 0; i < len(line); i++ {
			switch c := line[i]; {
			case c == '"':
				if quoted = !quoted; quoted {
					start = i
				}
			case quoted:
				if c == '\\' {
					i++
				}
			case c == '{' || c == '[':
				depth++
			case c == '}' || c == ']':
				depth--
			case c == ':' && depth == 1:
				if !yield(line[start:i]) {
					return
				}
				start = i
			}
		}
	}
}
