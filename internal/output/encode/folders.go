package encode

import (
	"encoding/binary"
	"errors"
	"io"
)

// A task that writes rows for several folders has one run for them all. It holds
// chunks, each behind a little-endian u64 of twice its length. That is odd for the
// path of the next folder, and even for some of the bytes of that folder's file.
const chunkHead = 8

// AppendFolder appends the chunk that starts a folder.
func AppendFolder(dst []byte, path string) []byte {
	return append(binary.LittleEndian.AppendUint64(dst, 2*uint64(len(path))+1), path...)
}

// AppendBytesHead appends what stands before so many bytes of a folder's file.
func AppendBytesHead(dst []byte, size int) []byte {
	return binary.LittleEndian.AppendUint64(dst, 2*uint64(size))
}

var errChunks = errors.New("a task's output is not divided into folders")

// FolderCutter takes such runs, in pieces of any size, and passes on the bytes of each folder.
type FolderCutter struct {
	// Start returns the writer for the bytes that follow a folder's path.
	Start func(path string) (io.Writer, error)

	file   io.Writer
	held   []byte // of a head or a path
	left   uint64 // of the chunk; 0 inside a head
	isPath bool
}

func (c *FolderCutter) Write(p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		if c.left == 0 {
			n += c.readHead(p[n:])
			continue
		}
		piece := p[n:][:min(uint64(len(p)-n), c.left)]
		n, c.left = n+len(piece), c.left-uint64(len(piece))
		err = c.take(piece)
	}
	return n, err
}

func (c *FolderCutter) readHead(p []byte) int {
	n := min(len(p), chunkHead-len(c.held))
	if c.held = append(c.held, p[:n]...); len(c.held) == chunkHead {
		head := binary.LittleEndian.Uint64(c.held)
		c.left, c.isPath, c.held = head/2, head%2 == 1, c.held[:0]
	}
	return n
}

func (c *FolderCutter) take(piece []byte) (err error) {
	switch {
	case c.isPath:
		if c.held = append(c.held, piece...); c.left == 0 {
			c.file, err = c.Start(string(c.held))
			c.held = c.held[:0]
		}
	case c.file == nil:
		err = errChunks
	default:
		_, err = c.file.Write(piece)
	}
	return err
}

// Close fails if the runs have ended inside a chunk.
func (c *FolderCutter) Close() error {
	if c.left > 0 || len(c.held) > 0 {
		return errChunks
	}
	return nil
}
