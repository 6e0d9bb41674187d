package hadoop

import (
	"bufio"
	"context"
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"mrx/internal/output/publish"
	"mrx/internal/storage"
	"mrx/internal/storage/remote"
)

// The functions here take a URL in HDFS, or for Hadoop's local runner a path.

const copyBuffer = 256 << 10

// create starts a file that shows once it is whole.
func create(name string) (*publish.Destination, error) {
	if !remote.IsURL(name) {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			return nil, err
		}
	}
	return publish.Create(publish.Target{Path: name}, nil)
}

// A creator is create, unless the job's directory has gone: a late file must not bring that back.
type creator func(name string) (*publish.Destination, error)

// write publishes a file of what content writes.
func (c creator) write(name string, content func(io.Writer) error) error {
	destination, err := c(name)
	if err != nil {
		return err
	}
	defer destination.Abort()
	file, err := destination.Part(0)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, copyBuffer)
	if err := content(buffered); err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	return destination.Commit()
}

func stat(ctx context.Context, name string) (storage.File, error) {
	if remote.IsURL(name) {
		entry, err := remote.Stat(ctx, name)
		return storage.File{Name: name, Size: entry.Size, Version: entry.Version}, err
	}
	info, err := os.Stat(name)
	if err != nil {
		return storage.File{}, err
	}
	return storage.File{Name: name, Size: info.Size()}, nil
}

func openAt(ctx context.Context, file storage.File, offset int64) (io.ReadCloser, error) {
	if file.Remote() {
		return file.ReadFrom(ctx, offset)
	}
	opened, err := os.Open(file.Name)
	if err != nil {
		return nil, err
	}
	return struct {
		io.Reader
		io.Closer
	}{io.NewSectionReader(opened, offset, file.Size-offset), opened}, nil
}

// copyOut writes a file's bytes from offset on.
func copyOut(ctx context.Context, w io.Writer, file storage.File, offset int64) error {
	opened, err := openAt(ctx, file, offset)
	if err != nil {
		return err
	}
	defer opened.Close()
	n, err := copyLarge(w, opened)
	if err == nil && offset+n != file.Size {
		return fmt.Errorf("%s was cut short while the job ran", file.Name)
	}
	return err
}

// copyLarge reads in pieces that suit a store, whatever w would choose.
func copyLarge(w io.Writer, r io.Reader) (int64, error) {
	return io.CopyBuffer(struct{ io.Writer }{w}, struct{ io.Reader }{r}, make([]byte, copyBuffer))
}

func encoding[T spec | report | mapTask](value *T) func(io.Writer) error {
	return func(w io.Writer) error { return gob.NewEncoder(w).Encode(value) }
}

func decodeFile[T spec | report](ctx context.Context, name string) (*T, error) {
	file, err := stat(ctx, name)
	if err != nil {
		return nil, err
	}
	opened, err := openAt(ctx, file, 0)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	value := new(T)
	if err := gob.NewDecoder(opened).Decode(value); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return value, nil
}
