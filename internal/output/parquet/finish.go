package parquet

import (
	"bufio"
	"fmt"
	"io"
	"slices"

	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/storage/ahead"
	"mrx/internal/storage/scratch"
)

// fileMemory is what a Finisher keeps of each file, with its name.
const fileMemory = 160

// MostFiles is the Options.Files for a result that does not know its number, given its Options.Memory.
func MostFiles(encoderMemory memory.Size) int { return int(encoderMemory / 2 / fileMemory) }

// FinisherMemory is what a Finisher takes while the tasks run. Later it has their Encoders too.
func (t *Table) FinisherMemory() memory.Size { return memory.Size(2*spoolMemory + fileMemory*t.Files) }

const (
	// Groups of fewer than fewRows, as a strict filter or a small split leaves
	// them, are merged until they have mergedRows.
	fewRows    = 16 << 10
	mergedRows = 128 << 10
	// chunkMemory is what the description of a chunk takes, without its bounds.
	chunkMemory = 256
)

// Finisher takes the drafts of a result's files, and makes the files once it has them all.
type Finisher struct {
	table   *Table
	threads int
	drafts  spool
	files   []draftFile
	types   []job.ColumnType // by leaf
	settled bool
}

type draftFile struct {
	open  func() (io.Writer, error)
	start int64
	ends  []int64 // of its groups
}

// NewFinisher returns a Finisher that keeps drafts in space, and encodes on so many threads.
func (t *Table) NewFinisher(space *scratch.Space, threads int) *Finisher {
	return &Finisher{table: t, threads: max(1, threads), drafts: spool{space: space}}
}

// Begin starts a file, and returns the writer for its drafts. Finish calls open when that file's turn comes.
func (f *Finisher) Begin(open func() (io.Writer, error)) io.Writer {
	if len(f.files) == f.table.Files {
		return refusal{fmt.Errorf("more than %d files of Parquet need more --memory; or partition by something coarser", len(f.files))}
	}
	f.files = append(f.files, draftFile{open: open, start: f.drafts.size()})
	return &f.drafts
}

// refusal is a writer that fails.
type refusal struct{ err error }

func (r refusal) Write([]byte) (int, error) { return 0, r.err }

// Clear drops the files that have been begun.
func (f *Finisher) Clear() {
	f.drafts.reset()
	f.files = nil
}

// Finish writes the files that have been begun, in order.
func (f *Finisher) Finish() error {
	defer f.Clear()
	found, err := f.Survey()
	if err != nil {
		return err
	}
	if !f.settled {
		f.Settle(found)
	}
	w := fileWriter{table: f.table, types: f.types, out: bufio.NewWriterSize(nil, spoolMemory), groups: spool{space: f.drafts.space}}
	defer w.groups.reset()
	// The piece that is being written and those ahead of it have an Encoder each, at most.
	for p, err := range ahead.Map(f.pieces, f.threads, f.prepare) {
		switch {
		case err != nil:
		case p.opens != nil:
			err = w.begin(p.opens.open)
		default:
			err = w.addGroup(p.rowGroup, p.sources)
		}
		if err != nil {
			return err
		}
	}
	return w.end()
}

// Survey is what decides the types of some drafts, by leaf. It is a plain value that can be sent.
type Survey []survey

// Add returns the Survey of the drafts of both.
func (s Survey) Add(more Survey) Survey {
	if s == nil {
		return more
	}
	for leaf, found := range more {
		s[leaf].add(found)
	}
	return s
}

// Settle chooses the types for a whole result, of which other Finishers may write some files.
func (f *Finisher) Settle(whole Survey) {
	f.types, f.settled = nil, true
	for leaf, s := range make(Survey, len(f.table.leaves)).Add(whole) {
		f.types = append(f.types, s.choose(f.table.leaves[leaf].typ))
	}
}

// Settled reports whether a file can be finished without waiting for the others.
func (f *Finisher) Settled() bool { return f.settled }

// Survey finds the groups of each file, and adds up their surveys.
func (f *Finisher) Survey() (Survey, error) {
	surveys, end := make(Survey, len(f.table.leaves)), f.drafts.size()
	for i := range slices.Backward(f.files) {
		file := &f.files[i]
		for end > file.start {
			d, err := readGroup(&f.drafts, end)
			if err != nil {
				return nil, err
			}
			for leaf, c := range d.Chunks {
				surveys[leaf].add(c.Survey)
			}
			file.ends, end = append(file.ends, end), d.start
		}
		slices.Reverse(file.ends)
	}
	return surveys, nil
}

// piece is a row group of the output, or the start of a file.
type piece struct {
	opens  *draftFile
	groups []drafted
	err    error // why its groups could not be read

	// Once it is prepared, it has these. The Offset of each chunk is in its source.
	rowGroup
	sources []io.ReaderAt
}

// pieces yields those of all files.
func (f *Finisher) pieces(yield func(*piece) bool) {
	limit := f.table.groupSize()
	// A merge holds a leaf twice, as read and as merged, and all the pages that it has made.
	cost := func(d drafted) int { return 2*d.Largest + int(d.Length) + chunkMemory*len(d.Chunks) + d.described }
	small := func(d drafted) bool { return d.Rows < fewRows && cost(d) < limit/4 }
	for i := range f.files {
		p, rows, size := &piece{opens: &f.files[i]}, 0, 0
		for _, end := range f.files[i].ends {
			d, err := readGroup(&f.drafts, end)
			if err != nil {
				yield(&piece{err: err})
				return
			}
			hasRoom := rows < mergedRows && size+cost(d) <= limit
			if p.opens != nil || !small(d) || !small(p.groups[0]) || !hasRoom {
				if !yield(p) {
					return
				}
				p, rows, size = new(piece), 0, 0
			}
			p.groups, rows, size = append(p.groups, d), rows+d.Rows, size+cost(d)
		}
		if !yield(p) {
			return
		}
	}
}
