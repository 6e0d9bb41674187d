package hadoop

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"mrx/internal/storage"
	"mrx/split"
)

// copies says where the inputs lie that Hadoop's tasks cannot reach themselves.
// They keep their names, which settle formats and appear in messages.
type copies map[split.File]place

// place is where an input starts in a staged file, which may hold many.
type place struct {
	File   *storage.File
	Offset int64
}

// open is a split.Opener.
func (c copies) open(ctx context.Context, piece split.Piece) (split.Bytes, error) {
	at, copied := c[piece.File]
	if !copied {
		return split.Open(ctx, piece)
	}
	return split.Sequential(func(offset int64) (io.ReadCloser, error) { return openAt(ctx, *at.File, at.Offset+offset) }), nil
}

// of returns the copies that a split reads.
func (c copies) of(s split.Split) copies {
	needed := copies{}
	for _, piece := range s.Pieces {
		if at, copied := c[piece.File]; copied {
			needed[piece.File] = at
		}
	}
	return needed
}

// copyIn stages, in one file, the inputs that are wanted and not yet there. A
// stream becomes a file with a size.
func (e *Engine) copyIn(ctx context.Context, sides []split.Side, wanted func(split.File) bool) error {
	missing := func(file split.File) bool {
		_, copied := e.copies[file]
		return !copied && wanted(file)
	}
	if !anyFile(sides, missing) {
		return nil
	}
	staged := &storage.File{Name: e.stagedName("input")}
	err := e.writeFile(staged.Name, func(w io.Writer) error {
		for i, side := range sides {
			var sized split.List
			for _, file := range side.List.All() {
				if missing(file) {
					if err := e.copyInput(ctx, w, &file); err != nil {
						return err
					}
					e.copies[file] = place{staged, staged.Size}
					staged.Size += file.Size
				}
				sized.Add(file)
			}
			sides[i].List = sized
		}
		return nil
	})
	if err == nil {
		e.copiedBytes += staged.Size
		*staged, err = stat(ctx, staged.Name)
	}
	return err
}

func anyFile(sides []split.Side, is func(split.File) bool) bool {
	for _, side := range sides {
		for _, file := range side.List.All() {
			if is(file) {
				return true
			}
		}
	}
	return false
}

func (e *Engine) copyInput(ctx context.Context, w io.Writer, file *split.File) error {
	if file.Remote() && !file.Stream {
		return copyOut(ctx, w, file.File, 0)
	}
	opened, err := e.Open(ctx, split.Piece{File: *file})
	if err != nil {
		return err
	}
	defer opened.Close()
	if pipe, ok := opened.(io.Reader); ok && file.Stream {
		file.Size, err = copyLarge(w, pipe)
		file.Stream = false
		return err
	}
	n, err := copyLarge(w, io.NewSectionReader(opened, 0, file.Size))
	if err == nil && n < file.Size {
		return fmt.Errorf("%s was cut short while the job ran", file.Name)
	}
	if err == nil {
		file.Grew, err = file.HasGrown(opened, true)
	}
	return cmp.Or(err, file.Verify(opened))
}

func isStream(file split.File) bool { return file.Stream }

// outsideHDFS includes S3, so that its keys never leave this machine.
func outsideHDFS(file split.File) bool { return !strings.HasPrefix(file.Name, "hdfs://") }
