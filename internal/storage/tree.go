package storage

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"mrx/internal/base/memory"
)

// tree is the file system below a path that ends in a slash. Unlike os.DirFS it
// takes names that are not UTF-8, and hides the links that would send ** round
// in circles.
type tree struct {
	*lister
	base string
	leaf string      // the pattern of a match's last name
	held memory.Size // by the entries of the latest directory
}

func newTree(l *lister, base, pattern string) *tree {
	t := &tree{lister: l, base: strings.TrimRight(base, "/") + "/", leaf: "*"}
	// The last slash may stand inside brackets or braces.
	if dir, leaf := path.Split(pattern); leaf != "" && doublestar.ValidatePattern(dir) {
		t.leaf = leaf
	}
	return t
}

// regularEntry is a regular file's name, in a quarter of the memory of the system's entry.
type regularEntry string

func (e *regularEntry) Name() string             { return string(*e) }
func (*regularEntry) IsDir() bool                { return false }
func (*regularEntry) Type() fs.FileMode          { return 0 }
func (*regularEntry) Info() (fs.FileInfo, error) { return nil, errors.ErrUnsupported }

func (t *tree) Open(name string) (fs.File, error) { return os.Open(t.base + name) }

// Stat describes a broken link as a file, so that it is an error only if it matches.
func (t *tree) Stat(name string) (fs.FileInfo, error) {
	if info, err := os.Stat(t.base + name); err == nil {
		return info, nil
	}
	return os.Lstat(t.base + name)
}

// ReadDir leaves out the files that cannot match, as a directory may be huge.
func (t *tree) ReadDir(dir string) (entries []fs.DirEntry, _ error) {
	t.account.Release(t.held)
	t.held = 0
	err := eachEntry(t.base+dir, func(entry fs.DirEntry) error {
		name, regular := entry.Name(), entry.Type().IsRegular()
		if regular && !doublestar.MatchUnvalidated(t.leaf, name) || entry.Type() == fs.ModeSymlink && t.leadsBack(path.Join(dir, name)) {
			return nil
		}
		if regular {
			entry = (*regularEntry)(&name)
		}
		entries, t.held = memory.Append(entries, entry), t.held+memory.OfString(name)
		return t.account.Charge(memory.OfString(name))
	})
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, err
}

// leadsBack reports whether link points to a directory on its own path.
func (t *tree) leadsBack(link string) bool {
	target, err := stat(t.base + link)
	if err != nil || !target.isDir() {
		return false
	}
	for dir := link; dir != path.Dir(dir); {
		dir = path.Dir(dir)
		if s, err := stat(t.base + dir); err == nil && s.identity().sameInode(target.identity()) {
			return true
		}
	}
	return false
}
