package pattern

import (
	"math"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
	"unsafe"
)

const (
	maxSteps  = 1000
	unbounded = math.MaxInt
)

type stepOp uint8

const (
	opMatch  stepOp = iota
	opText          // take text
	opRun           // take as many characters of a class as can be, or fewer if what follows fails
	opSplit         // go on at next, or if that fails, at other
	opSave          // note the position in slot
	opAssert        // go on only where context holds
)

// A step is an instruction of the backtracker.
type step struct {
	op          stepOp
	context     syntax.EmptyOp
	next, other *step
	text        string // of opText, or to take after a run
	slot        int    // of opSave, or if not 0, the first of a group around a run
	run         *run
	// first has the bytes before which the step may lead to a match.
	first    byteSet
	analysed bool
}

// A run is a repeated class, such as \d{1,3} or [^"]*.
type run struct {
	min, max int
	// ascii and wide are the class. The table has it by bytes, and is enough
	// unless characters beyond ASCII have to be looked up or counted.
	ascii    byteSet
	wide     class
	table    [256]bool
	bytewise bool
	// Unless it is enough, verdicts has the class by the columns that decoder gives.
	decoder  decoder
	verdicts *[rowSize]verdict
	stop     int // the only byte that is not in the table, else -1
	// givesBack says that what follows could start inside the run.
	givesBack bool
	// skipsTo is set for the run by which a lazy repeat passes the characters at
	// which the rest of the pattern cannot start. It is the first step of that rest.
	skipsTo *step
}

// A verdict is what a column means to a run.
type verdict uint8

const (
	undecoded verdict = iota
	unfinished
	inside
	outside
)

// steps are the backtracker's program.
type steps struct {
	all   []*step
	start *step
	lead  *run      // a run that every match starts with, or nil
	first [256]bool // start.first
	slots int
	unfit bool
}

// stepsOf returns nil for a pattern that is very large, or that repeats what may
// be empty: only the NFA stops such a loop where regexp does.
func stepsOf(tree *syntax.Regexp, slots int, anchored bool, a *alphabet) *steps {
	s := &steps{slots: slots}
	s.start = s.compile(tree, s.add(step{op: opMatch}))
	if s.unfit {
		return nil
	}
	for _, st := range s.all {
		st.analyse()
		if st.run != nil {
			st.run.prepare(st.next, a)
		}
	}
	lead := s.start
	for lead.op == opSave {
		lead = lead.next
	}
	if lead.op == opRun {
		s.lead = lead.run
	}
	for _, st := range s.all {
		st.fuse()
	}
	if anchored && s.start.context == syntax.EmptyBeginText {
		s.start = s.start.next // the pattern is tried nowhere else
	}
	s.first = s.start.first.table()
	return s
}

// fuse makes one step of a run that never gives back, the group around it and
// the text after it, as in (\w+)=. Most of a pattern for a log line is like that.
func (st *step) fuse() {
	if run := st.next; st.op == opSave && run.op == opRun && !run.run.givesBack && run.slot == 0 && run.text == "" {
		if end := run.next; end.op == opSave && end.slot == st.slot+1 && st.slot%2 == 0 {
			st.op, st.run, st.next = opRun, run.run, end.next
		}
	}
	if st.op == opRun && !st.run.givesBack && st.next.op == opText {
		st.text, st.next = st.next.text, st.next.next
	}
}

func (s *steps) add(st step) *step {
	s.all = append(s.all, &st)
	s.unfit = s.unfit || len(s.all) > maxSteps
	return &st
}

func (s *steps) addRun(c class, least, most int, next *step) *step {
	r := &run{min: least, max: most}
	r.ascii, r.wide = c.split()
	return s.add(step{op: opRun, run: r, next: next})
}

