package format

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"

	"mrx/internal/base/hint"
	"mrx/internal/base/word"
	"mrx/internal/job"
	"mrx/internal/lang/pattern"
	"mrx/internal/value/column"
)

// PatternNames returns the names of a pattern's groups in order, each once.
func PatternNames(source string) ([]string, error) {
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return nil, fmt.Errorf("--pattern: %w", err)
	}
	return groupNames(tree.CapNames()), nil
}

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
	re     *pattern.Pattern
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
	re, err := pattern.Compile(request.Reading.Pattern, pattern.AllGroups)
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

func groupsOf(re *pattern.Pattern, f column.Field) ([]int, error) {
	if f.Kind == column.Position {
		count := len(re.Names()) - 1
		at, exists := f.Place(count)
		if !exists {
			return nil, fmt.Errorf("there is no field(%d): --pattern has %s", f.Position, hint.Plural(int64(count), "group"))
		}
		return []int{at + 1}, nil
	}
	names := groupNames(re.Names())
	if len(names) == 0 {
		return nil, fmt.Errorf("no column is named %s: --pattern names no group; write one as (?P<name>...)", hint.Value(f.Name))
	}
	found, err := FindName(names, f.Name)
	if err != nil {
		return nil, err
	}
	return re.Groups(names[found]), nil
}

func (p *patternFields) fill(lines []string, batch *column.Batch, _ *column.Arena) {
	m := p.re.Matcher()
	defer m.Release()
	for row, line := range lines {
		match := m.Find(line)
		if match == nil {
			match = p.matchFirstLine(m, line)
		}
		if match == nil && !isBlankLine(line) {
			addFault(batch, row, fmt.Errorf("%s does not fit --pattern; widen it", hint.Value(line)))
		}
		for _, w := range p.wanted {
			v := &batch.Columns[w.column]
			from, to := pattern.Group(match, w.groups)
			if from < 0 {
				setAbsent(v, row)
				continue
			}
			if to > from && strings.HasPrefix(line[to-1:], "\r\n") {
				to--
			}
			v.Text[row] = line[from:to]
		}
	}
}

// matchFirstLine tries the first of a record's several lines alone, for a pattern
// that ends in $ was most likely written for that.
func (p *patternFields) matchFirstLine(m *pattern.Matcher, record string) []int {
	if first := p.end.firstLine(record); len(first) < len(record) {
		return m.Find(first)
	}
	return nil
}

// unicodeCheck makes a record bad if it is not UTF-8. A pattern that has
// characters beyond ASCII would otherwise pass over them without a word.
type unicodeCheck struct{}

// unicodeChecks returns the fillers that the patterns of a reading need.
func unicodeChecks(reading job.Reading) []filler {
	if pattern.NamesUnicode(reading.Pattern) || pattern.NamesUnicode(reading.RecordStart) {
		return []filler{unicodeCheck{}}
	}
	return nil
}

func (unicodeCheck) fill(lines []string, batch *column.Batch, _ *column.Arena) {
	for row, line := range lines {
		if !word.IsUTF8(line) {
			addFault(batch, row, fmt.Errorf("%s is not UTF-8; name the input's encoding, as in --encoding windows-1252", hint.Value(line)))
		}
	}
}
