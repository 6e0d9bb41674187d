package format

import (
	"strings"

	"mrx/internal/base/word"
	"mrx/internal/value/column"
)

// FooterStart returns where the last lines of text start. A last line without
// an end counts as one.
func FooterStart(text string, newline byte, lines int) int {
	start := len(text)
	for ; lines > 0 && start > 0; lines-- {
		start = strings.LastIndexByte(text[:start-1], newline) + 1
	}
	return start
}

// footer is the lines at the end of an input that --skip-footer passes over.
type footer struct {
	newline byte
	lines   int
}

// start returns how much of data is not in the footer, even if the input ends with it.
func (f footer) start(data []byte) int { return FooterStart(word.String(data), f.newline, f.lines) }

// footerCutter holds back the lines that may turn out to be the footer.
type footerCutter struct {
	Cutter
	footer
}

func (c footerCutter) Whole(data []byte) int { return c.Cutter.Whole(data[:c.start(data)]) }

// footerScanner ends the input where the footer starts, and consumes the footer
// in one step. Each call's data must start where the last call's was consumed to.
type footerScanner struct {
	Scanner
	footer
	// clear is how much of what comes next is known to lie above the footer,
	// which saves counting a long footer's lines for each batch.
	clear int
}

func (s *footerScanner) Scan(data []byte, limit int, edge Edge, batch *column.Batch) (int, error) {
	if edge == Boundary {
		return s.Scanner.Scan(data, limit, edge, batch)
	}
	if s.clear > scanSpan {
		if n, err := s.scanClear(data, limit, More, batch); n > 0 || err != nil {
			return n, err
		}
	}
	s.clear = s.start(data)
	switch {
	case edge == End && s.clear == 0:
		*batch = column.Batch{}
		return len(data), nil
	case edge == More && s.lines > column.BatchRows && s.clear < len(data)/2:
		*batch = column.Batch{}
		return 0, nil // A longer view lets one count serve many batches.
	}
	return s.scanClear(data, limit, edge, batch)
}

func (s *footerScanner) scanClear(data []byte, limit int, edge Edge, batch *column.Batch) (int, error) {
	data = data[:min(len(data), s.clear)]
	n, err := s.Scanner.Scan(data, min(limit, len(data)), edge, batch)
	s.clear -= n
	return n, err
}
