package storage

import (
	"os"
	"path/filepath"
	"strings"
)

// MostLinks is where Linux, too, takes a chain of links for a loop.
const MostLinks = 40

// Clean is filepath.Clean for a path that will be opened: ".." after a link
// leads above the link's target. Other links stay as they are written.
func Clean(path string) string {
	if !strings.Contains(path, "..") {
		return filepath.Clean(path)
	}
	clean := "."
	if filepath.IsAbs(path) {
		clean = "/"
	}
	for name := range strings.SplitSeq(path, "/") {
		if name == ".." && isLink(clean) {
			var err error
			if clean, err = filepath.EvalSymlinks(clean); err != nil {
				return path // opening it reports the fault
			}
		}
		clean = filepath.Join(clean, name)
	}
	return clean
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

// Abs is filepath.Abs with Clean. The working directory's name may hold links too.
func Abs(path string) (string, error) {
	if filepath.IsAbs(path) {
		return Clean(path), nil
	}
	dir, err := os.Getwd()
	return Clean(dir + "/" + path), err
}

// Resolve returns the one absolute name without links that all names of a place
// share. Nothing need exist there, nor at the end of a link on the way.
func Resolve(path string) string {
	rest, _ := Abs(path) // if the working directory has no name, relative paths still compare
	resolved := "/"
	for links := 0; rest != ""; {
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		next := filepath.Join(resolved, name)
		target, notLink := os.Readlink(next)
		if notLink != nil || links == MostLinks {
			resolved = next
			continue
		}
		if links, rest = links+1, target+"/"+rest; filepath.IsAbs(target) {
			resolved = "/"
		}
	}
	return resolved
}
