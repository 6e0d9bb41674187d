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

	"mrx/internal/base/memory"
	"mrx/internal/storage/remote"
)

// remoteTree is what lies below a URL, as a file system to match globs in. It
// remembers what it has listed, so that a match costs no further request.
type remoteTree struct {
	ctx     context.Context
	account *memory.Account
	base    string // ends in a slash
	deep    bool   // the pattern will visit every directory
	// prefixes are the literal starts of the pattern's elements, as far as each matches at one depth.
	prefixes []string
	// seen holds the entries that were asked for by path, and listed those of directories.
	seen, listed map[string][]remote.Entry
	held         memory.Size // by listed
}

// newRemoteTree returns the tree at the fixed start of a glob, and the rest of it.
func newRemoteTree(ctx context.Context, glob string, account *memory.Account) (*remoteTree, string) {
	scheme, rest, _ := strings.Cut(glob, "://")
	host, rest, _ := strings.Cut(rest, "/")
	base, pattern := doublestar.SplitPattern("/" + rest)
	return &remoteTree{
		ctx:      ctx,
		account:  account,
		base:     scheme + "://" + host + strings.TrimSuffix(base, "/") + "/",
		deep:     strings.HasPrefix(pattern, "**"),
		prefixes: literalPrefixes(pattern),
		seen:     map[string][]remote.Entry{},
		listed:   map[string][]remote.Entry{},
	}, pattern
}

func literalPrefixes(pattern string) (prefixes []string) {
	for element := range strings.SplitSeq(pattern, "/") {
		prefixes = append(prefixes, element[:strings.IndexAny(element+"*", `*?[{\`)])
		if strings.Contains(element, "**") || strings.ContainsAny(element, `[{\`) {
			break
		}
	}
	return prefixes
}

// prefixIn is what a name in a directory must start with in order to match.
func (t *remoteTree) prefixIn(dir string) string {
	depth := 0
	if dir != "." {
		depth = strings.Count(dir, "/") + 1
	}
	if depth >= len(t.prefixes) {
		return ""
	}
	return t.prefixes[depth]
}

// find returns the one or two entries at a clean path, a directory last. In S3, a
// file and a directory can share one.
func (t *remoteTree) find(name string) ([]remote.Entry, error) {
	if entries, ok := t.seen[name]; ok {
		return entries, nil
	}
	url := t.base
	if name != "." {
		if entries, ok := t.listed[path.Dir(name)]; ok {
			return entriesNamed(entries, path.Base(name))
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

func entriesNamed(sorted []remote.Entry, name string) ([]remote.Entry, error) {
	at, found := slices.BinarySearchFunc(sorted, name, func(e remote.Entry, name string) int { return strings.Compare(e.Name(), name) })
	switch {
	case !found:
		return nil, fs.ErrNotExist
	case at+1 < len(sorted) && sorted[at+1].Name() == name:
		return sorted[at : at+2], nil
	}
	return sorted[at : at+1], nil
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
	entries, err := t.list(path.Clean(name))
	steps := make([]fs.DirEntry, 0, len(entries))
	for i, e := range entries {
		// S3 allows names that are no step down a path.
		if name := e.Name(); name != "" && name != "." && name != ".." {
			steps = append(steps, remoteInfo{&entries[i]})
		}
	}
	return steps, err
}

func (t *remoteTree) list(name string) ([]remote.Entry, error) {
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
	entries, err := remote.ReadDir(t.ctx, dir, remote.Wanted{Deep: t.deep, Prefix: t.prefixIn(name)}, t.account)
	if err == nil {
		t.listed[name], t.held = entries, t.held+memoryOf(entries)
	}
	return entries, err
}

type remoteInfo struct{ entry *remote.Entry }

func (i remoteInfo) Name() string       { return i.entry.Name() }
func (i remoteInfo) Size() int64        { return i.entry.Size }
func (i remoteInfo) IsDir() bool        { return i.entry.Dir }
func (i remoteInfo) ModTime() time.Time { return time.Time{} }
func (i remoteInfo) Sys() any           { return nil }

func (i remoteInfo) Type() fs.FileMode          { return i.Mode() }
func (i remoteInfo) Info() (fs.FileInfo, error) { return i, nil }

func (i remoteInfo) Mode() fs.FileMode {
	if i.entry.Dir {
		return fs.ModeDir
	}
	return 0
}
