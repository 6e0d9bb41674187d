package query

import (
	"math"
	"slices"
	"strings"
	"sync"

	"mrx/internal/base/word"
	"mrx/internal/logindex/words"
)

// Terms finds any of some terms, in a few passes over a text however many they are.
type Terms struct {
	List              []Term
	shortest, longest int
	finders           []finder
	hasTable          bool
	once              sync.Once
	analysis          *Analysis
}

// Analysis is what a search of single words needs to know of some terms.
type Analysis struct {
	// Words are words, or parts of them, such that a line which has one of the terms
	// has one of each: 'tmp' and 'a*' for '/tmp/a*'. If Exact is set, the reverse holds too.
	Words []*Terms
	Exact bool
	// Decimal and Hexadecimal are the terms that have only such digits, and Numbered
	// those that may be, or be part of, a word with a digit. Of many, they have only Few+1.
	Decimal, Hexadecimal, Numbered []Term
}

// Few is how many terms are worth trying one by one.
const Few = 8

// Analysis is made when it is first needed.
func (t *Terms) Analysis() *Analysis {
	t.once.Do(func() {
		const digits = "0123456789"
		t.analysis = &Analysis{
			Decimal:     t.those(func(term Term) bool { return strings.Trim(term.Text, digits) == "" }),
			Hexadecimal: t.those(func(term Term) bool { return strings.Trim(term.Text, digits+"abcdef") == "" }),
			Numbered:    t.those(func(term Term) bool { return term.OpenStart || term.OpenEnd || strings.ContainsAny(term.Text, digits) }),
		}
		t.analysis.Words, t.analysis.Exact = t.words()
	})
	return t.analysis
}

func (t *Terms) those(wanted func(Term) bool) (some []Term) {
	for i := 0; i < len(t.List) && len(some) <= Few; i++ {
		if wanted(t.List[i]) {
			some = append(some, t.List[i])
		}
	}
	return some
}

// finder returns where the first match in text from an offset on starts and ends, or len(text) twice.
// For a table, the text is in lower case.
type finder interface {
	find(text []byte, from int) (start, end int)
}

func shortestOf(terms []Term) int {
	shortest := math.MaxInt32
	for _, t := range terms {
		shortest = min(shortest, len(t.Text))
	}
	return shortest
}

func newTerms(list []Term) *Terms {
	t := &Terms{List: list, shortest: shortestOf(list)}
	// A table looks at as many bytes as its shortest term has, so short terms get tables of their own.
	var byLength [3][]*Term
	for i := range list {
		n := len(list[i].Text)
		t.longest = max(t.longest, n)
		byLength[min(n/3, 2)] = append(byLength[min(n/3, 2)], &list[i])
	}
	const maxOneByOne = 4
	for _, terms := range byLength {
		if len(terms) > maxOneByOne {
			t.finders, t.hasTable = append(t.finders, newTable(terms)), true
			continue
		}
		for _, term := range terms {
			t.finders = append(t.finders, term)
		}
	}
	return t
}

// NeedsLower reports whether a text must be in lower case to be searched.
func (t *Terms) NeedsLower() bool { return t.hasTable }

// Each visits the start of every match in a text, in no order.
// The visit returns the offset from which to look on.
func (t *Terms) Each(text []byte, visit func(start, end int) (next int)) {
	for _, f := range t.finders {
		for from := 0; from < len(text); {
			start, end := f.find(text, from)
			if start == len(text) {
				break
			}
			from = visit(start, end)
		}
	}
}

func startsWord(text []byte, at int) bool { return at == 0 || !words.IsPart(text[at-1]) }
func endsWord(text []byte, at int) bool   { return at == len(text) || !words.IsPart(text[at]) }

func (t *Term) find(text []byte, from int) (start, end int) {
	for ; ; from++ {
		n := words.IndexFold(text[from:], t.Text)
		if n < 0 {
			return len(text), len(text)
		}
		from += n
		if end := from + len(t.Text); (t.OpenStart || startsWord(text, from)) && (t.OpenEnd || endsWord(text, end)) {
			return from, end
		}
	}
}

// table finds many terms at once. A filter of their first bytes turns most
// places away, and at the others a map is asked for each length that terms have.
type table struct {
	frontMask uint64
	shift     int
	fronts    []uint64 // a bit for each hash
	lengths   []int
	// borders has a bit for each way in which a text is a term. See borderBit.
	borders                  map[string]uint8
	anyOpenStart, anyOpenEnd bool
}

