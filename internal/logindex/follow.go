package logindex

import (
	"bytes"
	"cmp"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"time"

	"mrx/internal/storage"
)

// An index that follows its logs meets them in the middle of a rotation, which a single run seldom does.

// Rotations returns the files that the named logs have been rotated to, such as app.log.1 for app.log.
func Rotations(logs []string) (names []string) {
	wanted := map[string]bool{}
	var dirs []string
	for _, log := range logs {
		dir, _ := filepath.Split(log)
		wanted[log], dirs = true, append(dirs, dir)
	}
	slices.Sort(dirs)
	for _, dir := range slices.Compact(dirs) {
		entries, _ := os.ReadDir(cmp.Or(dir, ".")) // a log may lie where nothing can be listed
		for _, entry := range entries {
			if name := dir + entry.Name(); entry.Type().IsRegular() && !wanted[name] && wanted[rotationOf(name).log] {
				names = append(names, name)
			}
		}
	}
	return names
}

// withRotations adds to the listed files those rotations that may have lines which
// were written since their log was last seen. Older ones were never asked for.
func (t *tracer) withRotations(listed iter.Seq[storage.File], rotations []storage.File) iter.Seq[storage.File] {
	if len(rotations) == 0 {
		return listed
	}
	seen, known := map[string]int64{}, map[inode]bool{}
	for _, o := range t.origins {
		log, when := rotationOf(o.path).log, cmp.Or(o.id.Changed, o.missed)
		seen[log], known[inodeOf(o.file())] = min(cmp.Or(seen[log], when), when), true
	}
	rotations = slices.DeleteFunc(slices.Clone(rotations), func(file storage.File) bool {
		since, followed := seen[rotationOf(t.pathOf(&file)).log]
		info, err := os.Stat(file.Name)
		return !followed || err != nil || !known[inodeOf(file)] && info.ModTime().UnixNano() < since
	})
	return func(yield func(storage.File) bool) {
		for _, files := range [...]iter.Seq[storage.File]{slices.Values(rotations), listed} {
			for file := range files {
				if !yield(file) {
					return
				}
			}
		}
	}
}

// BeingRotated returns the files that are better left for a moment, given one of them: an archive that is
// being written, or a fresh copy of a log and that log, which is about to be truncated. Were the
// log read past the end of its copy, the copy would not be known for it.
func BeingRotated(file storage.File) (names []string) {
	const archiveTime, copyTime = time.Second, 10 * time.Second
	age := time.Since(time.Unix(0, file.ID.Changed)).Abs()
	if age > copyTime || file.Remote() {
		return nil
	}
	if unpackedName(file.Name) != "" {
		if age > archiveTime {
			return nil
		}
		return []string{file.Name}
	}
	if place := rotationOf(file.Name); place.age > 0 {
		if own := frontOf(file.Name); len(own) > 0 && bytes.HasPrefix(frontOf(place.log), own) {
			return []string{file.Name, place.log}
		}
	}
	return nil
}

// frontOf returns the first bytes of a plain file, or none if it cannot be read.
func frontOf(name string) []byte {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	f, err := os.Open(name)
	if err != nil {
		return nil
	}
	defer func() { _ = f.Close() }() // only looked at
	front, _ := io.ReadAll(io.LimitReader(f, longLog))
	return front
}
