package storage

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"mrx/internal/base/memory"
)

func isGlob(arg string) bool { return strings.ContainsAny(arg, "*?[{") }

func (l *lister) addGlob(glob string) error {
	base, pattern := doublestar.SplitPattern(glob)
	root := newTree(l, base, pattern)
	prefix := root.base
	if base == "." && !strings.HasPrefix(glob, "./") {
		prefix = ""
	}
	matches, held, err := l.matchIn(glob, root, pattern)
	l.account.Release(root.held)
	if err != nil {
		return err
	}
	defer l.account.Release(held)
	read := map[string]bool{} // directories, whose files ** matches a second time
	for _, match := range matches {
		match = cmp.Or(prefix+match, ".")
		if path.Base(match) == successMarker || len(read) > 0 && liesIn(Clean(match), read) {
			continue
		}
		s, err := stat(match)
		switch {
		case err != nil:
		case s.isDir():
			read[Clean(match)] = true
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

// matchIn returns the paths in root that fit pattern, as a shell would: in byte
// order, and without a wildcard matching a leading dot. Root itself is "".
// It also returns the memory that it has charged for them.
func (l *lister) matchIn(glob string, root fs.FS, pattern string) (matches []string, held memory.Size, err error) {
	err = doublestar.GlobWalk(root, pattern, func(name string, entry fs.DirEntry) error {
		size := memory.OfString(name)
		if name == "." {
			name = "" // ** matches the base too
		} else if own, ok := entry.(*regularEntry); ok && name == own.Name() {
			name, size = own.Name(), memory.OfString("") // a huge directory's names are held once
		}
		matches, held = memory.Append(matches, name), held+size
		return l.account.Charge(size)
	}, doublestar.WithNoHidden(), doublestar.WithFailOnIOErrors())
	switch {
	case errors.Is(err, doublestar.ErrBadPattern):
		return nil, 0, fmt.Errorf("%s: no such file, and not a well-formed glob", glob)
	case err != nil:
		return nil, 0, fmt.Errorf("%s: %w", glob, err)
	case len(matches) == 0:
		return nil, 0, fmt.Errorf("%s: no file matches", glob)
	}
	slices.Sort(matches)
	return slices.Compact(matches), held, nil
}
