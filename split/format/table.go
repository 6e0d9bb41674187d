package format

import (
	"bytes"
	"fmt"
	"strings"

	"mrx/internal/base/hint"
	"mrx/internal/base/simd"
	"mrx/internal/base/word"
	"mrx/internal/job"
	"mrx/internal/value/column"
)

const (
	// indexCells is how many cells are indexed at once, unless rows are wider.
	indexCells = 8 << 10
	// leastReach is the least data that is worth indexing.
	leastReach = 256
)

// tableScanner reads CSV and TSV. It indexes a stretch of cells, takes runs of
// regular rows a column at a time, and leaves each odd row to dialect.parse.
type tableScanner struct {
	dialect
	fields                     []column.Field
	wanted                     []binding
	lineColumns, recordColumns []int
	rewriter                   *rewriter   // nil if records stay as they are
	cells                      *cellWriter // nil unless a field is of kind Cells
	rows                       int         // of a batch
	keepTotal                  job.Choice
	// suspect holds the first bytes of the rows that may have to be passed over.
	// Of those, marked leaves out the ones that can only be the header again.
	suspect, marked prefixSet
	// seesThroughQuotes says that a quoted first cell is judged by its text.
	seesThroughQuotes bool

	index simd.Table
	// stride is the number of the index's cells in a regular row.
	stride int
	// standIns is what the index sees if the separator has several bytes, and
	// span how much of that to make, which follows what a batch takes.
	standIns []byte
	span     int
	// nextHeader is where the header's text is next, as far as is known.
	nextHeader int
	// reach is how much to index next. A quote in a comment spoils the index
	// after it, so reach follows how much of the last one was of use.
	reach int
	// newlines counts those in this batch, unless the index has passed over some in quotes.
	newlines  int
	uncounted bool
	row       row
	arena     column.Arena
}

func newTableScanner(layout job.Layout, request Request) (Scanner, error) {
	s := &tableScanner{
		dialect:       dialectOf(layout, request.Reading),
		fields:        request.Fields,
		lineColumns:   columnsOfKind(request.Fields, column.Line),
		recordColumns: columnsOfKind(request.Fields, column.Record),
		keepTotal:     request.Reading.KeepTotal,
		rows:          request.rows(),
		reach:         scanSpan,
		span:          scanSpan,
	}
	var err error
	if s.wanted, err = bindCells(layout, request); err != nil {
		return nil, err
	}
	if len(s.recordColumns) > 0 {
		if s.rewriter, err = newRewriter(layout, request); err != nil {
			return nil, err
		}
	}
	if s.cells, err = newCellWriter(layout, request, &s.dialect); err != nil {
		return nil, err
	}
	sep := s.sep[0]
	if len(s.sep) > 1 {
		sep = standIn
	}
	s.index = simd.NewTable(sep, s.end.newline, s.quoting)
	s.stride = max(s.width-1, 0)*len(s.sep) + 1
	if s.extraCell {
		s.stride += len(s.sep)
	}
	s.markSuspects()
	return s, nil
}

func (s *tableScanner) markSuspects() {
	starts := []string{s.sep, string(s.end.newline), " ", "\t", "\r", "\n", `"`, string(s.comment), s.units, ByteOrderMark}
	if s.preamble != "" {
		starts = append(starts, "#", "track", "browser")
	}
	for _, start := range starts {
		s.suspect.add(start)
	}
	s.marked = s.suspect
	s.suspect.add(s.header)
	s.suspect.add(strings.TrimPrefix(s.header, `"`))
	s.names.addStarts(&s.suspect)
	s.seesThroughQuotes = s.quoting && !strings.HasPrefix(string(s.comment), `"`) && !strings.HasPrefix(s.units, `"`)
}

func (s *tableScanner) Scan(data []byte, limit int, edge Edge, batch *column.Batch) (int, error) {
	text, stop := word.String(data), min(len(data), limit, s.span)
	s.arena.Reset()
	startBatch(batch, s.fields)
	sizeBatch(batch, s.fields, s.rows)
	batch.Len, batch.Headers, s.nextHeader = 0, 0, -1
	if len(s.sep) > 1 {
		s.standIns = withStandIns(s.standIns, text[:min(len(text), stop+leastReach)], s.sep)
	}
	used := 0
	s.newlines, s.uncounted = 0, false
	for used < stop && batch.Len < s.rows {
		used = s.takeIndexed(text, used, stop, batch)
		if used >= stop || batch.Len == s.rows {
			break
		}
		// Whatever stopped the index lies in this row.
		size := s.takeOdd(text, used, edge, batch)
		if size == 0 {
			break
		}
		used += size
	}
	if len(s.sep) > 1 {
		s.span = min(used+used/8+leastReach, scanSpan)
	}
	rows := batch.Len
	used, err := s.settleTotal(text, used, edge, batch)
	if !s.uncounted && batch.Len == rows {
		batch.Newlines = s.newlines
	}
	if err == nil && used < stop {
		err = s.checkOrder(text[used:], edge)
	}
	sizeBatch(batch, s.fields, batch.Len)
	s.fillWhole(text, batch)
	return used, err
}