// compile returns the first of the steps that match tree and then go on at next.
func (s *steps) compile(tree *syntax.Regexp, next *step) *step {
	if s.unfit {
		return next
	}
	switch tree.Op {
	case syntax.OpLiteral:
		if tree.Flags&syntax.FoldCase == 0 && !slices.ContainsFunc(tree.Rune, func(r rune) bool { return !hasOneSpelling(r) }) {
			return s.add(step{op: opText, text: string(tree.Rune), next: next})
		}
		for i := len(tree.Rune) - 1; i >= 0 && !s.unfit; i-- {
			next = s.addRun(classOfRune(tree.Rune[i], tree.Flags), 1, 1, next)
		}
		return next
	case syntax.OpConcat, syntax.OpEmptyMatch:
		for _, sub := range slices.Backward(tree.Sub) {
			next = s.compile(sub, next)
		}
		return next
	case syntax.OpAlternate:
		rest := s.compile(tree.Sub[len(tree.Sub)-1], next)
		for i := len(tree.Sub) - 2; i >= 0 && !s.unfit; i-- {
			rest = s.add(step{op: opSplit, next: s.compile(tree.Sub[i], next), other: rest})
		}
		return rest
	case syntax.OpCapture:
		if 2*tree.Cap >= s.slots {
			return s.compile(tree.Sub[0], next)
		}
		end := s.add(step{op: opSave, slot: 2*tree.Cap + 1, next: next})
		return s.add(step{op: opSave, slot: 2 * tree.Cap, next: s.compile(tree.Sub[0], end)})
	case syntax.OpStar:
		return s.repeat(tree, 0, unbounded, next)
	case syntax.OpPlus:
		return s.repeat(tree, 1, unbounded, next)
	case syntax.OpQuest:
		return s.repeat(tree, 0, 1, next)
	case syntax.OpRepeat:
		if tree.Max < 0 {
			return s.repeat(tree, tree.Min, unbounded, next)
		}
		return s.repeat(tree, tree.Min, tree.Max, next)
	}
	if context, ok := assertions[tree.Op]; ok {
		return s.add(step{op: opAssert, context: context, next: next})
	}
	c, _ := classOf(tree) // empty for OpNoMatch
	return s.addRun(c, 1, 1, next)
}

func (s *steps) repeat(tree *syntax.Regexp, least, most int, next *step) *step {
	body, lazy := tree.Sub[0], tree.Flags&syntax.NonGreedy != 0
	c, isClass := classOf(body)
	if isClass && !lazy {
		return s.addRun(c, least, most, next)
	}
	choose := func(split, again *step) {
		split.next, split.other = again, next
		if lazy {
			split.next, split.other = next, again
		}
	}
	first := next
	if most == unbounded {
		s.unfit = s.unfit || mayBeEmpty(body)
		split := s.add(step{op: opSplit})
		first = split
		if isClass {
			first = s.addRun(c, 0, unbounded, split)
			first.run.skipsTo = next
		}
		choose(split, s.compile(body, first))
	} else {
		for range most - least {
			split := s.add(step{op: opSplit})
			choose(split, s.compile(body, first))
			first = split
		}
	}
	for range least {
		first = s.compile(body, first)
	}
	return first
}

// analyse sets and returns st.first. It ends because every loop takes a character.
func (st *step) analyse() byteSet {
	if st.analysed {
		return st.first
	}
	st.analysed = true
	switch st.op {
	case opMatch:
		st.first = allBytes
	case opText:
		st.first.add(st.text[0])
	case opRun:
		st.first = st.run.bytes()
		if st.run.min == 0 {
			st.first.addAll(st.next.analyse())
		}
	case opSplit:
		st.first = st.next.analyse()
		st.first.addAll(st.other.analyse())
	default:
		if st.context != syntax.EmptyEndText {
			st.first = st.next.analyse()
		}
	}
	return st.first
}

// bytes returns at least those that the run's characters start with.
func (r *run) bytes() byteSet {
	set := r.ascii
	if r.wide != nil {
		set.addAll(highBytes)
	}
	return set
}

// prepare fills in what depends on the step that follows the run.
func (r *run) prepare(next *step, a *alphabet) {
	if r.skipsTo != nil {
		stops := r.skipsTo.analyse()
		r.ascii[0], r.ascii[1] = r.ascii[0]&^stops[0], r.ascii[1]&^stops[1]
		if stops.overlaps(highBytes) {
			r.wide = nil
		}
	} else {
		follows := next.analyse()
		r.givesBack = r.max > r.min && follows.overlaps(r.bytes())
	}
	r.bytewise = r.wide == nil || r.wide[0] <= utf8.RuneSelf && r.wide[1] == unicode.MaxRune && r.min <= 1 && r.max == unbounded
	r.table, r.stop = r.bytes().table(), -1
	if stop := slices.Index(r.table[:], false); r.bytewise && !slices.Contains(r.table[stop+1:], false) {
		r.stop = stop
	}
	if !r.bytewise {
		r.decoder, r.verdicts = a.decoder, &[rowSize]verdict{partColumn: unfinished}
		for i, column := range a.columns {
			if column < rowSize && r.verdicts[column] == undecoded {
				r.verdicts[column] = r.verdictOn(a.starts[i])
			}
		}
	}
}

func (r *run) verdictOn(c rune) verdict {
	if c < utf8.RuneSelf && r.table[c] || c >= utf8.RuneSelf && r.wide.has(c) {
		return inside
	}
	return outside
}

func (s *steps) memory() (size int) {
	if s == nil {
		return 0
	}
	size = int(unsafe.Sizeof(*s))
	for _, st := range s.all {
		size += int(unsafe.Sizeof(*st)) + len(st.text)
		if st.run != nil {
			size += int(unsafe.Sizeof(*st.run) + unsafe.Sizeof(*st.run.verdicts))
		}
	}
	return size
}
