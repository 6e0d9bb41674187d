package split

import (
	"context"
	"iter"

	"mrx/internal/job"
	"mrx/internal/memory"
	"mrx/internal/storage"
)

const (
	// fileWeight is the input that takes as long as opening a file does.
	fileWeight = 32 << 10
	mostPieces   = 1024
	// leastSharedArchive and leastSharingMemory are where it starts to pay to
	// unpack on one thread and map on the others.
	leastSharedArchive = 256 << 10
	leastSharingMemory = 128 * memory.MiB
)

// Side is one list of inputs: a job has one, a join two.
type Side struct {
	Rules
	Files []storage.File
}

// Source is a job's input.
type Source struct {
	sides   []Side
	total   int64
	shared  storage.File // the archive that is cut like a pipe, if any
	budget  memory.Budget
	open    map[*storage.File]*stream // whose head has been read
	buffers *ring
}

// NewSource looks at the inputs, and divides the memory to suit them.
func NewSource(sides []Side, limit memory.Size, threads int) *Source {
	s := &Source{sides: sides, open: map[*storage.File]*stream{}}
	var streams bool
	var largest storage.File
	var rules Rules
	for _, side := range sides {
		for _, file := range side.Files {
			s.total += file.Size + fileWeight
			streams = streams || file.Stream
			if file.Size > largest.Size {
				largest, rules = file, side.Rules
			}
		}
	}
	if largest.Size >= max(leastSharedArchive, s.total*3/5) && limit >= leastSharingMemory && rules.isPacked(largest) {
		s.shared, streams = largest, true
	}
	s.budget = memory.Divide(limit, threads, streams)
	if streams {
		s.buffers = newRing(s.budget.Streams/2, s.budget.Threads+2)
	}
	return s
}

// isPacked leaves it to the task to report a file that cannot be read.
func (r Rules) isPacked(file storage.File) bool {
	opened, err := file.Open()
	if err != nil {
		return false
	}
	defer opened.Close()
	packed, _ := r.packed(file, opened)
	return packed
}

// Budget is the division of memory that the input calls for.
func (s *Source) Budget() memory.Budget { return s.budget }

// Size is the input's length, as far as it is known, with an allowance for each file.
func (s *Source) Size() int64 { return s.total }

// unpackRoom is what one open stream may take for its head and its archive's window.
func (s *Source) unpackRoom() memory.Size { return s.budget.Streams / 2 / memory.Size(len(s.sides)) }

// Firsts returns for each side the layout of its first file that holds
// anything. That layout shapes the job's plan and its output.
func (s *Source) Firsts() ([]job.Layout, error) {
	firsts := make([]job.Layout, len(s.sides))
	for i := range s.sides {
		side := &s.sides[i]
		firsts[i] = job.Layout{Format: job.Text, Newline: '\n', LineEnd: "\n"}
		for f := range side.Files {
			file, room := &side.Files[f], s.budget.Tasks*3/4
			if file.Stream {
				room = s.unpackRoom()
			}
			head, err := side.openStream(*file, room)
			if err != nil {
				return nil, err
			}
			if file.Stream {
				s.open[file] = head
			} else {
				head.close()
			}
			if f == 0 || !head.empty {
				firsts[i] = head.layout
			}
			if !head.empty {
				break
			}
		}
		side.First = &firsts[i]
	}
	return firsts, nil
}

// Splits yields the input in order, once. sizeAt gives the size that a split
// should have, from the bytes that are left. An error is the last thing
// yielded; its line counts from the end of the split before.
func (s *Source) Splits(ctx context.Context, sizeAt func(left int64) int64) iter.Seq2[Split, error] {
	return func(yield func(Split, error) bool) {
		c := &cutting{Source: s, sizeAt: sizeAt, yield: yield}
		for c.next.Side = range s.sides {
			files := s.sides[c.next.Side].Files
			for f := 0; f < len(files) && !c.stopped; f++ {
				if err := c.add(ctx, &files[f]); err != nil && !c.stopped {
					yield(Split{}, err)
					return
				}
			}
			c.flush()
		}
	}
}

// Close frees the memory that was read ahead into.
func (s *Source) Close() {
	if s.buffers != nil {
		s.buffers.close()
	}
}

// cutting is one pass over a Source.
type cutting struct {
	*Source
	sizeAt  func(left int64) int64
	yield   func(Split, error) bool
	stopped bool
	next    Split
	done    int64 // the weight before next
	weight  int64 // of next
}

func (c *cutting) size() int64 { return c.sizeAt(c.total - c.done) }

func (c *cutting) flush() {
	if len(c.next.Pieces) > 0 && !c.stopped {
		c.next.Progress = float64(c.done) / float64(c.total)
		c.stopped = !c.yield(c.next, nil)
	}
	c.done, c.weight, c.next.Pieces = c.done+c.weight, 0, nil
}

// alone yields a piece as a split of its own.
func (c *cutting) alone(piece Piece, weight int64) bool {
	c.flush()
	c.next.Pieces, c.weight = []Piece{piece}, weight
	c.flush()
	return !c.stopped
}

func (c *cutting) add(ctx context.Context, file *storage.File) error {
	rules := c.sides[c.next.Side].Rules
	switch size := c.size(); {
	case file.Stream || *file == c.shared:
		return c.addStream(ctx, file, rules)
	case file.Size > size+size/4 && !rules.isPacked(*file):
		for start := int64(0); start < file.Size && !c.stopped; {
			size := c.size()
			end := start + size
			if end+size/4 >= file.Size {
				end = file.Size
			}
			c.alone(Piece{File: *file, Start: start, End: end, Continues: start > 0, Guessed: start > 0}, end-start)
			start = end
		}
		c.done += fileWeight
	default:
		if c.weight+file.Size/2 > size || len(c.next.Pieces) == mostPieces {
			c.flush()
		}
		c.next.Pieces = append(c.next.Pieces, Piece{File: *file, End: file.Size})
		c.weight += file.Size + fileWeight
	}
	return nil
}

func (c *cutting) addStream(ctx context.Context, file *storage.File, rules Rules) (err error) {
	c.flush()
	s := c.open[file]
	if s == nil {
		if s, err = rules.openStream(*file, c.unpackRoom()); err != nil {
			return err
		}
	}
	defer s.close()
	defer func() { c.done += file.Size + fileWeight }()
	if s.empty && s.layout.Format.Delimited() {
		return nil
	}
	size := int(min(c.sizeAt(Unknown), largestChunk))
	err = s.cut(ctx, c.buffers, rules.Reading, size, func(piece Piece) bool { return c.alone(piece, 0) })
	if shrunk := file.Check(s.opened); shrunk != nil {
		return shrunk
	}
	return err
}

// Unknown is the number of bytes left in a stream.
const Unknown = -1
