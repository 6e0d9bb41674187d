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

// newFile is a file that shows once it is whole.
type newFile struct {
	*publish.Destination
}

func create(name string) (newFile, error) {
	if !remote.IsURL(name) {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			return newFile{}, err
		}
	}
	destination, err := publish.Create(publish.Target{Path: name}, nil)
	return newFile{destination}, err
}

// fill publishes what write writes.
func (f newFile) fill(write func(io.Writer) error) error {
	defer f.Abort()
	file, err := f.Part(0)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, copyBuffer)
	if err := write(buffered); err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	return f.Commit()
}

// fileWriter makes a file of what write writes.
type fileWriter func(name string, write func(io.Writer) error) error

func writeFile(name string, write func(io.Writer) error) error {
	file, err := create(name)
	if err != nil {
		return err
	}
	return file.fill(write)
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
