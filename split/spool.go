package split

import (
	"context"
	"fmt"
	"io"

	"mrx/internal/storage/scratch"
)

// Spool makes every split one that can be sent to a peer and read again: a
// stream's chunks go to files from create, and an archive is never shared.
// It is called before Splits.
func (s *Source) Spool(create func() (*scratch.File, error)) {
	s.createSpool, s.shared = create, File{}
}

// spool moves a chunk's bytes to their own offset in its stream's spool.
func (s *Source) spool(piece Piece) (Piece, error) {
	defer piece.Chunk.release()
	s.mu.Lock()
	defer s.mu.Unlock()
	if !piece.Continues {
		file, err := s.createSpool()
		if err != nil {
			return piece, err
		}
		s.spools = append(s.spools, file)
	}
	if _, err := s.spools[len(s.spools)-1].WriteAt(piece.Chunk.Data, piece.Start); err != nil {
		return piece, fmt.Errorf("keeping a copy of the input in scratch space (--tmp): %w", err)
	}
	piece.Chunk = &Chunk{Layout: piece.Chunk.Layout, Last: piece.Chunk.Last, Spool: len(s.spools)}
	return piece, nil
}

// Open is the Opener for the source's own splits, spooled or not.
func (s *Source) Open(ctx context.Context, piece Piece) (Bytes, error) {
	if piece.Chunk == nil {
		return s.opener(ctx, piece)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return borrowed{s.spools[piece.Chunk.Spool-1]}, nil
}

type borrowed struct{ io.ReaderAt }

func (borrowed) Close() error { return nil }
