package detect

import (
	"mrx/internal/job"
	"mrx/internal/memory"
)

// admitCells reports whether the process has the memory for a table with such rows.
func (in *input) admitCells(r row) bool {
	once, eachTask := memory.Columns(r.width, len(r.text))
	return in.admit(once, eachTask, r.text)
}

// admitKeys reports whether the process has the memory to list the keys of a
// JSON or logfmt line, beside those that are known.
func (in *input) admitKeys(f job.Format, line string, known int) bool {
	// Each key is in several sets while they are listed.
	const perKey = 170
	if len(line) < HeadSize {
		return true
	}
	return in.admit(memory.Size(perKey*max(known, mostKeys(f, line))), 0, line)
}

func (in *input) admit(once, eachTask memory.Size, record string) bool {
	// A job that keeps every line takes an error to mean that the lines have no fields.
	if in.refusal == nil && once > 0 && !in.reading.EveryLine {
		in.refusal = memory.Admit(once, eachTask, memory.Size(len(record)))
	}
	return in.refusal == nil
}

// mostKeys bounds the top-level keys of a JSON or logfmt line.
func mostKeys(f job.Format, line string) (keys int) {
	depth, quoted := 0, false
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '"':
			quoted = !quoted
		case quoted:
			if c == '\\' {
				i++
			}
		case f == job.Logfmt:
			if i == 0 || isBlank(rune(line[i-1])) && !isBlank(rune(c)) {
				keys++
			}
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		case c == ':' && depth == 1:
			keys++
		}
	}
	return keys
}
