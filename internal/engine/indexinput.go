package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mrx/internal/base/memory"
	"mrx/internal/logindex"
	"mrx/internal/logindex/query"
	"mrx/internal/storage"
	"mrx/split"
)

// An index is input as one file for each of its logs; split/indexed.go cuts those.
// The index is held open, so the job sees one version of it whatever is written meanwhile.

// selectsLines reports whether the job reads only some lines of its indexes.
func (e *Engine) selectsLines() bool {
	return len(e.Selection.Words)+len(e.Selection.Logs) > 0 || e.Selection.Period != nil
}

// refuseIndexes is for the ways of running that cannot read an index, and would pass over one.
func (e *Engine) refuseIndexes(how string, names []string) error {
	if !e.selectsLines() && !slices.ContainsFunc(names, IsIndex) {
		return nil
	}
	return &UsageError{fmt.Errorf("%s reads no index, and takes no --log, --search, --since or --until; pipe mrx search into this command", how)}
}

// indexedLog is a file of the job, whose Version is split.LogVersion and its place in Engine.logs.
type indexedLog struct {
	*logindex.Log
	input int
}

// IsIndex reports whether name is the directory of an index.
func IsIndex(name string) bool {
	info, err := os.Stat(filepath.Join(storage.Clean(name), storage.IndexMarker))
	return err == nil && info.Mode().IsRegular()
}

// listWithIndexes is listHere for the input of a job, where an index stands for its logs.
func (e *Engine) listWithIndexes(ctx context.Context, input int, names []string, account *memory.Account) (files split.List, err error) {
	var choice logindex.Choice
	if input == 0 && e.selectsLines() {
		if len(names) == 0 || slices.ContainsFunc(names, func(name string) bool { return !IsIndex(name) }) {
			return files, &UsageError{errors.New("--log, --search, --since and --until choose the lines of an index, so name only indexes; --where does that for other input")}
		}
		choice = e.Selection
	}
	if !slices.ContainsFunc(names, IsIndex) {
		return e.listHere(names, account, storage.File.Redirected)
	}
	if _, err := query.Parse(choice.Words); err != nil {
		return files, &UsageError{fmt.Errorf("--search: %w", err)}
	}
	scans, globs := e.reserveScans(), choice.Logs.Check()
	for i := 0; i < len(names) && err == nil; i++ {
		var more split.List
		if IsIndex(names[i]) {
			more, err = e.listLogs(ctx, input, names[i], choice, globs, scans)
		} else {
			more, err = e.listHere(names[i:i+1], account, storage.File.Redirected)
		}
		for _, file := range more.All() {
			if err == nil {
				err = files.AddCharged(file, account)
			}
		}
	}
	return files, cmp.Or(err, globs.Err())
}

// reserveScans sets memory aside for the blocks that this process decodes at a time, and returns their number.
func (e *Engine) reserveScans() int {
	scans := max(1, min(2*e.own.Threads, int(e.own.Memory/8/logindex.ScanMemory)))
	e.account.Reserve(memory.Reserved{Held: memory.Size(scans) * logindex.ScanMemory})
	return scans
}

func (e *Engine) listLogs(ctx context.Context, input int, dir string, choice logindex.Choice, globs *logindex.GlobCheck, scans int) (files split.List, _ error) {
	index, err := logindex.Open(logindex.Disk(dir))
	if err != nil {
		return files, err
	}
	e.process.atEnd(index.Close)
	if err := globs.Add(ctx, index); err != nil {
		return files, err
	}
	logs, err := index.Logs(ctx, choice, scans, e.own.Memory)
	for _, log := range logs {
		e.account.Reserve(memory.Reserved{Held: log.Memory()})
		files.Add(split.File{File: storage.File{Name: log.Name(), Size: log.Size(), Stream: true, Version: split.LogVersion + strconv.Itoa(len(e.logs))}})
		e.logs = append(e.logs, indexedLog{log, input})
	}
	return files, err
}

// openingLogs returns an opener that reaches the logs of indexes, and leaves the rest to another.
func (e *Engine) openingLogs(others split.Opener) split.Opener {
	return func(ctx context.Context, piece split.Piece) (split.Bytes, error) {
		switch {
		case piece.Excerpt != nil:
			return heldSegment{piece.Excerpt.Segment()}, nil
		case !piece.File.InIndex():
			return others(ctx, piece)
		}
		number, err := strconv.Atoi(strings.TrimPrefix(piece.File.Version, split.LogVersion))
		if err != nil {
			return nil, err
		}
		log := e.logs[number]
		input := e.query.Inputs()[log.input]
		return log.Open(ctx, split.Rules{Reading: input.Reading, Needs: input.Needs}.LayoutOfLog(log.Name())), nil
	}
}

// heldSegment stays open until the job ends.
type heldSegment struct{ io.ReaderAt }

func (heldSegment) Close() error { return nil }
