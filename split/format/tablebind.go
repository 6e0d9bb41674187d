package format

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"mrx/internal/base/hint"
	"mrx/internal/job"
	"mrx/internal/value/column"
)

// fewFields is how many names it pays to look for one by one.
const fewFields = 16

// bindCells finds the cell of each field that asks for one.
func bindCells(layout job.Layout, request Request) ([]binding, error) {
	first := request.First
	if !request.Reading.Union || !first.Format.Delimited() || first.Width == 0 || layout.Width == 0 {
		return bindIn(layout, request)
	}
	order, err := unionOrder(layout, first)
	if err != nil {
		return nil, err
	}
	wanted, err := bindIn(first, request)
	for i, w := range wanted {
		wanted[i].source = order[w.source]
	}
	return wanted, err
}

func bindIn(layout job.Layout, request Request) ([]binding, error) {
	var wanted []binding
	var unique map[string]int
	if len(request.Fields) > fewFields {
		unique = uniqueNames(layout.Names[:min(len(layout.Names), layout.Width)])
	}
	for i, f := range request.Fields {
		if f.Kind != column.Position && f.Kind != column.Name {
			continue
		}
		source, found := unique[f.Name]
		if !found || f.Kind != column.Name {
			var err error
			if source, err = cellOf(layout, request.First, f); err != nil {
				return nil, err
			}
		}
		wanted = append(wanted, binding{column: i, source: source})
	}
	if request.Complete && len(wanted) > 0 {
		return wanted, checkComplete(layout, wanted)
	}
	return wanted, nil
}

func cellOf(layout, first job.Layout, f column.Field) (int, error) {
	switch at, exists := f.Place(layout.Width); {
	case layout.Width == 0:
		return 0, nil // An empty file lacks nothing.
	case f.Kind == column.Position && !exists:
		return 0, fmt.Errorf("there is no field(%d): the table has %s", f.Position, hint.Plural(int64(layout.Width), "column"))
	case f.Kind == column.Position:
		return at, nil
	case layout.Names == nil:
		return 0, fmt.Errorf("no column is named %s: the table is read without a header; use field(N), or --header if its first row is one",
			hint.Value(f.Name))
	}
	names := layout.Names[:min(len(layout.Names), layout.Width)]
	switch sep := sepAround(f.Name, names); {
	case hasName(names, f.Name):
	case first.Format.Delimited() && hasName(first.Names, f.Name):
		return 0, fmt.Errorf("no column is named %s, as one is in the first input; "+unionFix, hint.Value(f.Name))
	case sep != "":
		return 0, fmt.Errorf("no column is named %s; if %s separates the columns, give it as --sep",
			hint.Value(f.Name), hint.Value(sep))
	}
	return FindName(names, f.Name)
}

// sepAround returns the punctuation that sets a name off in a header that was not cut at all.
func sepAround(name string, header []string) string {
	if len(header) != 1 {
		return ""
	}
	before, after, found := strings.Cut(header[0], name)
	if !found {
		return ""
	}
	isMark := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(` _-.()[]"`, r)
	}
	return cmp.Or(after[:len(after)-len(strings.TrimLeftFunc(after, isMark))], before[len(strings.TrimRightFunc(before, isMark)):])
}

const unionFix = "--union takes a column that a file lacks as empty"

// checkComplete fails if a column is left out, unless its header cell is empty.
func checkComplete(layout job.Layout, wanted []binding) error {
	taken := make([]bool, max(layout.Width, 1))
	for _, w := range wanted {
		taken[w.source] = true
	}
	for i := range layout.Width {
		if taken[i] {
			continue
		}
		name := fmt.Sprintf("field(%d)", i+1)
		if i < len(layout.Names) {
			if layout.Names[i] == "" {
				continue
			}
			name = hint.Value(layout.Names[i])
		}
		return fmt.Errorf("the column %s is not in the first input; "+unionFix+", or "+columnsFix, name)
	}
	return nil
}

// columnOrder returns the cell of layout that stands in each column of first.
func columnOrder(layout, first job.Layout) ([]int, error) {
	if layout.Width != first.Width {
		return nil, fmt.Errorf("the table has %s where the first input has %d; "+unionFix+", or "+columnsFix,
			hint.Plural(int64(layout.Width), "column"), first.Width)
	}
	order := make([]int, first.Width)
	for i := range order {
		order[i] = i
	}
	if len(layout.Names) != layout.Width || len(first.Names) != first.Width || slices.Equal(layout.Names, first.Names) {
		return order, nil
	}
	taken := make([]bool, len(order))
	for i, name := range first.Names {
		// Names that repeat can only be paired by their places.
		if layout.Names[i] != name {
			if !hasName(layout.Names, name) {
				return nil, fmt.Errorf("the columns are not those of the first input: no column is named %s; "+unionFix, hint.Value(name))
			}
			var err error
			if order[i], err = FindName(layout.Names, name); err != nil {
				return nil, fmt.Errorf("the columns are not those of the first input: %w", err)
			}
		}
		if taken[order[i]] {
			return nil, fmt.Errorf("the columns are not those of the first input, which has more than one named %s; "+columnsFix,
				hint.Value(name))
		}
		taken[order[i]] = true
	}
	return order, nil
}
