package storage

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"mrx/internal/base/memory"
	"mrx/internal/storage/remote"
)

// Remote reports whether the file lies in HDFS or S3. Such a file is read with
// ReadFrom, by any process that can reach its store.
func (f File) Remote() bool { return remote.IsURL(f.Name) }

// ReadFrom returns a remote file's bytes from offset up to Size. The reader has
// no buffer to speak of, so read in large pieces. It resumes after transient
// errors, and fails if the file has changed since it was listed.
func (f File) ReadFrom(ctx context.Context, offset int64) (io.ReadCloser, error) {
	return remote.Open(ctx, remote.Entry{URL: f.Name, Size: f.Size, Version: f.Version}, offset)
}

// ReadRange is ReadFrom for the bytes before end.
func (f File) ReadRange(ctx context.Context, offset, end int64) (io.ReadCloser, error) {
	return remote.OpenRange(ctx, remote.Entry{URL: f.Name, Size: f.Size, Version: f.Version}, offset, end)
}

func remoteFile(entry remote.Entry) File {
	return File{Name: entry.URL, Size: entry.Size, Version: entry.Version}
}

func (l *lister) addURL(ctx context.Context, url string) error {
	entry, err := remote.Stat(ctx, url)
	switch {
	case errors.Is(err, fs.ErrNotExist) && isGlob(url):
		return l.addRemoteGlob(ctx, url)
	case err != nil:
		return err
	case entry.Dir:
		return l.addRemote(ctx, entry)
	}
	return l.visit(remoteFile(entry))
}

// addRemote adds a directory, or a file that the user did not name.
func (l *lister) addRemote(ctx context.Context, found remote.Entry) error {
	if !found.Dir {
		if l.remoteOutput.URL != "" && found.Same(l.remoteOutput) {
			return l.outputFound()
		}
		return l.visit(remoteFile(found))
	}
	entries, err := remote.ReadDir(ctx, found, remote.Wanted{Deep: true}, l.account)
	if err != nil {
		return err
	}
	defer l.account.Release(memoryOf(entries))
	if slices.ContainsFunc(entries, func(e remote.Entry) bool { return !e.Dir && e.Name() == IndexMarker }) {
		l.indexes.add(strings.TrimSuffix(found.URL, "/"))
		return nil
	}
	for _, entry := range entries {
		if l.hides(strings.TrimSuffix(entry.URL, "/"), entry.Name()) {
			continue
		}
		if err := l.addRemote(ctx, entry); err != nil {
			return err
		}
	}
	return nil
}

func memoryOf(entries []remote.Entry) (size memory.Size) {
	for _, entry := range entries {
		size += entry.Memory()
	}
	return size
}

func (l *lister) addRemoteGlob(ctx context.Context, glob string) error {
	tree, pattern := newRemoteTree(ctx, glob, l.account)
	matches, held, err := l.matchIn(glob, tree, pattern)
	if err != nil {
		return err
	}
	defer l.account.Release(held + tree.held)
	read := map[string]bool{} // directories, whose files ** matches a second time
	for _, match := range matches {
		match = path.Clean(match)
		if path.Base(match) == successMarker || liesIn(match, read) {
			continue
		}
		entries, err := tree.find(match)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if entry.Dir {
				read[match] = true
			}
			if err := l.addRemote(ctx, entry); err != nil {
				return err
			}
		}
	}
	return nil
}
