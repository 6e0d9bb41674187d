package split

import (
	"context"
	"math/bits"

	"github.com/twmb/murmur3"
)

// Steady cuts an input so that a file falls into the same splits whatever is
// added or removed around it, which lets a later job reuse their results.
type Steady interface {
	// Stretch is the size of a file's splits. One smaller than two of them is not cut.
	Stretch(side int, file File) int64
	// Batch is the usual size of a split of small files. Larger ones stand alone.
	Batch(side int) int64
}

// addSteadily is add for a Source that is Steady.
func (c *splitter) addSteadily(ctx context.Context, side int, file File) {
	weight, batch := file.unread()+fileWeight, c.Steady.Batch(side)
	if n := file.unread() / c.Steady.Stretch(side, file); n > 1 && !c.isPacked(ctx, file, c.side.Rules) {
		c.cutEvenly(file, n)
		return
	}
	most := min(mostPieces, int(c.budget.Share().Total/sharePerPiece))
	if n := len(c.next.Pieces); n > 0 && (weight >= batch || n >= most || c.next.Pieces[n-1].File.Peer != file.Peer) {
		c.flush()
	}
	c.next.Pieces = append(c.next.Pieces, whole(file))
	c.weight += weight
	// As in content-defined chunking, the hash of a file's name decides whether a batch
	// ends with it. So adding or removing a file changes only its own batch.
	if drawn, _ := bits.Mul64(murmur3.StringSum64(file.Name), uint64(batch)); int64(drawn) < weight {
		c.flush()
	}
}

func (c *splitter) cutEvenly(file File, n int64) {
	for start := file.Skip; n > 0 && !c.stopped; n-- {
		size := (file.Size - start) / n
		c.addRange(file, start, start+size)
		start += size
	}
	c.done += fileWeight
}
