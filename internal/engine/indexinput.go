package engine

import (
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
	"mrx/internal/job"
	"mrx/internal/logindex"
	"mrx/internal/logindex/query"
	"mrx/internal/storage"
	"mrx/split"
	"mrx/split/detect"
)

// An index is input as one stream for each of its logs. This process searches it on
// several threads, and the streams are cut for the tasks, here or on peers, as pipes are.
// The index is held open, so the job sees one version of it whatever is written meanwhile.

// Selection chooses the lines of the indexes among a job's inputs.
type Selection struct {
	Words []string // as mrx search takes them
	// Period is asked once all flags are known. It may be nil, and may return nil.
	Period func() *logindex.Period
}

func (s Selection) period() *logindex.Period {
	if s.Period == nil {
		return nil
	}
	return s.Period()
}

func (s Selection) isGiven() bool { return len(s.Words) > 0 || s.period() != nil }

// refuseIndexes is for the ways of running that cannot read an index, and would pass over one.
func (e *Engine) refuseIndexes(how string, names []string) error {
	if !e.Selection.isGiven() && !slices.ContainsFunc(names, IsIndex) {
		return nil
	}
	return &UsageError{fmt.Errorf("%s reads no index, and takes no --search, --since or --until; pipe mrx search into this command", how)}
}

// indexedLog is a stream of the job. Its file's Version is logVersion and its place in Engine.logs.
type indexedLog struct {
	index  *logindex.Index
	search *logindex.Search
	*logindex.Log
	input int
}

const logVersion = "mrx index log "

// IsIndex reports whether name is the directory of an index.
func IsIndex(name string) bool {
	info, err := os.Stat(filepath.Join(storage.Clean(name), storage.IndexMarker))
	return err == nil && info.Mode().IsRegular()
}

// listWithIndexes is listHere for the input of a job, where an index stands for its logs.
func (e *Engine) listWithIndexes(ctx context.Context, input int, names []string, account *memory.Account) (files split.List, err error) {
	var plain []string
	for _, name := range names {
		if !IsIndex(name) {
			plain = append(plain, name)
		}
	}
	selects := input == 0 && e.Selection.isGiven()
	switch {
	case selects && (len(plain) > 0 || len(names) == 0):
		return files, &UsageError{errors.New("--search, --since and --until choose the lines of an index, so name only indexes; --where does that for other input")}
	case len(plain) == len(names):
		return e.listHere(names, account, storage.File.Redirected)
	case e.Hadoop != nil:
		return files, e.refuseIndexes("Hadoop", names)
	}
	search, err := e.searchFor(selects)
	for i := 0; i < len(names) && err == nil; i++ {
		var more split.List
		if IsIndex(names[i]) {
			more, err = e.listLogs(ctx, input, names[i], search)
		} else {
			more, err = e.listHere(names[i:i+1], account, storage.File.Redirected)
		}
		for _, file := range more.All() {
			if err == nil {
				err = files.AddCharged(file, account)
			}
		}
	}
	return files, err
}

// searchFor also sets the search's memory aside.
func (e *Engine) searchFor(selects bool) (_ *logindex.Search, err error) {
	s := &logindex.Search{Limit: -1, Memory: e.own.Memory}
	s.Scans = max(1, min(2*e.own.Threads, int(e.own.Memory/8/logindex.ScanMemory)))
	e.account.Reserve(memory.Reserved{Held: memory.Size(s.Scans) * logindex.ScanMemory})
	if selects {
		s.Period = e.Selection.period()
		if s.Query, err = query.Parse(e.Selection.Words); err != nil {
			return nil, &UsageError{fmt.Errorf("--search: %w", err)}
		}
	}
	return s, nil
}

func (e *Engine) listLogs(ctx context.Context, input int, dir string, search *logindex.Search) (files split.List, _ error) {
	index, err := logindex.Open(logindex.Disk(dir))
	if err != nil {
		return files, err
	}
	e.process.atEnd(index.Close)
	logs, err := index.Logs(ctx, *search)
	for _, log := range logs {
		const eachLog = 256
		e.account.Reserve(memory.Reserved{Held: eachLog + memory.OfString(log.Name())})
		files.Add(split.File{File: storage.File{Name: log.Name(), Stream: true, Version: logVersion + strconv.Itoa(len(e.logs))}})
		e.logs = append(e.logs, indexedLog{index, search, log, input})
	}
	return files, err
}

// openingLogs returns an opener that reaches the logs of indexes, and leaves the rest to another.
func (e *Engine) openingLogs(others split.Opener) split.Opener {
	return func(ctx context.Context, piece split.Piece) (split.Bytes, error) {
		digits, isLog := strings.CutPrefix(piece.File.Version, logVersion)
		number, err := strconv.Atoi(digits)
		if !isLog || err != nil || !piece.File.Stream {
			return others(ctx, piece)
		}
		log := e.logs[number]
		input := e.query.Inputs()[log.input]
		layoutOf := func(head []byte, whole bool) job.Layout {
			// A head that makes no sense has no header. The stream's reader reports it.
			layout, _ := detect.Layout(log.Name(), head, whole, input.Reading, input.Needs, nil)
			return layout
		}
		r, w := io.Pipe()
		go func() { w.CloseWithError(log.index.WriteLog(ctx, *log.search, log.Log, detect.HeadSize, layoutOf, w)) }()
		return logStream{r}, nil
	}
}

type logStream struct{ *io.PipeReader }

// ReadAt is never asked of a stream.
func (logStream) ReadAt([]byte, int64) (int, error) { return 0, errors.ErrUnsupported }
