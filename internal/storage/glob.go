package storage

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"mrx/internal/memory"
)

func isGlob(arg string) bool { return strings.ContainsAny(arg, "*?[{") }

func (l *lister) addGlob(glob string) error {
	matches, held, err := l.expand(glob)
	if err != nil {
		return err
	}
	defer memory.Tally(-held)
	read := map[string]bool{} // directories, whose files ** matches a second time
	for _, match := range matches {
		if path.Base(match) == successMarker || liesIn(match, read) {
			continue
		}
		s, err := stat(match)
		switch {
		case err != nil:
		case s.isDir():
			read[path.Clean(match)] = true
			err = l.addDirectory(match, s.identity())
		default:
			err = l.addFound(match, &s)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func liesIn(name string, dirs map[string]bool) bool {
	for len(dirs) > 0 {
		parent := path.Dir(name)
		if dirs[parent] || parent == name {
			return dirs[parent]
		}
		name = parent
	}
	return false
}

// expand returns the paths that match, as a shell would: in byte order, and
// without a wildcard matching a leading dot.
func (l *lister) expand(glob string) (matches []string, held memory.Size, err error) {
	base, pattern := doublestar.SplitPattern(glob)
	root := &tree{lister: l, base: strings.TrimRight(base, "/") + "/", leaf: "*"}
	// The last slash may stand inside brackets or braces.
	if dir, leaf := path.Split(pattern); leaf != "" && doublestar.ValidatePattern(dir) {
		root.leaf = leaf
	}
	prefix := root.base
	if base == "." && !strings.HasPrefix(glob, "./") {
		prefix = ""
	}
	matches, held, err = l.matchIn(glob, root, prefix, pattern)
	memory.Tally(-root.held)
	return matches, held, err
}

// matchIn returns the paths in root that fit pattern, sorted and with prefix before
// each, and the memory that it has counted for them.
func (l *lister) matchIn(glob string, root fs.FS, prefix, pattern string) (matches []string, held memory.Size, err error) {
	err = doublestar.GlobWalk(root, pattern, func(name string, _ fs.DirEntry) error {
		if name == "." && prefix != "" {
			name = "" // ** matches the base too
		}
		name = prefix + name
		size := memory.OfString(name)
		if held += size; memory.Tally(size) {
			matches = append(matches, name)
		} else {
			l.count(name)
		}
		return nil
	}, doublestar.WithNoHidden(), doublestar.WithFailOnIOErrors())
	switch {
	case errors.Is(err, doublestar.ErrBadPattern):
		return nil, 0, fmt.Errorf("%s: no such file, and not a well-formed glob", glob)
	case err != nil:
		return nil, 0, fmt.Errorf("%s: %w", glob, err)
	case len(matches) == 0 && memory.Tally(0):
		return nil, 0, fmt.Errorf("%s: no file matches", glob)
	}
	slices.Sort(matches)
	return slices.Compact(matches), held, nil
}

// tree is the file system below a path that ends in a slash. Unlike os.DirFS it
// takes names that are not UTF-8, and hides the links that would send ** round
// in circles.
type tree struct {
	*lister
	base string
	leaf string      // the pattern of a match's last name
	held memory.Size // by the entries of the latest directory
}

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
	const entryMemory = 96
	memory.Tally(-t.held)
	t.held = 0
	opened, err := os.Open(t.base + dir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = opened.Close() }()
	err = eachEntry(opened, func(entry fs.DirEntry) error {
		name, regular := entry.Name(), entry.Type().IsRegular()
		if regular && !doublestar.MatchUnvalidated(t.leaf, name) || entry.Type() == fs.ModeSymlink && t.leadsBack(path.Join(dir, name)) {
			return nil
		}
		size := entryMemory + memory.OfString(name)
		if t.held += size; memory.Tally(size) || entry.IsDir() {
			entries = append(entries, entry)
			return nil
		}
		// It counts as the match that it would have become.
		name = path.Join(t.base, dir, name)
		memory.Tally(memory.OfString(name))
		t.count(name)
		return nil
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
