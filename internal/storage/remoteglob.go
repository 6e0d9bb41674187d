package storage

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"mrx/internal/remote"
)

// remoteTree is what lies below a URL, as a file system to match globs in. It
// remembers what it has listed, so that a match costs no further request.
type remoteTree struct {
	ctx  context.Context
	base string // ends in a slash
	deep bool   // the pattern will visit every directory
	// seen holds entries by path. In S3, a file and a directory can share one.
	seen   map[string][]remote.Entry
	listed map[string][]fs.DirEntry
}

// newRemoteTree returns the tree at the fixed start of a glob, and the rest of it.
func newRemoteTree(ctx context.Context, glob string) (*remoteTree, string) {
	scheme, rest, _ := strings.Cut(glob, "://")
	host, rest, _ := strings.Cut(rest, "/")
	base, pattern := doublestar.SplitPattern("/" + rest)
	return &remoteTree{
		ctx:    ctx,
		base:   scheme + "://" + host + strings.TrimSuffix(base, "/") + "/",
		deep:   strings.HasPrefix(pattern, "**"),
		seen:   map[string][]remote.Entry{},
		listed: map[string][]fs.DirEntry{},
	}, pattern
}

// find returns the one or two entries at a clean path, a directory last.
func (t *remoteTree) find(name string) ([]remote.Entry, error) {
	if entries, ok := t.seen[name]; ok {
		return entries, nil
	}
	url := t.base
	if name != "." {
		if _, ok := t.listed[path.Dir(name)]; ok {
			return nil, fs.ErrNotExist
		}
		url += name
	}
	entry, err := remote.Stat(t.ctx, url)
	if err != nil {
		return nil, err
	}
	t.seen[name] = []remote.Entry{entry}
	return t.seen[name], nil
}

// Open is never called: matching needs only Stat and ReadDir.
func (t *remoteTree) Open(string) (fs.File, error) { return nil, errors.ErrUnsupported }

func (t *remoteTree) Stat(name string) (fs.FileInfo, error) {
	entries, err := t.find(path.Clean(name))
	if err != nil {
		return nil, err
	}
	return remoteInfo{&entries[len(entries)-1]}, nil
}

func (t *remoteTree) ReadDir(name string) ([]fs.DirEntry, error) {
	name = path.Clean(name)
	if listed, ok := t.listed[name]; ok {
		return listed, nil
	}
	found, err := t.find(name)
	if err != nil {
		return nil, err
	}
	dir := found[len(found)-1]
	if !dir.Dir {
		return nil, fs.ErrNotExist
	}
	entries, err := remote.ReadDir(t.ctx, dir, t.deep)
	if err != nil {
		return nil, err
	}
	// S3 allows names that are no step down a path.
	entries = slices.DeleteFunc(slices.Clone(entries), func(e remote.Entry) bool {
		return e.Name() == "" || e.Name() == "." || e.Name() == ".."
	})
	listed := make([]fs.DirEntry, len(entries))
	for i := range entries {
		first := i
		if i > 0 && entries[i-1].Name() == entries[i].Name() {
			first--
		}
		t.seen[path.Join(name, entries[i].Name())] = entries[first : i+1]
		listed[i] = fs.FileInfoToDirEntry(remoteInfo{&entries[i]})
	}
	t.listed[name] = listed
	return listed, nil
}

type remoteInfo struct{ entry *remote.Entry }

func (i remoteInfo) Name() string       { return i.entry.Name() }
func (i remoteInfo) Size() int64        { return i.entry.Size }
func (i remoteInfo) IsDir() bool        { return i.entry.Dir }
func (i remoteInfo) ModTime() time.Time { return time.Time{} }
func (i remoteInfo) Sys() any           { return nil }

func (i remoteInfo) Mode() fs.FileMode {
	if i.entry.Dir {
		return fs.ModeDir
	}
	return 0
}
