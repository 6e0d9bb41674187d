package split

import (
	"cmp"
	"context"

	"mrx/internal/job"
)

// splitter is one pass over a side of a Source.
type splitter struct {
	*Source
	side    *Side
	sizeAt  func(left int64) int64
	yield   func(Split, error) bool
	stopped bool
	next    Split
	done    int64 // the weight before next
	weight  int64 // of next
}

func (c *splitter) size() int64 { return c.sizeAt(c.side.weight - c.done) }

func (c *splitter) flush() {
	if len(c.next.Pieces) > 0 && !c.stopped {
		c.next.Progress = float64(c.done) / float64(c.side.weight)
		c.stopped = !c.yield(c.next, nil)
	}
	c.done, c.weight, c.next.Pieces = c.done+c.weight, 0, nil
}

// alone yields a piece as a split of its own.
func (c *splitter) alone(piece Piece, weight int64) bool {
	c.flush()
	c.next.Pieces, c.weight = []Piece{piece}, weight
	c.flush()
	return !c.stopped
}

// addRange yields some bytes of a plain file as a split of their own.
func (c *splitter) addRange(file File, start, end int64) {
	inside := start > file.Skip
	c.alone(Piece{File: file, Start: start, End: end, Continues: inside, Guessed: inside}, end-start)
}

// add cuts a file. begun is its stream, if Firsts has opened one.
func (c *splitter) add(ctx context.Context, file File, begun *stream) error {
	rules := c.side.Rules
	if n := len(c.next.Pieces); n > 0 && (c.OneFilePerSplit || c.next.Pieces[n-1].File.Peer != file.Peer) {
		c.flush()
	}
	switch size := c.size(); {
	case file.InIndex():
		return c.addLog(ctx, file, begun)
	case file.Stream || file == c.shared:
		return c.addStream(ctx, file, rules, begun)
	case c.isPlaced(ctx, file):
		c.addByBlocks(ctx, file)
	case file.unread() > size+size/4 && !c.isPacked(ctx, file, rules):
		for start := file.Skip; start < file.Size && !c.stopped; {
			size := c.size()
			end := start + size
			if end+size/4 >= file.Size {
				end = file.Size
			}
			c.addRange(file, start, end)
			start = end
		}
		c.done += fileWeight
	case file.unread() > leastSharedArchive && rules.First.Format == job.Parquet && c.isPacked(ctx, file, rules):
		return c.addStream(ctx, file, rules, nil)
	default:
		if c.weight+file.unread()/2 > size || len(c.next.Pieces) >= min(mostPieces, int(c.budget.Share().Total/sharePerPiece)) {
			c.flush()
		}
		piece := whole(file)
		if file.unread() >= leastSharedArchive {
			piece.Threads = int(float64(c.budget.Threads)*float64(file.unread())/float64(c.side.weight) + 0.5)
		}
		c.next.Pieces = append(c.next.Pieces, piece)
		c.weight += file.unread() + fileWeight
	}
	return nil
}

func (c *splitter) addStream(ctx context.Context, file File, rules Rules, s *stream) (err error) {
	c.flush()
	if s == nil {
		if !file.Stream {
			rules.decoders = c.budget.Threads
		}
		if s, err = c.openStream(ctx, file, rules, cmp.Or(c.unpackRoom(), c.budget.Share().Total/2)); err != nil {
			return err
		}
	}
	defer s.close()
	defer func() { c.done += file.unread() + fileWeight }()
	switch {
	case s.empty && (s.layout.Format.Tabular() || rules.First.Format == job.Parquet):
		return nil
	case s.spool != nil:
		c.addSpooled(s)
		return file.Verify(s.opened)
	case c.buffers == nil: // an archive of text among those of Parquet
		c.alone(whole(file), 0)
		return nil
	}
	var spoolErr error
	err = s.cut(ctx, c.buffers, rules, int(min(c.sizeAt(Unknown), largestChunk)), func(piece Piece) bool {
		if c.createSpool != nil {
			piece, spoolErr = c.spool(piece)
		}
		return spoolErr == nil && c.alone(piece, 0)
	})
	if s.end == unended {
		c.noteUnended(file)
	}
	return cmp.Or(spoolErr, file.Verify(s.opened), err)
}

// Unknown is the number of bytes left in a stream.
const Unknown = -1
