package storage

import (
	"cmp"
	"io"
	"io/fs"
	"os"
	"slices"

	"mrx/internal/base/memory"
)

const entriesAtOnce = 1024

// sortedNames returns a directory's entries, and what it has charged for them.
func (l *lister) sortedNames(path string) (names []string, held memory.Size, _ error) {
	dir, err := os.Open(path)
	if err != nil {
		return nil, 0, err
	}
	defer func() { _ = dir.Close() }() // only read
	for {
		some, err := dir.Readdirnames(entriesAtOnce)
		if err == io.EOF {
			slices.Sort(names)
			return names, held, nil
		}
		var size memory.Size
		for _, name := range some {
			size += memory.OfString(name)
		}
		if err := cmp.Or(err, l.account.Charge(size)); err != nil {
			return nil, 0, err
		}
		if names != nil {
			some = memory.Append(names, some...)
		}
		names, held = some, held+size
	}
}

// eachEntry reads a directory, in no order.
func eachEntry(path string, visit func(fs.DirEntry) error) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = dir.Close() }() // only read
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
