// Package pattern matches regular expressions. It has the syntax and gives the
// answers of the regexp package, in time linear in the text and in memory that
// is fixed once the pattern is compiled.
//
// Each question goes to the fastest engine that can answer it:
//
//   - a prefilter (prefilter.go) finds, by vector search, text that every match holds;
//   - a lazy DFA (dfa.go) says whether there is a match;
//   - a backtracker over runs of a character class (backtrack.go) finds its groups;
//   - an NFA (nfa.go) finds them when the backtracker runs out of its budget.
package pattern

import (
	"fmt"
	"regexp/syntax"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"
	"weak"

	"mrx/internal/base/memory"
)

// MaxSize limits a pattern's characters and operators, with its repeats written out.
const MaxSize = 125_000

// Two special values for the number of groups that Compile is asked for.
const (
	// TestOnly is for a pattern that is only asked whether it matches.
	TestOnly = -1
	// AllGroups is more groups than any pattern has.
	AllGroups = MaxSize
)

// A Pattern is a compiled regular expression, which goroutines may share.
type Pattern struct {
	names    []string
	slots    int  // two for the whole match, and for each group that is captured
	anchored bool // a match can only start where the text does
	endsText bool // a match can only end where the text does
	filters
	// taken has the bytes that a match may hold. It is nil if the pattern is anchored, or may take whole sentences.
	taken    *[256]bool
	prog     *program
	alphabet *alphabet
	steps    *steps // nil if the backtracker cannot run it
	matchers sync.Pool
	// tuned is first with the probes that suit the input, once NextLine has seen enough of that.
	tuned atomic.Pointer[prefilter]
}

type cacheKey struct {
	source string
	groups int
}

// cache has the patterns that are in use, so that all the tasks of a job share them.
var cache = struct {
	sync.Mutex
	patterns map[cacheKey]weak.Pointer[Pattern]
}{patterns: map[cacheKey]weak.Pointer[Pattern]{}}

// Compile returns a Pattern that captures the whole match and its first groups
// groups. The same arguments give the same Pattern for as long as it is in use.
func Compile(source string, groups int) (*Pattern, error) {
	key := cacheKey{source, groups}
	cache.Lock()
	defer cache.Unlock()
	if p := cache.patterns[key].Value(); p != nil {
		return p, nil
	}
	p, err := compile(source, groups)
	if err != nil {
		return nil, err
	}
	cache.patterns[key] = weak.Make(p)
	runtime.AddCleanup(p, forget, key)
	return p, nil
}

func forget(key cacheKey) {
	cache.Lock()
	defer cache.Unlock()
	if cache.patterns[key].Value() == nil {
		delete(cache.patterns, key)
	}
}

func compile(source string, groups int) (*Pattern, error) {
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return nil, err
	}
	size := sizeOf(tree)
	if size > MaxSize {
		return nil, fmt.Errorf("the regular expression has %d characters and operators once its repeats are written out, and the limit is %d", size, MaxSize)
	}
	p := &Pattern{names: tree.CapNames(), slots: 2 + 2*min(groups, tree.MaxCap())}
	simple := tree.Simplify()
	sequence := sequenceOf(simple)
	p.anchored, p.endsText = sequence[0].Op == syntax.OpBeginText, sequence[len(sequence)-1].Op == syntax.OpEndText
	p.prog = programOf(simple, size, p.slots)
	p.filters, p.alphabet = filtersOf(simple, p.anchored), alphabetOf(p.prog)
	if p.exact && p.slots == 0 {
		return p, nil // its prefilter is all that runs
	}
	p.alphabet.decoder = decoderOf(p.alphabet)
	if !p.anchored && !slices.ContainsFunc(p.prog.classes, func(c class) bool { return c.has(' ') && c.has('e') }) {
		p.taken = new(p.prog.bytes().table())
	}
	if groups != TestOnly {
		p.steps = stepsOf(tree, p.slots, p.anchored, p.alphabet)
	}
	return p, nil
}

// Names returns the name of each group, or "", by its number. The whole match is number 0.
func (p *Pattern) Names() []string { return p.names }

// IsExact reports whether vector search alone tells if the pattern matches, as it does for a short literal.
func (p *Pattern) IsExact() bool { return p.exact }

// Memory returns what the pattern takes, and the most that each of its Matchers grows to.
func (p *Pattern) Memory() (shared, eachMatcher memory.Size) {
	size := p.prog.memory() + p.alphabet.memory() + 2*p.first.memory() + p.second.memory() + p.steps.memory()
	each := 0
	if !p.exact || p.slots > 0 {
		each = p.dfaMemory() + p.nfaMemory()
	}
	if p.steps != nil {
		each += maxChoices * int(unsafe.Sizeof(choice{}))
	}
	return memory.Size(size), memory.Size(each)
}

func bytesOf[T any](s []T) int { return cap(s) * int(unsafe.Sizeof(s[0])) }