func borderBit(openStart, openEnd bool) uint8 {
	bit := uint8(1)
	if openStart {
		bit <<= 1
	}
	if openEnd {
		bit <<= 2
	}
	return bit
}

func newTable(terms []*Term) *table {
	t := &table{borders: make(map[string]uint8, len(terms)), shift: 64 - 12}
	for 1<<(64-t.shift) < 64*len(terms) {
		t.shift--
	}
	t.fronts = make([]uint64, 1<<(64-t.shift)/64)
	for _, term := range terms {
		t.borders[term.Text] |= borderBit(term.OpenStart, term.OpenEnd)
		t.anyOpenStart, t.anyOpenEnd = t.anyOpenStart || term.OpenStart, t.anyOpenEnd || term.OpenEnd
		if at, found := slices.BinarySearch(t.lengths, len(term.Text)); !found {
			t.lengths = slices.Insert(t.lengths, at, len(term.Text))
		}
	}
	t.frontMask = 1<<(8*min(t.lengths[0], 8)) - 1
	for _, term := range terms {
		hash := t.hash(term.Text)
		t.fronts[hash/64] |= 1 << (hash % 64)
	}
	return t
}

func (t *table) hash(text string) uint64 {
	return word.Load(text) & t.frontMask * 0x9e3779b97f4a7c15 >> (t.shift & 63)
}

func (t *table) find(text []byte, from int) (start, end int) {
	for at := from; at < len(text); at++ {
		if hash := t.hash(word.String(text[at:])); t.fronts[hash/64]>>(hash%64)&1 != 0 {
			if end := t.matchAt(text, at); end > 0 {
				return at, end
			}
		}
		if !t.anyOpenStart {
			at = words.End(text, at)
		}
	}
	return len(text), len(text)
}

// matchAt returns the end of a term that starts at an offset, or 0.
func (t *table) matchAt(text []byte, at int) int {
	starts := startsWord(text, at)
	for _, n := range t.lengths {
		if at+n > len(text) {
			break
		}
		ends := endsWord(text, at+n)
		if !ends && !t.anyOpenEnd {
			continue
		}
		ways := borderBit(true, true) | borderBit(!starts, true) | borderBit(true, !ends) | borderBit(!starts, !ends)
		if t.borders[word.String(text[at:at+n])]&ways != 0 {
			return at + n
		}
	}
	return 0
}

// pieces returns the words in a term. Only the first and the last can be open.
func (t Term) pieces() (pieces []Term) {
	edges := words.Edges(nil, word.Bytes(t.Text))
	for i := 0; i < len(edges); i += 2 {
		start, end := int(edges[i]), int(edges[i+1])
		pieces = append(pieces, Term{t.Text[start:end], t.OpenStart && start == 0, t.OpenEnd && end == len(t.Text)})
	}
	return pieces
}

// Closed returns the term without the words that may be only parts of a line's.
func (t Term) Closed() string {
	text := t.Text
	if t.OpenStart {
		text = text[words.End(word.Bytes(text), 0):]
	}
	for t.OpenEnd && text != "" && words.IsPart(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}

func (t *Terms) words() (each []*Terms, exact bool) {
	isPhrase := func(term Term) bool { return words.End(word.Bytes(term.Text), 0) < len(term.Text) }
	if !slices.ContainsFunc(t.List, isPhrase) {
		return []*Terms{t}, true
	}
	// Each line that has a term has its longest word, its second longest, and so on.
	lists := make([][]Term, 1, 4)
	if len(t.List) < 1000 {
		lists = lists[:cap(lists)]
	}
	most := 0
	for _, term := range t.List {
		pieces := term.pieces()
		if len(pieces) == 0 {
			return nil, false
		}
		slices.Reverse(pieces) // the end of a path or an address tells the most
		slices.SortStableFunc(pieces, func(a, b Term) int { return len(b.Text) - len(a.Text) })
		most = max(most, len(pieces))
		for i := range lists {
			lists[i] = append(lists[i], pieces[min(i, len(pieces)-1)])
		}
	}
	for _, list := range lists[:min(most, len(lists))] {
		each = append(each, newTerms(list))
	}
	return each, false
}
