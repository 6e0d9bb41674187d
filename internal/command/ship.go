package command

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/storage"
	"mrx/internal/storage/remote"
)

const (
	// mostShipped keeps a job within one message to a peer.
	mostShipped = 48 * memory.MiB
	// shippedShare is the part of the memory that files for peers may take: a
	// message is copied a few times on its way.
	shippedShare = 32
)

// Gather checks the files that a job ships, and puts the files of a directory in its place.
func Gather(ctx context.Context, wanted []job.File) (files []job.File, _ error) {
	paths := map[string]string{}
	for _, top := range wanted {
		path, err := storage.Abs(top.Path)
		switch other := paths[top.Name]; {
		case err != nil:
			return nil, err
		case other == path:
			continue
		case other != "":
			return nil, fmt.Errorf("%s and %s would both be shipped as %s; rename one", other, path, top.Name)
		case !filepath.IsLocal(top.Name):
			return nil, fmt.Errorf("%s cannot be shipped as %q, which is no plain name", top.Path, top.Name)
		}
		paths[top.Name] = path
		if remote.IsURL(top.Path) {
			top, err = fetch(ctx, top)
			files = append(files, top)
		} else {
			files, err = gather(files, top)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot ship %s: %w", top.Path, err)
		}
	}
	return files, nil
}

// fetch reads a file in HDFS or S3 into memory.
func fetch(ctx context.Context, file job.File) (job.File, error) {
	entry, err := remote.Stat(ctx, file.Path)
	if err != nil {
		return file, err
	}
	if entry.Dir || entry.Size > int64(mostShipped) {
		return file, fmt.Errorf("it is a directory, or larger than %s; copy it to this machine", mostShipped)
	}
	content, err := remote.Open(ctx, entry, 0)
	if err != nil {
		return file, err
	}
	defer content.Close()
	data := make([]byte, entry.Size)
	if _, err := io.ReadFull(content, data); err != nil {
		return file, err
	}
	return job.File{Name: file.Name, Data: data, Unpack: file.Unpack}, nil
}

// gather follows links. A loop of them ends in the system's error.
func gather(files []job.File, file job.File) ([]job.File, error) {
	info, err := os.Stat(file.Path)
	switch {
	case err != nil:
		return nil, err
	case info.Mode().IsRegular():
		return append(files, file), nil
	case !info.IsDir():
		return nil, &fs.PathError{Op: "read", Path: file.Path, Err: fs.ErrInvalid}
	}
	entries, err := os.ReadDir(file.Path)
	for i := 0; i < len(entries) && err == nil; i++ {
		name := entries[i].Name()
		files, err = gather(files, job.File{Name: filepath.Join(file.Name, name), Path: file.Path + "/" + name})
	}
	return files, err
}

// Load reads files into memory, for a job that is sent to so many peers.
func Load(files []job.File, peers int, limit memory.Size) error {
	var total memory.Size
	for _, file := range files {
		total += memory.Size(len(file.Data))
		if file.Path == "" {
			continue
		}
		info, err := os.Stat(file.Path)
		if err != nil {
			return err
		}
		total += memory.Size(info.Size())
	}
	if total > mostShipped {
		return fmt.Errorf("the files to ship take %s, and at most %s go to peers; put large ones on the peers' own disks", total, mostShipped)
	}
	if need := total * memory.Size(max(shippedShare, 8*peers)); need > limit {
		return fmt.Errorf("shipping %s of files to peers needs --memory %dM", total, need/memory.MiB+1)
	}
	for i := range files {
		if files[i].Path == "" {
			continue
		}
		data, err := os.ReadFile(files[i].Path)
		if err != nil {
			return err
		}
		files[i].Path, files[i].Data = "", data
	}
	return nil
}
