package simd

// Table finds the cells and rows of delimited text.
type Table struct {
	// Cells holds the offset where Index began, then the offset after each
	// separator and newline outside quotes. Rows holds those after newlines.
	Cells, Rows []uint32

	state tableState
}

// tableState is all that one block hands to the next.
type tableState struct {
	sep, newline byte
	stray        bool   // a quote stands where RFC 4180 has none
	quoting      uint64 // all ones if quotes mean anything

	at                  int
	cells, rows         int
	wantCells, wantRows int

	inside uint64 // all ones within quotes
	// One if the byte before was a separator or newline, a closing quote, or a
	// CR after a closing quote.
	afterDelimiter, afterClose, afterCloseCR uint64

	quotes, escapes uint64 // not zero once a quote, or a doubled one, was seen
}

// NewTable returns a Table that follows RFC 4180 if quoting is set, and
// otherwise takes a quote for an ordinary byte.
func NewTable(sep, newline byte, quoting bool) Table {
	t := Table{state: tableState{sep: sep, newline: newline}}
	if quoting {
		t.state.quoting = ^uint64(0)
	}
	return t
}

// Quoted reports whether any of the indexed cells may be quoted.
func (t *Table) Quoted() bool { return t.state.quotes != 0 }

// Escaped reports whether any of the indexed cells may hold a doubled quote.
func (t *Table) Escaped() bool { return t.state.escapes != 0 }

// Index lists the cells and rows of data[from:], where a row starts. It stops
// soon after it has as many of either as are wanted, and at any quote that
// does not open a cell, close one or stand doubled inside one.
func (t *Table) Index(data []byte, from, wantCells, wantRows int) {
	t.Cells, t.Rows = withRoom(t.Cells, wantCells+1), withRoom(t.Rows, wantRows)
	t.Cells[0] = uint32(from)
	s := &t.state
	*s = tableState{
		sep: s.sep, newline: s.newline, quoting: s.quoting,
		at: from, cells: 1, wantCells: wantCells + 1, wantRows: wantRows, afterDelimiter: 1,
	}
	if scanning {
		indexVector(s, data, t.Cells, t.Rows)
	}
	for s.at < len(data) && s.wantsMore() {
		s.indexBlock(data, t.Cells, t.Rows)
	}
	t.Cells, t.Rows = t.Cells[:s.cells], t.Rows[:s.rows]
}

func withRoom(list []uint32, n int) []uint32 {
	if cap(list) < n+Slack {
		return make([]uint32, n+Slack)
	}
	return list[:n+Slack]
}

func (s *tableState) wantsMore() bool {
	return !s.stray && s.cells < s.wantCells && s.rows < s.wantRows
}

// tableMarks has a bit for each byte of a block that shapes a table.
type tableMarks struct{ seps, newlines, quotes, returns uint64 }

func (s *tableState) indexBlock(data []byte, cells, rows []uint32) {
	var b block
	present := b.load(data[s.at:])
	marks := tableMarks{seps: b.equal(s.sep) & present, newlines: b.equal(s.newline) & present}
	if s.quoting != 0 {
		marks.quotes = b.equal('"')
	}
	if s.nearQuotes(marks.quotes) {
		marks.returns = b.equal('\r')
	}
	s.take(marks, cells, rows)
}

func (s *tableState) nearQuotes(quotes uint64) bool {
	return quotes|s.inside|s.afterClose|s.afterCloseCR != 0
}

// take lists the cells and rows of the next block.
func (s *tableState) take(marks tableMarks, cells, rows []uint32) {
	delimiters, newlines := marks.seps|marks.newlines, marks.newlines
	if quotes := marks.quotes & s.quoting; s.nearQuotes(quotes) {
		delimiters = s.outsideQuotes(delimiters, newlines, quotes, marks.returns)
	}
	s.afterDelimiter = delimiters >> 63
	s.cells = flatten(cells, s.cells, s.at, delimiters)
	s.rows = flatten(rows, s.rows, s.at, delimiters&newlines)
	s.at += blockSize
}

// outsideQuotes returns the delimiters that lie outside quotes and before any
// stray quote. A doubled quote counts as one that closes and one that opens.
func (s *tableState) outsideQuotes(delimiters, newlines, quotes, returns uint64) uint64 {
	inside := quotes
	for shift := 1; shift < blockSize; shift *= 2 {
		inside ^= inside << shift
	}
	inside ^= s.inside
	delimiters &^= inside
	opens, closes := quotes&inside, quotes&^inside
	afterClose := closes<<1 | s.afterClose
	loose := afterClose &^ (quotes | delimiters)

	stray := opens &^ (delimiters<<1 | s.afterDelimiter | afterClose)
	stray |= loose &^ returns
	stray |= (loose<<1 | s.afterCloseCR) &^ newlines

	s.inside, s.afterClose, s.afterCloseCR = uint64(int64(inside)>>63), closes>>63, loose>>63
	s.quotes |= quotes
	s.escapes |= opens & afterClose
	s.stray = stray != 0
	return delimiters & (stray - 1) &^ stray
}
