package command

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"mrx/internal/base/word"
)

const (
	// longestLog is how much of the end of standard error is kept.
	longestLog   = 2 << 10
	mostCounters = 1000
	longestName  = 256
)

// Report is what commands have written on standard error.
type Report struct {
	// Counters are named GROUP.NAME.
	Counters map[string]int64
	// Log is the last of the other lines.
	Log string
}

func lastLines(log string) string {
	if len(log) <= longestLog {
		return log
	}
	log = log[len(log)-longestLog:]
	return "...\n" + log[strings.IndexByte(log[:len(log)/2], '\n')+1:]
}

// Add takes in what other commands have written. It fails if the counters become too many.
func (r *Report) Add(other Report) error {
	r.Log = lastLines(r.Log + other.Log)
	for name, n := range other.Counters {
		if err := r.count(name, n); err != nil {
			return fmt.Errorf("a command %w", err)
		}
	}
	return nil
}

func (r *Report) count(name string, n int64) error {
	if r.Counters == nil {
		r.Counters = map[string]int64{}
	}
	r.Counters[name] += n
	if len(r.Counters) > mostCounters {
		return fmt.Errorf("reports more than %d different counters", mostCounters)
	}
	return nil
}

// listen reads standard error to its end.
func (r *Report) listen(stderr io.Reader, prefix string) error {
	var log, name []byte
	// A command may count every record, so a counter costs no allocation.
	sums := map[string]*int64{}
	reader := bufio.NewReaderSize(stderr, 16<<10)
	for starts := true; ; {
		piece, err := reader.ReadSlice('\n')
		goesOn := errors.Is(err, bufio.ErrBufferFull)
		text, isReport := strings.CutPrefix(word.String(piece), prefix)
		isReport = isReport && starts && !goesOn
		group, counter, amount, isCounter := parseCounter(text)
		switch {
		case isReport && isCounter:
			name = append(append(append(name[:0], group...), '.'), counter...)
			name = name[:min(len(name), longestName)]
			if sums[string(name)] == nil {
				sums[string(name)] = new(int64)
				if err := r.count(string(name), 0); err != nil {
					return err
				}
			}
			*sums[string(name)] += amount
		case isReport && strings.HasPrefix(text, "status:"):
		default:
			log = append(log, piece...)
			if len(log) > 4*longestLog {
				log = append(log[:0], log[len(log)-2*longestLog:]...)
			}
		}
		starts = err == nil
		if err != nil && !goesOn {
			break
		}
	}
	for name, sum := range sums {
		r.Counters[name] = *sum
	}
	if len(log) > 0 {
		r.Log = lastLines(strings.TrimSuffix(string(log), "\n") + "\n")
	}
	return nil
}

// parseCounter reads counter:GROUP,NAME,AMOUNT.
func parseCounter(text string) (group, name string, amount int64, ok bool) {
	if text, ok = strings.CutPrefix(text, "counter:"); !ok {
		return "", "", 0, false
	}
	group, text, _ = strings.Cut(strings.TrimSpace(text), ",")
	name, text, _ = strings.Cut(text, ",")
	amount, err := strconv.ParseInt(text, 10, 64)
	return group, name, amount, err == nil
}
