package storage

import (
	"io"
	"io/fs"
	"os"
	"slices"

	"mrx/internal/base/memory"
)

const entriesAtOnce = 1024

// sortedNames also returns the memory that it has counted for them. The entries
// for which there is no room are dealt with at once.
func (l *lister) sortedNames(dir, prefix string) (names []string, held memory.Size, _ error) {
	opened, err := os.Open(dir)
	if err != nil {
		return nil, 0, err
	}
	defer func() { _ = opened.Close() }()
	hold := func(name string) {
		held += memory.OfString(name)
		memory.Tally(memory.OfString(name))
	}
	for memory.Tally(0) {
		some, err := opened.Readdirnames(entriesAtOnce)
		if err == io.EOF {
			slices.Sort(names)
			return names, held, nil
		} else if err != nil {
			return nil, 0, err
		}
		for _, name := range some {
			hold(name)
		}
		if names != nil {
			some = memory.Append(names, some...)
		}
		names = some
	}
	err = eachEntry(opened, func(entry fs.DirEntry) error {
		if hold(entry.Name()); !entry.Type().IsRegular() {
			return l.addEntry(prefix+entry.Name(), entry.Name())
		}
		l.count(prefix + entry.Name())
		return nil
	})
	return names, held, err
}

// eachEntry reads the rest of a directory, in no order.
func eachEntry(dir *os.File, visit func(fs.DirEntry) error) error {
	for {
		entries, err := dir.ReadDir(entriesAtOnce)
		for i := 0; i < len(entries) && err == nil; i++ {
			err = visit(entries[i])
		}
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
	}
}
