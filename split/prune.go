package split

import (
	"context"
	"errors"
	"iter"
	"path"
	"slices"
	"strings"
	"sync/atomic"

	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/storage/ahead"
	"mrx/internal/value/column"
	"mrx/internal/value/hive"
)

// FolderFilter reports whether a job keeps no record that has these values.
type FolderFilter func([]hive.Column) bool

// Survey is Firsts for inputs that may lie in folders name=value. It notes the columns
// that those give, and drops the files of the job's own input that they rule out.
func (s *Source) Survey(ctx context.Context, rulesOut FolderFilter) ([]job.Layout, error) {
	names := make([][]string, len(s.sides))
	for i := range s.sides {
		names[i], _ = s.sides[i].folderNames()
	}
	own := &s.sides[0]
	kept := own.List
	if names[0] != nil {
		kept, own.List = s.prune(ctx, own, rulesOut)
	}
	firsts, err := s.Firsts(ctx)
	if err != nil {
		return nil, err
	}
	if names[0] != nil {
		own.List, own.weight = kept, 0
		for _, file := range kept.All() {
			own.weight += file.unread() + fileWeight
		}
	}
	for i := range firsts {
		firsts[i].Folders = slices.DeleteFunc(names[i], func(name string) bool { return hasOwn(firsts[i], name) })
	}
	return firsts, nil
}

// prune returns the files that are to be read, and those whose heads give the job its columns.
func (s *Source) prune(ctx context.Context, side *Side, rulesOut FolderFilter) (kept, heads List) {
	all := side.List
	for _, file := range all.All() {
		if file.Stream {
			return all, all // its head can be read only once
		}
	}
	p := &pruner{Source: s, rules: side.Rules, rulesOut: rulesOut, crowded: side.crowdedFolders(), readers: make(chan struct{}, s.budget.Threads)}
	lookAhead := func(c *candidate) error { return p.look(ctx, c, s.sharedHeadRoom()) }
	for c, err := range ahead.Map(p.candidates(all), filesAtOnce, lookAhead) {
		if err != nil {
			err = p.look(ctx, c, s.headRoom())
		}
		p.settle(ctx, c, err)
	}
	switch {
	case side.Reading.Union:
		return p.kept, all
	case holdsBytes(p.kept):
		return p.kept, p.kept
	case p.sample.Len() == 0:
		return all, all // for the job to report
	}
	return p.kept, p.sample
}

// pruner drops the files that their folders rule out. A file's own column counts
// before its folder, so it first looks at the head of each such file.
type pruner struct {
	*Source
	rules    Rules
	rulesOut FolderFilter
	crowded  map[string]bool
	readers  chan struct{} // a semaphore, since reading records takes a task's memory

	kept   List
	sample List // the first dropped file that has a layout
}

type candidate struct {
	File
	ruledOut  bool // by its folders
	hasLayout bool
	own       []string // the columns for which its folders do not speak
}

// candidates ranges over files, with what their folders say of them.
func (p *pruner) candidates(files List) iter.Seq[*candidate] {
	return func(yield func(*candidate) bool) {
		var folder string
		var out bool
		for i, file := range files.All() {
			if dir := path.Dir(file.Name); i == 0 || dir != folder {
				folder, out = dir, p.rulesOut(p.rules.named(file.Name))
			}
			if !yield(&candidate{File: file, ruledOut: out}) {
				return
			}
		}
	}
}

// settle keeps or drops a file, given how the look at it has ended.
func (p *pruner) settle(ctx context.Context, c *candidate, lookErr error) {
	if c.own != nil {
		isOwn := func(folder hive.Column) bool { return hive.Lists(c.own, folder.Name) }
		c.ruledOut = p.rulesOut(slices.DeleteFunc(p.rules.named(c.Name), isOwn))
	}
	// A file that could not be looked at is left for its task to read or report.
	if !c.ruledOut || lookErr != nil && !p.isMalformed(ctx, c.File, lookErr) {
		p.kept.Add(c.File)
	} else if c.hasLayout && p.sample.Len() == 0 {
		p.sample.Add(c.File)
	}
}

// look finds which of its folders' columns a ruled-out file has itself.
func (p *pruner) look(ctx context.Context, c *candidate, room memory.Size) error {
	if !c.ruledOut || c.Size == 0 {
		return nil
	}
	head, err := p.peek(ctx, c.File, p.rules, room)
	c.hasLayout = err == nil && !head.empty
	if err != nil {
		// It may have such a column although it lacks another that the job reads.
		lenient := p.rules
		lenient.Reading.Union = true
		head, err = p.peek(ctx, c.File, lenient, room)
	}
	if err != nil {
		return err
	}
	own := slices.DeleteFunc(p.rules.named(c.Name), func(folder hive.Column) bool { return !hasOwn(head.layout, folder.Name) })
	// The text files that mrx writes have their folders' values. Parquet has statistics to say so.
	if len(own) > 0 && head.layout.Format != job.Parquet && isFolderFile(c.Name) && !p.crowded[path.Dir(c.Name)] {
		if err := p.checkValues(ctx, c.File, head.layout, own); !errors.Is(err, errOtherValue) {
			return err
		}
	}
	for _, folder := range own {
		c.own = append(c.own, folder.Name)
	}
	return nil
}

// isMalformed reports whether err comes of what a file holds, not of a lack of access or memory.
func (p *pruner) isMalformed(ctx context.Context, file File, err error) bool {
	if errors.As(err, new(*memory.ShortError)) {
		return false
	}
	opened, err := p.opener(ctx, Piece{File: file})
	if err != nil {
		return false
	}
	defer opened.Close()
	return Touch(opened) == nil
}

var errOtherValue = errors.New("a record's value is not its folder's")

// checkValues compares the records of a small file, or the first of a large one, with their folders.
func (p *pruner) checkValues(ctx context.Context, file File, layout job.Layout, folders []hive.Column) error {
	p.readers <- struct{}{}
	defer func() { <-p.readers }()
	reader := Reader{Rules: p.rules, Share: p.budget.Share(), Open: p.opener, Done: new(atomic.Int64)}
	reader.First = &layout
	for _, folder := range folders {
		reader.Fields = append(reader.Fields, column.Field{Kind: column.Name, Name: folder.Name})
	}
	enough := errors.New("enough records")
	_, err := reader.Read(ctx, Split{Pieces: []Piece{whole(file)}}, func(b *Batch) error {
		for i, folder := range folders {
			differs := func(text string) bool { return text != folder.Value && (text != "null" || folder.Value != "") }
			if slices.ContainsFunc(b.Columns[i].Text, differs) {
				return errOtherValue
			}
		}
		if file.Size >= leastMapped {
			return enough
		}
		return nil
	})
	if errors.Is(err, enough) {
		return nil
	}
	return err
}

func holdsBytes(files List) bool {
	for _, file := range files.All() {
		if file.Size > 0 {
			return true
		}
	}
	return false
}

func isFolderFile(name string) bool {
	stem, _, _ := strings.Cut(path.Base(name), ".")
	return stem == hive.FileStem
}

// crowdedFolders finds the folders in which a file like the one that mrx writes is not alone.
func (s *Side) crowdedFolders() map[string]bool {
	crowded, before := map[string]bool{}, ""
	for i, file := range s.List.All() {
		if dir := path.Dir(file.Name); i > 0 && dir == path.Dir(before) && (isFolderFile(before) || isFolderFile(file.Name)) {
			crowded[dir] = true
		}
		before = file.Name
	}
	return crowded
}
