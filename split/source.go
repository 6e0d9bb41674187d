package split

import (
	"cmp"
	"context"
	"iter"
	"os"
	"sync"

	"golang.org/x/term"

	"mrx/internal/job"
	"mrx/internal/memory"
)

const (
	// fileWeight is the input that takes as long as opening a file does.
	fileWeight = 32 << 10
	mostPieces = 1024
	// leastSharedArchive and leastSharingMemory are where it starts to pay to
	// unpack on one thread and map on the others.
	leastSharedArchive = 256 << 10
	leastSharingMemory = 128 * memory.MiB
)

// Side is one list of inputs: a job has one, a join two.
type Side struct {
	Rules
	Files []File
}

// Source is a job's input.
type Source struct {
	sides   []Side
	opener  Opener
	total   int64
	files   int
	pinned  bool
	shared  File // the archive that is cut like a pipe, if any
	budget  memory.Budget
	open    map[*File]*stream // whose head has been read
	buffers *ring

	createSpool func() (*os.File, error)
	mu          sync.Mutex
	spools      []*os.File
}

// NewSource looks at the inputs, and divides the memory to suit them.
func NewSource(ctx context.Context, sides []Side, opener Opener, limit memory.Size, others memory.Others, threads int) *Source {
	s := &Source{sides: sides, opener: opener, open: map[*File]*stream{}}
	var streams bool
	var largest File
	var rules Rules
	for _, side := range sides {
		for _, file := range side.Files {
			s.total += file.unread() + fileWeight
			s.files++
			streams, s.pinned = streams || file.Stream, s.pinned || file.Peer > 0
			if file.Size > largest.Size {
				largest, rules = file, side.Rules
			}
		}
	}
	if largest.Size >= max(leastSharedArchive, s.total*3/5) && limit >= leastSharingMemory && threads > 1 && s.isPacked(ctx, largest, rules) {
		s.shared, streams = largest, true
	}
	others.Streams = streams
	s.budget = memory.Divide(limit, others, threads)
	if streams {
		s.buffers = newRing(s.budget.Streams/2, s.budget.Threads+2)
	}
	return s
}

// unread is exact for a plain file, and a guess for an archive with a part to skip.
func (f File) unread() int64 { return max(0, f.Size-f.Skip) }

// isPacked leaves it to the task to report a file that cannot be read.
func (s *Source) isPacked(ctx context.Context, file File, rules Rules) bool {
	opened, err := s.opener(ctx, Piece{File: file})
	if err != nil {
		return true
	}
	defer opened.Close()
	packed, err := rules.packed(file, opened)
	return packed || err != nil
}

// Streams reports whether some input is read from front to end, so that Size tells little.
func (s *Source) Streams() bool { return s.buffers != nil }

// Budget is the division of memory that the input calls for.
func (s *Source) Budget() memory.Budget { return s.budget }

// Size is the input's length, as far as it is known, with an allowance for each file.
func (s *Source) Size() int64 { return s.total }

// Unread is the input's length, as far as it is known.
func (s *Source) Unread() int64 { return s.total - fileWeight*int64(s.files) }

// Typed reports whether some of the input comes from a terminal.
func (s *Source) Typed() bool {
	for _, head := range s.open {
		if file, ok := head.opened.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
			return true
		}
	}
	return false
}

// Pinned reports whether the input lies on the peers' own disks.
func (s *Source) Pinned() bool { return s.pinned }

// unpackRoom is what one open stream may take for its head and its archive's window.
func (s *Source) unpackRoom() memory.Size { return s.budget.Streams / 2 / memory.Size(len(s.sides)) }

// Firsts returns for each side the layout of its first file that holds
// anything. That layout shapes the job's plan and its output.
func (s *Source) Firsts(ctx context.Context) ([]job.Layout, error) {
	firsts := make([]job.Layout, len(s.sides))
	for i := range s.sides {
		side := &s.sides[i]
		firsts[i] = job.Layout{Format: job.Text, Newline: '\n', LineEnd: "\n"}
		for f := range side.Files {
			file, room := &side.Files[f], s.budget.Tasks*3/4
			if file.Stream {
				room = s.unpackRoom()
			}
			head, err := s.openStream(ctx, *file, side.Rules, room)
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

// Drained frees the memory that was read ahead into.
func (s *Source) Drained() {
	if s.buffers != nil {
		s.buffers.close()
	}
}

// Close frees all that the source holds.
func (s *Source) Close() {
	s.Drained()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, spool := range s.spools {
		spool.Close()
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

func (c *cutting) add(ctx context.Context, file *File) error {
	rules := c.sides[c.next.Side].Rules
	if n := len(c.next.Pieces); n > 0 && c.next.Pieces[n-1].File.Peer != file.Peer {
		c.flush()
	}
	switch size := c.size(); {
	case file.Stream || *file == c.shared:
		return c.addStream(ctx, file, rules)
	case file.unread() > size+size/4 && !c.isPacked(ctx, *file, rules):
		for start := file.Skip; start < file.Size && !c.stopped; {
			size := c.size()
			end := start + size
			if end+size/4 >= file.Size {
				end = file.Size
			}
			c.alone(Piece{File: *file, Start: start, End: end, Continues: start > file.Skip, Guessed: start > file.Skip}, end-start)
			start = end
		}
		c.done += fileWeight
	default:
		if c.weight+file.unread()/2 > size || len(c.next.Pieces) == mostPieces {
			c.flush()
		}
		c.next.Pieces = append(c.next.Pieces, Piece{File: *file, Start: file.Skip, End: file.Size})
		c.weight += file.unread() + fileWeight
	}
	return nil
}

func (c *cutting) addStream(ctx context.Context, file *File, rules Rules) (err error) {
	c.flush()
	s := c.open[file]
	if s == nil {
		if s, err = c.openStream(ctx, *file, rules, c.unpackRoom()); err != nil {
			return err
		}
	}
	defer s.close()
	defer func() { c.done += file.unread() + fileWeight }()
	if s.empty && s.layout.Format.Delimited() {
		return nil
	}
	var spoolErr error
	err = s.cut(ctx, c.buffers, rules.Reading, int(min(c.sizeAt(Unknown), largestChunk)), func(piece Piece) bool {
		if c.createSpool != nil {
			piece, spoolErr = c.spool(piece)
		}
		return spoolErr == nil && c.alone(piece, 0)
	})
	return cmp.Or(spoolErr, file.check(s.opened), err)
}

// Unknown is the number of bytes left in a stream.
const Unknown = -1
