package encode

import (
	"errors"
	"io"

	"mrx/internal/storage/frames"
)

// A task that writes rows for several folders has one run for them all. It holds frames:
// one with the path of each folder, and after it the Data of that folder's file.
const pathFrame = 'P'

// AppendFolder appends the frame that starts a folder.
func AppendFolder(dst []byte, path string) []byte {
	return append(frames.AppendHead(dst, pathFrame, len(path)), path...)
}

// AppendBytesHead appends what stands before so many bytes of a folder's file.
func AppendBytesHead(dst []byte, size int) []byte { return frames.AppendHead(dst, frames.Data, size) }

var errFrames = errors.New("a task's output is not divided into folders")

// FolderCutter takes such runs, in pieces of any size, and passes on the bytes of each folder.
type FolderCutter struct {
	// Start returns the writer for the bytes that follow a folder's path.
	Start func(path string) (io.Writer, error)

	frames frames.Reader
	file   io.Writer
}

func (c *FolderCutter) Write(p []byte) (int, error) { return len(p), c.frames.Feed(p, c.take) }

func (c *FolderCutter) take(kind byte, content []byte) (err error) {
	switch {
	case kind == pathFrame:
		c.file, err = c.Start(string(content))
	case kind != frames.Data || c.file == nil:
		err = errFrames
	default:
		_, err = c.file.Write(content)
	}
	return err
}

// Close fails if the runs have ended inside a frame.
func (c *FolderCutter) Close() error {
	if c.frames.Inside() {
		return errFrames
	}
	return nil
}
