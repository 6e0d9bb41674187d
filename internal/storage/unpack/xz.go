package unpack

import (
	"bufio"

	"mrx/internal/storage/decoding"
	"mrx/internal/storage/xz"
)

// xzBlocks cuts an archive at its blocks. Those that xz writes on several threads tell their sizes.
func xzBlocks(source *bufio.Reader, room int) cutter {
	archive := xz.NewArchive(source, room)
	return func(most int) (*part, error) {
		block, err := archive.Next()
		if err != nil {
			return nil, err
		}
		if min(block.Packed, block.Size) < 0 || max(block.Packed, block.Size) >= int64(most) {
			return &part{stream: &decoding.Reader{Step: block.Step}}, nil
		}
		block.Detach()
		return &part{decode: block.Decode, size: int(block.Size) + 1}, nil
	}
}
