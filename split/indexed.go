package split

import (
	"context"
	"io"
	"strings"

	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/logindex"
	"mrx/split/detect"
)

// Each log of an index is listed as a stream, which its Opener gives as a
// logindex.LogReader. Tasks take over as much of the decoding as they can:
//
//   - a log of no more than a split is one piece, and is not read here at all;
//   - of a larger one the head is read here, for its layout, and the other blocks
//     are cut into pieces, if each of its lines is a record;
//   - any other is decoded here and cut like a pipe.
//
// Such a piece has the index's segment for its File. So a peer reads that for itself
// if it can, and is otherwise sent the blocks as they are stored.

// LogVersion starts the Version of a File that is a log of an index.
const LogVersion = "mrx index log "

// InIndex reports whether the file is a log of an index.
func (f File) InIndex() bool { return f.Stream && strings.HasPrefix(f.Version, LogVersion) }

// Excerpt is some blocks of a log in an index.
type Excerpt struct {
	*logindex.Excerpt
	// Of is the log, and Layout that of its lines unless the excerpt is Whole.
	Of     File
	Layout job.Layout
}

// Input is the file as the job knows it.
func (p Piece) Input() File {
	if p.Excerpt != nil {
		return p.Excerpt.Of
	}
	return p.File
}

// LayoutOfLog returns what tells an index how many lines at the front of a log are its header.
func (r Rules) LayoutOfLog(name string) logindex.LayoutFunc {
	return func(head []byte, whole bool) job.Layout {
		// A head that makes no sense has no header. The text's reader reports it.
		layout, _ := detect.Layout(name, head, whole, r.Reading, r.Needs, nil)
		return layout
	}
}

// addLog cuts a log of an index. head is its stream, if Firsts has opened one.
func (c *splitter) addLog(ctx context.Context, file File, head *stream) (err error) {
	// With less, a task would have too little left for its own work. Peers spend none on streams.
	rules, roomy := c.side.Rules, c.createSpool != nil || c.budget.Share().Total >= 4*logindex.ScanMemory
	if size := c.size(); roomy && head == nil && file.Size <= size+size/4 {
		if done, err := c.addWholeLog(ctx, file); done || err != nil {
			return err
		}
	}
	if head == nil {
		if head, err = c.openStream(ctx, file, rules, c.unpackRoom()); err != nil {
			return err
		}
	}
	head.file.Size = 0 // its chunks are those of any stream
	if !roomy || c.Offsets || !rules.linesAreRecords(head.layout) {
		return c.addStream(ctx, file, rules, head)
	}
	rest, layout := head.opened.(*logindex.LogReader).Divide(), head.layout
	layout.Start = 0
	front := file
	front.Size -= rest.Size()
	if err := c.addStream(ctx, front, rules, head); err != nil {
		return err
	}
	for !rest.Empty() && !c.stopped {
		blocks, err := rest.Cut(c.size())
		if err != nil {
			return err
		}
		c.alone((&Excerpt{blocks, file, layout}).piece(), blocks.Size)
	}
	return nil
}

// addWholeLog reports false if the log cannot be one piece.
func (c *splitter) addWholeLog(ctx context.Context, file File) (bool, error) {
	opened, err := c.opener(ctx, Piece{File: file})
	if err != nil {
		return false, err
	}
	defer opened.Close()
	blocks, err := opened.(*logindex.LogReader).Whole()
	if blocks == nil || err != nil {
		return false, err
	}
	c.alone((&Excerpt{Excerpt: blocks, Of: file}).piece(), file.Size+fileWeight)
	return true, nil
}

// linesAreRecords reports whether any run of an input's lines can be read by itself.
func (r Rules) linesAreRecords(layout job.Layout) bool {
	switch layout.Format {
	case job.Text, job.Lines, job.Access, job.Logfmt, job.Syslog, job.JSONL:
		return layout.Framing == job.OnePerLine && layout.Newline == '\n' &&
			r.Reading.RecordStart == "" && r.Reading.SkipFooter == 0 && r.Reading.Encoding == ""
	}
	return false
}

func (x *Excerpt) piece() Piece {
	return Piece{File: File{File: x.File}, Start: x.Start, End: x.End, Continues: !x.Whole, Excerpt: x}
}

// readExcerpt hands on the records of an excerpt, given the bytes of its segment.
func (r *Reader) readExcerpt(ctx context.Context, piece Piece, segment io.ReaderAt, visit func(*Batch) error) error {
	x := piece.Excerpt
	log := Piece{File: x.Of, End: 1 << 62, Continues: piece.Continues}
	log.File.Size = 0
	if r.Share.Unpack < logindex.ScanMemory {
		return log.blame(&memory.ShortError{What: "a block of an index", Need: logindex.ScanMemory, Window: true})
	}
	text := x.Open(ctx, segment, r.LayoutOfLog(log.File.Name))
	defer text.Close()
	r.opened = text
	if x.Whole {
		return r.readFile(log, text, visit)
	}
	w := &readWindow{source: text, buffer: r.buffer[:0]}
	defer func() { r.buffer = w.buffer }()
	return r.readText(log, w, x.Layout, visit)
}