// takeIndexed indexes the text from at on, takes the rows that the index has,
// and returns where they end.
func (s *tableScanner) takeIndexed(text string, at, stop int, batch *column.Batch) int {
	from := at
	reach := min(s.reach, stop-at+leastReach) &^ 63
	data := s.indexable(text, at, at+reach)
	if len(data) <= at {
		return at
	}
	s.index.Index(data, at, min(max(indexCells, 4*s.stride), len(data)), min(s.rows-batch.Len, len(data)))
	cells, rows := s.index.Cells, s.index.Rows
	s.reach = min(2*s.reach, scanSpan)
	for len(rows) > 0 {
		n := s.regularRows(text, cells, rows[:min(len(rows), s.rows-batch.Len)], stop)
		if s.extraCell {
			n = s.endEmpty(text, cells, n)
		}
		if n > 0 {
			s.takeRegular(text, cells, rows[:n], batch)
			at, cells, rows = int(rows[n-1]), cells[n*s.stride:], rows[n:]
		}
		if len(rows) == 0 || at >= stop || batch.Len == s.rows {
			break
		}
		if at += s.takeOdd(text, at, More, batch); at != int(rows[0]) {
			s.reach = at - from + leastReach
			break
		}
		for cells[0] != rows[0] {
			cells = cells[1:]
		}
		rows = rows[1:]
	}
	return at
}

// regularRows counts the leading rows that start before stop, have the table's
// width and are not to be passed over.
func (s *tableScanner) regularRows(text string, cells, rows []uint32, stop int) int {
	stop = min(stop, len(text)-prefixBytes)
	for n := 0; ; n++ {
		if n += plainRows(&s.suspect, text, cells[n*s.stride:], rows[n:], s.stride, stop, s.seesThroughQuotes); n == len(rows) {
			return n
		}
		start, last := int(cells[n*s.stride]), (n+1)*s.stride
		if start >= stop || last >= len(cells) || cells[last] != rows[n] {
			return n
		}
		if s.isNoRow(text[start:rows[n]], s.marked.has(text[start:])) {
			return n
		}
	}
}

// plainRows is regularRows up to the first suspect. It calls nothing, so its variables stay in registers.
//
//go:noinline
func plainRows(suspect *prefixSet, text string, cells, rows []uint32, stride, stop int, seesThroughQuotes bool) int {
	start, last := int(cells[0]), stride
	for n, end := range rows {
		if start >= stop || uint(last) >= uint(len(cells)) || cells[last] != end {
			return n
		}
		// A row that starts with a quote, and then with what no suspect does, is none.
		front := text[start : start+1+prefixBytes]
		if suspect.has(front) && (!seesThroughQuotes || front[0] != '"' || int8(front[1]) <= ' ' || suspect.has(front[1:])) {
			return n
		}
		start, last = int(end), last+stride
	}
	return len(rows)
}

func (s *tableScanner) isNoRow(record string, marked bool) bool {
	// Most records are told from the header by their length alone.
	const slack = len(ByteOrderMark + "\r\n")
	return uint(len(record)-len(s.header)) <= uint(slack) && s.headerSize(record, End) > 0 ||
		marked && s.passesOver(record) || s.names != nil && s.names.mayBe(record) && s.kindOfLine(record) != noHeader
}

// takeRegular adds a run of regular rows to the batch.
func (s *tableScanner) takeRegular(text string, cells, rows []uint32, batch *column.Batch) {
	from, to := batch.Len, batch.Len+len(rows)
	batch.Len, s.newlines, s.uncounted = to, s.newlines+len(rows), s.uncounted || s.index.Quoted()
	batch.Starts[from] = cells[0]
	copy(batch.Starts[from+1:to], rows)
	copy(batch.Ends[from:], rows)
	for _, w := range s.wanted {
		dst := batch.Columns[w.column].Text[from:to]
		if w.source == noCell {
			clear(dst)
			continue
		}
		at := w.source * len(s.sep)
		simd.Cells(dst, text, cells[at:], s.stride)
		if at == s.stride-1 {
			s.end.trimCRs(dst)
		}
		switch padded := s.spaceAfterSep && w.source > 0; {
		case s.index.Quoted():
			s.unquote(dst, padded)
		case padded:
			for i, value := range dst {
				dst[i] = strings.TrimPrefix(value, " ")
			}
		}
	}
}

