package format

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"

	"mrx/internal/base/hint"
	"mrx/internal/value/column"
)

// PatternNames returns the names of a pattern's groups in order, each once.
func PatternNames(pattern string) ([]string, error) {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil, fmt.Errorf("--pattern: %w", err)
	}
	return groupNames(tree.CapNames()), nil
}

// latest remembers what was made of a pattern, so that the readers of a job share it.
type latest[T any] struct {
	mu      sync.Mutex
	pattern string
	made    *T
}

func (l *latest[T]) get(pattern string, build func(string) (*T, error)) (_ *T, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.made == nil || l.pattern != pattern {
		l.pattern = pattern
		l.made, err = build(pattern)
	}
	return l.made, err
}

var (
	fieldPattern latest[regexp.Regexp]
	startPattern latest[lineMatcher]
)

func groupNames(all []string) []string {
	var names []string
	for _, name := range all {
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// patternFields fills columns from the groups of --pattern.
type patternFields struct {
	re     *regexp.Regexp
	wanted []patternColumn
	end    lineEnd
}

// patternColumn takes the first of its groups that has a part in the match:
// the branches of a pattern may repeat a name.
type patternColumn struct {
	column int
	groups []int
}

func newPatternFields(request Request, end lineEnd) (*patternFields, error) {
	re, err := fieldPattern.get(request.Reading.Pattern, regexp.Compile)
	if err != nil {
		return nil, fmt.Errorf("--pattern: %w", err)
	}
	p := &patternFields{re: re, end: end}
	for i, f := range request.Fields {
		if f.Kind != column.Position && f.Kind != column.Name {
			continue
		}
		groups, err := groupsOf(re, f)
		if err != nil {
			return nil, err
		}
		p.wanted = append(p.wanted, patternColumn{column: i, groups: groups})
	}
	return p, nil
}

func groupsOf(re *regexp.Regexp, f column.Field) ([]int, error) {
	if f.Kind == column.Position {
		if f.Position > re.NumSubexp() {
			return nil, fmt.Errorf("there is no field(%d): --pattern has %s", f.Position, counted(re.NumSubexp(), "group"))
		}
		return []int{f.Position}, nil
	}
	names := groupNames(re.SubexpNames())
	if len(names) == 0 {
		return nil, fmt.Errorf("no column is named %s: --pattern names no group; write one as (?P<name>...)", hint.Value(f.Name))
	}
	found, err := FindName(names, f.Name)
	if err != nil {
		return nil, err
	}
	var groups []int
	for group, name := range re.SubexpNames() {
		if name == names[found] {
			groups = append(groups, group)
		}
	}
	return groups, nil
}

func (p *patternFields) fill(lines []string, batch *column.Batch, _ *column.Arena) {
	for row, line := range lines {
		match := p.match(line)
		if match == nil && !isBlankLine(line) {
			addFault(batch, row, fmt.Errorf("%s does not fit --pattern; widen it", hint.Value(line)))
		}
		for _, w := range p.wanted {
			v := &batch.Columns[w.column]
			i := slices.IndexFunc(w.groups, func(group int) bool { return match != nil && match[2*group] >= 0 })
			if i < 0 {
				setAbsent(v, row)
				continue
			}
			from, to := match[2*w.groups[i]], match[2*w.groups[i]+1]
			if to > from && strings.HasPrefix(line[to-1:], "\r\n") {
				to--
			}
			v.Text[row] = line[from:to]
		}
	}
}

// match tries the whole record and then, if it has several lines, the first
// alone, for a pattern that ends in $ was most likely written for that.
func (p *patternFields) match(record string) []int {
	if match := p.re.FindStringSubmatchIndex(record); match != nil {
		return match
	}
	if first := p.end.firstLine(record); len(first) < len(record) {
		return p.re.FindStringSubmatchIndex(first)
	}
	return nil
}
