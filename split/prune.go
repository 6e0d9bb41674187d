package split

import (
	"context"
	"errors"
	"io"
	"path"
	"slices"
	"strings"
	"sync/atomic"

	"mrx/internal/job"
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
		kept, own.List = s.prune(ctx, own, names[0], rulesOut)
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

// prune returns the files that are to be read, and those whose heads give the job its
// columns. A file's own column counts before its folder, but to open every file would
// undo the gain. So one file shows which of the named columns the files have themselves.
func (s *Source) prune(ctx context.Context, side *Side, names []string, rulesOut FolderFilter) (kept, heads List) {
	all := side.List
	for _, file := range all.All() {
		if file.Stream {
			return all, all // its head can be read only once
		}
	}
	if kept = side.keep(rulesOut, nil, false); kept.Len() == all.Len() {
		return all, all
	}
	sample, rules, found := s.sample(ctx, side.Rules, kept)
	if !found {
		sample, rules, found = s.sample(ctx, side.Rules, all)
	}
	if !found {
		return all, all // for the job to report
	}
	if own := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !hasOwn(*rules.First, name) }); len(own) > 0 {
		kept = side.keep(rulesOut, own, s.bearsOut(ctx, rules, sample, own))
	}
	switch {
	case side.Reading.Union:
		return kept, all
	case holdsBytes(kept):
		return kept, kept
	}
	return kept, ListOf(sample)
}

// sample finds, among the first few files, one whose head can be read, and the rules with its layout.
func (s *Source) sample(ctx context.Context, rules Rules, files List) (File, Rules, bool) {
	const few = 8
	tried := 0
	for _, file := range files.All() {
		if file.Size == 0 {
			continue
		}
		if head, err := s.openStream(ctx, file, rules, s.budget.Tasks*3/4); err == nil {
			head.close()
			if !head.empty {
				rules.First = &head.layout
				return file, rules, true
			}
		}
		if tried++; tried == few {
			break
		}
	}
	return File{}, rules, false
}

func holdsBytes(files List) bool {
	for _, file := range files.All() {
		if file.Size > 0 {
			return true
		}
	}
	return false
}

// keep returns the files that their folders do not rule out. The folders do not speak for
// the files' own columns, except, with trustWritten, where they are as mrx writes them.
func (s *Side) keep(rulesOut FolderFilter, own []string, trustWritten bool) (kept List) {
	var crowded map[string]bool
	if trustWritten {
		crowded = s.crowdedFolders()
	}
	var folder string
	var out bool
	for i, file := range s.List.All() {
		if dir := path.Dir(file.Name); i == 0 || dir != folder {
			columns := s.named(file.Name)
			if !trustWritten || crowded[dir] || !isFolderFile(file.Name) {
				columns = slices.DeleteFunc(columns, func(c hive.Column) bool { return listsName(own, c.Name) })
			}
			folder, out = dir, len(columns) > 0 && rulesOut(columns)
		}
		if !out {
			kept.Add(file)
		}
	}
	return kept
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

// bearsOut reports whether a file's first records have, in the named columns, the values of its folders.
func (s *Source) bearsOut(ctx context.Context, rules Rules, file File, names []string) (agrees bool) {
	reader := Reader{Rules: rules, Share: s.budget.Share(), Open: s.opener, Done: new(atomic.Int64)}
	for _, name := range names {
		reader.Fields = append(reader.Fields, column.Field{Kind: column.Name, Name: name})
	}
	columns := hive.Columns(file.Name)
	_, err := reader.Read(ctx, Split{Pieces: []Piece{whole(file)}}, func(b *Batch) error {
		agrees = true
		for i, name := range names {
			c, found := hive.Find(columns, name)
			v := &b.Columns[i]
			differs := func(text string) bool { return text != c.Value && (text != "null" || c.Value != "") }
			agrees = agrees && found && !v.Type.Numeric() && !slices.ContainsFunc(v.Text, differs)
		}
		return io.EOF
	})
	return agrees && errors.Is(err, io.EOF)
}
