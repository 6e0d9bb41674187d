package split

import (
	"context"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/lang/pattern"
	"mrx/internal/value/column"
)

const (
	// viewSize is what a scanner is shown, until a record turns out longer.
	viewSize = 96 << 10
	// leastMapped is the size below which reading is cheaper than mapping.
	leastMapped = 256 << 10
	// mostCoresToMap bounds the use of windows. Each that is unmapped interrupts all the other cores,
	// to flush their TLBs. That takes 1% to 4% of a scan on two, and to copy instead up to 5% on any number.
	mostCoresToMap = 8
	// mapStretch takes in a small split with the view past its end.
	mapStretch = 4<<20 + 2*viewSize
)

// Reader reads splits of one side on one goroutine.
type Reader struct {
	Rules
	Fields   []column.Field
	Complete bool             // see format.Request
	Rows     int              // likewise
	Wanted   *pattern.Pattern // likewise
	// Unwanted counts the records that it has kept out of the batches.
	Unwanted int64
	Share    memory.Share
	Open     Opener
	// MapWhole, if set, may give a mapping of a whole plain file that outlasts the reader.
	MapWhole func(File, *os.File) []byte
	// Done grows by the bytes of the split's files as they are read.
	Done *atomic.Int64

	// The rest matters to typed input. Filter may rule out records, Zone is that of
	// times that have none, Missing is --missing, and KeepsRecords says that Raw will be called.
	Filter       column.Filter
	Zone         *time.Location
	Missing      []string
	KeepsRecords bool

	batch   Batch
	folders []folderValue // of the file being read
	buffer  []byte
	extent  Extent
	// Of the file being read: whether it is an archive or encoded, and how it ends.
	opened   Bytes
	decoding bool
	end      ending
	// tookUnended says that its unended last line has been given as a record.
	tookUnended bool
}

// Read hands each batch of a split to visit. Its Extent has a Start even if it fails.
func (r *Reader) Read(ctx context.Context, s Split, visit func(*Batch) error) (Extent, error) {
	r.extent = Extent{Start: s.Pieces[0].Start}
	defer r.putBuffer()
	for i, piece := range s.Pieces {
		err := r.readPiece(ctx, piece, r.addingFolders(visit))
		if r.tookUnended {
			r.extent.Unended = append(r.extent.Unended, i)
		}
		if err != nil {
			return r.extent, err
		}
	}
	return r.extent, nil
}

// usualBuffer is what a readWindow needs unless a record is long. The next task gets it while it is in the cache.
type usualBuffer [viewSize + readAhead]byte

var idleBuffers = sync.Pool{New: func() any { return new(usualBuffer) }}

func (r *Reader) getBuffer() []byte {
	if r.buffer == nil {
		r.buffer = idleBuffers.Get().(*usualBuffer)[:]
	}
	return r.buffer[:0]
}

func (r *Reader) putBuffer() {
	if cap(r.buffer) == len(usualBuffer{}) {
		idleBuffers.Put((*usualBuffer)(r.buffer[:cap(r.buffer)]))
	}
	r.buffer = nil
}

func (r *Reader) readPiece(ctx context.Context, piece Piece, visit func(*Batch) error) error {
	chunk := piece.Chunk
	r.decoding, r.end, r.tookUnended = false, notReached, false
	if chunk != nil && chunk.Spool == 0 {
		return r.readText(piece, chunkWindow{chunk, piece.Start}, chunk.Layout, visit)
	}
	opened, err := r.Open(ctx, piece)
	if err != nil {
		return err
	}
	defer opened.Close()
	if piece.Excerpt != nil {
		return r.readExcerpt(ctx, piece, opened, visit)
	}
	if chunk != nil && chunk.Layout.Format == job.Parquet {
		return r.readParquet(piece, opened, piece.File.Size, visit)
	}
	if chunk != nil {
		spooled := &readWindow{source: io.NewSectionReader(opened, 0, piece.End), goesOn: !chunk.Last}
		return r.readText(piece, spooled, chunk.Layout, visit)
	}
	r.opened = opened
	err = r.readFile(piece, opened, visit)
	// A file that has changed is the cause of whatever else went wrong.
	if changed := piece.File.Verify(opened); changed != nil {
		return changed
	}
	return err
}

// counting adds what is read through it to done.
type counting struct {
	io.Reader
	done *atomic.Int64
}

func (c counting) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.done.Add(int64(n))
	return n, err
}

// paysToMap reports whether a piece of a plain local file is better seen through windows than copied.
func paysToMap(piece Piece) bool {
	small := piece.Start == 0 && piece.End == piece.File.Size && piece.File.Size < leastMapped
	return !small && runtime.GOMAXPROCS(0) <= mostCoresToMap
}

func (r *Reader) readFile(piece Piece, opened Bytes, visit func(*Batch) error) (err error) {
	blame := piece.blame
	stored, err := r.sniff(piece.File, opened)
	if err != nil {
		return blame(err)
	}
	if stored == asParquet {
		return r.readParquet(piece, byRanges(opened), piece.File.Size, visit)
	}
	r.decoding = stored == asPacked
	if r.decoding {
		r.extent.Fetched += piece.File.Size
	}
	local, plain := opened.(*os.File)
	plain = plain && !r.decoding
	var whole []byte
	if plain && r.MapWhole != nil {
		whole = r.MapWhole(piece.File, local)
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if memory.Faulted(recover()) {
			err = blame(errCut)
		}
	}()
	var w window
	switch {
	case whole != nil:
		w = chunkWindow{Chunk: &Chunk{Data: whole, Last: true}}
	case plain && paysToMap(piece):
		mapped := &mappedWindow{file: local, size: piece.File.Size, stretch: min(mapStretch, int(r.Share.Longest))}
		defer mapped.close()
		w = mapped
	default:
		read := &readWindow{source: content(piece.File, opened), buffer: r.getBuffer()}
		defer func() { r.buffer = read.buffer }()
		if r.decoding {
			text, err := r.decodePiece(piece, counting{read.source, r.Done})
			if err != nil {
				return blame(err)
			}
			defer text.Close()
			read.source, piece.End = text, 1<<62
		}
		w = read
	}
	layout, empty, err := r.layout(piece.File.Name, w, r.Share.Longest)
	if err != nil {
		return blame(err)
	}
	if layout.Format == job.Parquet && !empty {
		return r.readPackedParquet(piece, w, visit)
	}
	if empty && (layout.Format.Tabular() || r.First.Format == job.Parquet) {
		r.extent.End = piece.End
		return nil
	}
	return r.readText(piece, w, layout, visit)
}
