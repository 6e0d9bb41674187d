package split

import (
	"context"

	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/split/format"
)

// unite returns the layout of a side's first file with the columns of all its files.
func (s *Source) unite(ctx context.Context, side int, all job.Layout) (job.Layout, error) {
	rules, files := s.sides[side].Rules, s.sides[side].List
	// The keys of JSON and logfmt are listed only for an input that is the first.
	if first := all; first.Format.Delimited() {
		rules.First = &first
	}
	// Every pipe stays open with its head until its turn comes.
	var pipes memory.Size
	for _, file := range files.All() {
		if file.Stream {
			pipes++
		}
	}
	for f, file := range files.All() {
		head, err := s.open[place{side, f}], error(nil)
		switch {
		case head != nil:
		case file.Stream:
			if head, err = s.openStream(ctx, file, rules, s.unpackRoom()/pipes); err == nil {
				s.open[place{side, f}] = head
			}
		default:
			if head, err = s.openStream(ctx, file, rules, s.budget.Tasks*3/4); err == nil {
				head.close()
			}
		}
		if err != nil {
			return all, err
		}
		if all, err = format.Unite(all, head.layout); err != nil {
			return all, &Error{File: file.Name, Err: err}
		}
	}
	return all, nil
}
