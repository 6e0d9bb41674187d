package detect

import (
	"mrx/internal/base/word"
	"mrx/internal/job"
)

// Early is Layout for the front of a pipe that has stalled. It reports false
// unless a flag or the name gives the format or the first line is JSON, and
// what has arrived leaves no doubt.
func Early(name string, arrived []byte, r job.Reading, needs job.Needs, first *job.Layout) (job.Layout, bool) {
	in := input{text: word.String(arrived), stalled: true, reading: r, needs: needs, first: first}
	l, err := in.layout(name)
	if err != nil {
		return l, false
	}
	for line := range in.lines(1) {
		return l, KnownFormat(name, r, needs) != "" || startsJSON(line)
	}
	return l, false
}
