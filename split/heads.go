package split

import (
	"context"

	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/storage/ahead"
	"mrx/split/format"
	"mrx/split/parquet"
)

// filesAtOnce is how many files are looked at together, which hides the latency of a store or a peer.
const filesAtOnce = 16

// headRoom is the memory for the head of one file, and sharedHeadRoom that for each of filesAtOnce.
// A head that cannot be read in the second may only have lacked room, so it is read again in the first.
func (s *Source) headRoom() memory.Size       { return s.budget.Tasks * 3 / 4 }
func (s *Source) sharedHeadRoom() memory.Size { return s.budget.Tasks / 4 / filesAtOnce }

// Firsts returns for each side the layout of its first file that holds
// anything. That layout shapes the job's plan and its output.
func (s *Source) Firsts(ctx context.Context) ([]job.Layout, error) {
	firsts := make([]job.Layout, len(s.sides))
	for i := range s.sides {
		side := &s.sides[i]
		firsts[i] = job.Layout{Format: job.Text, Newline: '\n', LineEnd: "\n"}
		next := place{side: i}
		for f, file := range side.List.All() {
			head, err := s.head(ctx, next, file, side.Rules, s.unpackRoom())
			if err != nil {
				return nil, err
			}
			next.file++
			if f == 0 || !head.empty {
				firsts[i] = head.layout
			}
			if !head.empty {
				break
			}
		}
		// A job on Parquet is planned for types that hold the values of all files.
		if firsts[i].Format == job.Parquet || side.Reading.Union {
			if err := s.unite(ctx, next, &firsts[i]); err != nil {
				return nil, err
			}
		}
		firsts[i].Sample = job.Sample{} // it concerns only that file's reader
		side.First = &firsts[i]
	}
	return firsts, nil
}

// head reads the head of the file at a place. A stream stays open, within streamRoom, until its turn comes.
func (s *Source) head(ctx context.Context, at place, file File, rules Rules, streamRoom memory.Size) (*stream, error) {
	if !file.Stream {
		return s.peek(ctx, file, rules, s.headRoom())
	}
	head, err := s.openStream(ctx, file, rules, streamRoom)
	if err == nil {
		s.open[at] = head
	}
	return head, err
}

// peek reads the head of a file, and closes it.
func (s *Source) peek(ctx context.Context, file File, rules Rules, room memory.Size) (*stream, error) {
	head, err := s.openStream(ctx, file, rules, room)
	if err == nil {
		head.close()
	}
	return head, err
}

// unite adds to all, the layout of a side's first file, the columns and types of the files from a place on.
func (s *Source) unite(ctx context.Context, at place, all *job.Layout) (err error) {
	rules, files := s.sides[at.side].Rules, s.sides[at.side].List
	// The keys of JSON and logfmt are listed only for an input that is the first.
	if first := *all; first.Format.Delimited() {
		rules.First = &first
	}
	var streams memory.Size
	for _, file := range files.All() {
		if file.Stream {
			streams++
		}
	}
	peekAhead := func(file File) (head *stream) {
		if rules := rules; !file.Stream {
			rules.columnRoom = s.sharedHeadRoom()
			head, _ = s.peek(ctx, file, rules, s.sharedHeadRoom())
		}
		return head
	}
	for file, head := range ahead.Map(files.From(at.file), filesAtOnce, peekAhead) {
		if head == nil {
			if head, err = s.head(ctx, at, file, rules, s.unpackRoom()/max(1, streams)); err != nil {
				return err
			}
		}
		at.file++
		if all.Format != job.Parquet {
			*all, err = format.Unite(*all, head.layout)
		} else if !head.empty {
			parquet.Unite(all, head.layout, rules.Reading.Union)
		}
		if err != nil {
			return &Error{File: file.Name, Err: err}
		}
	}
	return nil
}
