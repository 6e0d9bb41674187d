package hadoop

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	longestLine    = 4 << 10
	mostErrorLines = 8
)

// The patterns are compiled on first use, since every start of mrx would pay for them.
func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	// Hadoop names a job, in a line about its tokens, before it submits it.
	jobID       = lazyRegexp(`\bjob_(local)?\d+_\d+\b`)
	jobMessage  = lazyRegexp(`\bmapreduce\.Job: +(.*)`)
	jobOver     = lazyRegexp(`^Job \S+ (completed successfully|failed with state)`)
	routineLine = lazyRegexp(`\b(INFO|DEBUG) |^\s+(at |\.\.\. )|^packageJobJar|^SLF4J|^\s*$|^Streaming Command Failed`)
	notStarted  = lazyRegexp(`subprocess failed with code (2|126|127)\b|Cannot run program`)
	alreadyOver = lazyRegexp(`as it has already|Could not find job`)
)

// transcript reads what Hadoop's command prints. It passes on the job's progress
// and counters, and keeps what may tell why the job has failed.
type transcript struct {
	show func(string)

	id             string
	over           bool // Hadoop has said how the job ended
	failedAttempts int64
	errorLines     []string // the latest, each once

	line     []byte
	counters []string // while they are being listed
}

func (t *transcript) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		t.line = append(t.line, piece[:min(len(piece), longestLine-len(t.line))]...)
		if piece[len(piece)-1] == '\n' {
			t.read(strings.TrimRight(string(t.line), "\r\n"))
			t.line = t.line[:0]
		}
	}
	return len(p), nil
}

// flush ends the last line, and the list of counters.
func (t *transcript) flush() {
	t.read(string(t.line))
	t.read("")
}

func (t *transcript) read(line string) {
	if t.counters != nil {
		if strings.HasPrefix(line, "\t") {
			t.counters = append(t.counters, strings.ReplaceAll(line, "\t", "  "))
			return
		}
		t.show(strings.Join(t.counters, "\n"))
		t.counters = nil
	}
	t.id = cmp.Or(t.id, jobID().FindString(line))
	match := jobMessage().FindStringSubmatch(line)
	switch {
	case match == nil:
		if !routineLine().MatchString(line) {
			t.noteError(line)
		}
	case strings.HasPrefix(match[1], "Counters:"):
		t.counters = []string{"counters:"}
	case !strings.Contains(match[1], "uber mode"):
		t.readMessage(match[1])
	}
}

func (t *transcript) readMessage(message string) {
	t.show(message)
	t.over = t.over || jobOver().MatchString(message)
	if strings.HasSuffix(message, "Status : FAILED") {
		t.failedAttempts++
	} else if strings.Contains(message, "failed with state") {
		t.noteError(message)
	}
}

func (t *transcript) noteError(line string) {
	if !slices.Contains(t.errorLines, line) {
		t.errorLines = append(t.errorLines[max(0, len(t.errorLines)+1-mostErrorLines):], line)
	}
}

// explain words the failure of a job in which no task has told of its own.
func (t *transcript) explain(exit error) error {
	said := strings.Join(append([]string{""}, t.errorLines...), "\n  ")
	if notStarted().MatchString(said) {
		said += "\nif the nodes have another processor, give --hadoop-binary an mrx built for it"
	}
	return fmt.Errorf("%s has failed (%w)%s", cmp.Or(t.id, "Hadoop's command"), exit, said)
}
