package format

import (
	"errors"
	"slices"
	"strings"

	"mrx/internal/job"
)

// noCell is the cell of a column that a table lacks.
const noCell = -1

var errUnionHeaders = errors.New("--union matches columns by name, and only some of the tables have a header; give --header or --no-header")

// Unite adds to all, the layout of a job's first input, the columns that only next has.
func Unite(all, next job.Layout) (job.Layout, error) {
	switch {
	case all.Format.Family() != next.Format.Family():
		return all, nil
	case !all.Format.Delimited():
		if all.Format == next.Format {
			all.Names, all.Paths = uniteKeys(all.Names, next.Names), uniteKeys(all.Paths, next.Paths)
		}
		return all, nil
	case next.Width == 0:
		return all, nil
	case (all.Names == nil) != (next.Names == nil):
		return all, errUnionHeaders
	case all.Names == nil:
		all.Width = max(all.Width, next.Width)
		return all, nil
	}
	_, left := pairNames(all.Names, next.Names)
	if len(left) > 0 {
		all.Names = slices.Concat(all.Names, left)
		all.Width, all.RowNames, all.ExtraCell = len(all.Names), false, false
		all.Header, all.Units = headerOf(all), ""
	}
	return all, nil
}

func uniteKeys(all, next []string) []string {
	known := make(map[string]bool, len(all))
	for _, key := range all {
		known[key] = true
	}
	all = slices.Clip(all)
	for _, key := range next {
		if !known[key] {
			all = append(all, key)
		}
	}
	return all
}

// pairNames returns for each of all the index of its like in names, or noCell,
// and the names that are left. Letter case counts only where it tells two names
// apart, and names that repeat are paired in order.
func pairNames(all, names []string) (order []int, left []string) {
	order = slices.Repeat([]int{noCell}, len(all))
	paired := make([]bool, len(names))
	for _, key := range []func(string) string{strings.TrimSpace, strings.ToLower} {
		free := map[string][]int{}
		for i, name := range names {
			if !paired[i] {
				free[key(name)] = append(free[key(name)], i)
			}
		}
		for i, name := range all {
			if likes := free[key(name)]; order[i] == noCell && len(likes) > 0 {
				order[i], paired[likes[0]], free[key(name)] = likes[0], true, likes[1:]
			}
		}
	}
	for i, name := range names {
		if !paired[i] {
			left = append(left, name)
		}
	}
	return order, left
}

// unionOrder returns the cell of layout, or noCell, that stands in each column of all.
func unionOrder(layout, all job.Layout) ([]int, error) {
	var order []int
	var left []string
	switch {
	case (all.Names == nil) != (layout.Names == nil):
		return nil, errUnionHeaders
	case all.Names == nil:
		order = slices.Repeat([]int{noCell}, all.Width)
		for i := range min(layout.Width, all.Width) {
			order[i] = i
		}
	default:
		order, left = pairNames(all.Names, layout.Names)
	}
	if len(left) > 0 || layout.Width > all.Width {
		return nil, errors.New("the table's columns are not those that it had when the job began")
	}
	return order, nil
}

// headerOf writes a table's names as a row of it.
func headerOf(layout job.Layout) string {
	w := rewriterTo(layout)
	names := row{cells: make([]cell, len(layout.Names))}
	for i, name := range layout.Names {
		w.order, names.cells[i] = append(w.order, i), cell{text: name}
	}
	w.quoteAll = layout.QuotedTSV // which is how such a table is known
	return string(w.appendRow(nil, &names))
}
