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
)

func isGlob(arg string) bool { return strings.ContainsAny(arg, "*?[{") }

func (l *lister) addGlob(glob string) error {
	matches, err := expand(glob)
	if err != nil {
		return err
	}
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
func expand(glob string) ([]string, error) {
	base, pattern := doublestar.SplitPattern(glob)
	root := tree(strings.TrimRight(base, "/") + "/")
	prefix := string(root)
	if base == "." && !strings.HasPrefix(glob, "./") {
		prefix = ""
	}
	return matchIn(glob, root, prefix, pattern)
}

// matchIn returns the paths in root that fit pattern, sorted and with prefix before each.
func matchIn(glob string, root fs.FS, prefix, pattern string) ([]string, error) {
	var matches []string
	err := doublestar.GlobWalk(root, pattern, func(name string, _ fs.DirEntry) error {
		if name == "." && prefix != "" {
			name = "" // ** matches the base too
		}
		matches = append(matches, prefix+name)
		return nil
	}, doublestar.WithNoHidden(), doublestar.WithFailOnIOErrors())
	switch {
	case errors.Is(err, doublestar.ErrBadPattern):
		return nil, fmt.Errorf("%s: no such file, and not a well-formed glob", glob)
	case err != nil:
		return nil, fmt.Errorf("%s: %w", glob, err)
	case len(matches) == 0:
		return nil, fmt.Errorf("%s: no file matches", glob)
	}
	slices.Sort(matches)
	return slices.Compact(matches), nil
}

// tree is the file system below a path that ends in a slash. Unlike os.DirFS it
// takes names that are not UTF-8, and hides the links that would send ** round
// in circles.
type tree string

func (t tree) Open(name string) (fs.File, error) { return os.Open(string(t) + name) }

// Stat describes a broken link as a file, so that it is an error only if it matches.
func (t tree) Stat(name string) (fs.FileInfo, error) {
	if info, err := os.Stat(string(t) + name); err == nil {
		return info, nil
	}
	return os.Lstat(string(t) + name)
}

func (t tree) ReadDir(dir string) ([]fs.DirEntry, error) {
	entries, err := os.ReadDir(string(t) + dir)
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		return entry.Type() == fs.ModeSymlink && t.leadsBack(path.Join(dir, entry.Name()))
	}), err
}

// leadsBack reports whether link points to a directory on its own path.
func (t tree) leadsBack(link string) bool {
	target, err := stat(string(t) + link)
	if err != nil || !target.isDir() {
		return false
	}
	for dir := link; dir != path.Dir(dir); {
		dir = path.Dir(dir)
		if s, err := stat(string(t) + dir); err == nil && s.identity().sameInode(target.identity()) {
			return true
		}
	}
	return false
}