// unquote takes the quotes off indexed cells, and the leading space off
// others if they are padded.
func (s *tableScanner) unquote(values []string, padded bool) {
	escaped := s.index.Escaped()
	for i, value := range values {
		switch {
		case value == "":
		case value[0] == '"':
			if value = value[1 : len(value)-1]; escaped {
				value = undouble(value, &s.arena)
			}
			values[i] = value
		case padded && value[0] == ' ':
			values[i] = value[1:]
		}
	}
}

// takeOdd takes or passes over the row at text[at], and returns its size, or
// 0 if it must see more or the batch must end first.
func (s *tableScanner) takeOdd(text string, at int, edge Edge, batch *column.Batch) int {
	size := s.parseOdd(text, at, edge, batch)
	s.newlines += bytes.Count(word.Bytes(text[at:at+size]), []byte{s.end.newline})
	return size
}

func (s *tableScanner) parseOdd(text string, at int, edge Edge, batch *column.Batch) int {
	above, text := text, text[at:]
	if s.passesOver(text) {
		if s.endsWithTotal(above, batch) && !s.isComment(text) {
			return 0
		}
		return max(s.end.next(text, 0, edge), 0)
	}
	switch size := s.topSize(text, edge); {
	case size < 0 || size > 0 && s.endsWithTotal(above, batch):
		return 0
	case size > 0:
		batch.Headers++
		return size
	}
	r := &s.row
	if s.checkOrder(text, edge) != nil || !s.parse(text, edge, r) {
		return 0
	}
	n := batch.Len
	batch.Len++
	batch.Starts[n], batch.Ends[n] = uint32(at), uint32(at+r.size)
	if !s.isGood(r) {
		addFault(batch, n, s.fault(r, text))
		r.cells = r.cells[:0]
	}
	for _, w := range s.wanted {
		value := ""
		if w.source != noCell && w.source < len(r.cells) {
			value = s.escape.value(r.cells[w.source], &s.arena)
		}
		batch.Columns[w.column].Text[n] = value
	}
	return r.size
}

// endsWithTotal reports whether the batch's last row would be a total if its table ended there.
func (s *tableScanner) endsWithTotal(text string, batch *column.Batch) bool {
	last := batch.Len - 1
	return last >= 0 && s.keepTotal != job.Yes && s.isTotal(text[batch.Starts[last]:batch.Ends[last]], &s.row)
}

// settleTotal deals with a total row, which only a batch's last can be, and
// returns how much of text is consumed after all.
func (s *tableScanner) settleTotal(text string, used int, edge Edge, batch *column.Batch) (int, error) {
	if batch.Len == 0 {
		return used, nil
	}
	last := batch.Len - 1
	start, end := int(batch.Starts[last]), int(batch.Ends[last])
	next := s.sequelIn(text[end:], edge)
	if next == anotherRow || next == nothingYet && edge == Boundary || !s.endsWithTotal(text, batch) {
		return used, nil
	}
	batch.Len = last
	if n := len(batch.Faults) - 1; n >= 0 && batch.Faults[n].Row == last {
		batch.Faults = batch.Faults[:n]
	}
	switch {
	case next == nothingYet && edge == More:
		return start, nil
	case s.keepTotal == job.No:
		return used, nil
	}
	return start, fmt.Errorf("the row %s looks like a total of those above it; say --total-row skip|keep",
		hint.Value(s.end.trim(text[start:end])))
}

// fillWhole fills the columns that hold whole rows.
func (s *tableScanner) fillWhole(text string, batch *column.Batch) {
	for _, i := range s.lineColumns {
		fillLines(batch.Columns[i].Text, text, batch, s.end)
	}
	if s.cells != nil {
		s.fillCells(text, batch)
	}
	for _, i := range s.recordColumns {
		records := batch.Columns[i].Text
		fillRecords(records, text, batch)
		if s.rewriter == nil {
			s.end.endLast(records, &s.arena)
			continue
		}
		for n, record := range records {
			s.parse(record, End, &s.row)
			records[n] = s.rewriter.rewrite(&s.row, &s.arena)
		}
	}
}
