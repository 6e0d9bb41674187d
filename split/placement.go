package split

import (
	"context"
	"slices"
	"sort"
	"sync"

	"mrx/internal/job"
	"mrx/internal/storage/remote"
)

const (
	// mostPlacedPieces bounds the files that are looked up for one split.
	mostPlacedPieces = 8
	// mostSmallLookUps bounds the files that are looked up only in case their blocks are small.
	mostSmallLookUps = 256
	// mostUselessLookUps is how many files are looked up before it is concluded that no task can run near any.
	mostUselessLookUps = 64
)

// Placer finds where in HDFS splits lie, and has a Source cut them so that each lies in one block.
type Placer struct {
	// Blocks is remote.Blocks.
	Blocks func(ctx context.Context, url string) []remote.Block
	// Usable reports whether a task can run on a DataNode's machine.
	Usable func(remote.DataNode) bool
	// Least is the smallest block or file that gets a split of its own.
	Least int64

	mu sync.Mutex
	// recent has the last files, since a split is placed just after it is cut.
	recent    []placedFile
	lookUps   int
	anyUsable bool
}

type placedFile struct {
	url    string
	blocks []remote.Block
}

// blocksOf returns none unless a task can run near one of them.
func (p *Placer) blocksOf(ctx context.Context, file File) []remote.Block {
	p.mu.Lock()
	defer p.mu.Unlock()
	if at := slices.IndexFunc(p.recent, func(f placedFile) bool { return f.url == file.Name }); at >= 0 {
		return p.recent[at].blocks
	}
	if !file.Remote() || file.Stream || file.InArchive() || !p.anyUsable && p.lookUps == mostUselessLookUps {
		return nil
	}
	blocks := p.Blocks(ctx, file.Name)
	if !slices.ContainsFunc(blocks, func(b remote.Block) bool { return slices.ContainsFunc(b.Replicas, p.Usable) }) {
		blocks = nil
	}
	p.lookUps, p.anyUsable = p.lookUps+1, p.anyUsable || blocks != nil
	p.recent = append(p.recent[max(0, len(p.recent)-mostPlacedPieces):], placedFile{file.Name, blocks})
	return blocks
}

// Holders returns the DataNodes that have more than half of a split.
func (p *Placer) Holders(ctx context.Context, s Split) (holders []remote.DataNode) {
	if p == nil || len(s.Pieces) > mostPlacedPieces {
		return nil
	}
	held := map[remote.DataNode]int64{}
	for _, piece := range s.Pieces {
		if piece.Chunk != nil {
			continue
		}
		blocks := p.blocksOf(ctx, piece.File)
		blocks = blocks[sort.Search(len(blocks), func(i int) bool { return blocks[i].End > piece.Start }):]
		for _, block := range blocks {
			if block.Start >= piece.End {
				break
			}
			for _, node := range block.Replicas {
				held[node] += min(block.End, piece.End) - max(block.Start, piece.Start)
				if 2*held[node] > s.Size() && !slices.Contains(holders, node) {
					holders = append(holders, node)
				}
			}
		}
	}
	return holders
}

// isPlaced reports whether a file is kept apart from others, and cut where its blocks end.
func (c *splitter) isPlaced(ctx context.Context, file File) bool {
	if c.Placer == nil || file.unread() < c.Placer.Least {
		return false
	}
	large := file.unread() >= c.size()/mostPlacedPieces
	if !large && file.unread() < c.side.weight/mostSmallLookUps {
		return false
	}
	blocks := c.Placer.blocksOf(ctx, file)
	if len(blocks) == 0 || len(blocks) == 1 && !large || blocks[0].End < c.Placer.Least {
		return false
	}
	// An archive of Parquet may have to be spooled.
	return c.side.First.Format != job.Parquet || !c.isPacked(ctx, file, c.side.Rules)
}

// addByBlocks cuts a file for which isPlaced holds.
func (c *splitter) addByBlocks(ctx context.Context, file File) {
	defer func() { c.done += fileWeight }()
	blocks, size := c.Placer.blocksOf(ctx, file), c.size()
	if len(blocks) == 1 && file.unread() <= size+size/4 || c.isPacked(ctx, file, c.side.Rules) {
		c.alone(whole(file), file.unread())
		return
	}
	start := file.Skip
	for i, block := range blocks {
		end := block.End
		// The file was listed before its blocks were. And as in Hadoop, a short last one joins the one before.
		if i == len(blocks)-1 || file.Size-end < min(block.End-block.Start, c.size())/10 {
			end = file.Size
		}
		for start < end && !c.stopped {
			size := c.size()
			length := (end - start) / max(1, (end-start+size*3/4)/size)
			c.addRange(file, start, start+length)
			start += length
		}
	}
}

// Placed reports whether tasks can run near the first file of some side.
func (s *Source) Placed(ctx context.Context) bool {
	return s.Placer != nil && slices.ContainsFunc(s.sides, func(side Side) bool {
		for _, file := range side.List.All() {
			if file.Size > 0 {
				return s.Placer.blocksOf(ctx, file) != nil
			}
		}
		return false
	})
}
