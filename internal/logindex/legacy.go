package logindex

import (
	"bufio"
	"errors"
	"hash/maphash"
	"io"
	"slices"

	"mrx/internal/base/memory"
	"mrx/internal/base/word"
	"mrx/internal/logindex/linetime"
	"mrx/internal/storage"
)

// Legacy lines are those that version 1 indexed. It did not mark them with their log, so those of a log that is dated
// anew are known by their text. That takes legacyLineMemory bytes for each
// line, and at most one part in legacyShare of the memory.
const legacyLineMemory, legacyShare = 8, 4

// legacyLog is a file of which version 1 indexed the first size bytes.
type legacyLog struct {
	file storage.File
	size int64
}

// The low bits of a line's hash.
const (
	untaken = 1 << iota
	// leading marks a line that comes before its log's first stamp.
	leading
	hashFlags = untaken | leading
)

// lineSet holds the lines of some logs, each as often as they have it.
type lineSet struct {
	region *memory.Region
	hashes []uint64 // in order
	seed   maphash.Seed
	finder *linetime.Finder
	// foreign says, for the name of a source, that its last stamped line was not in the set.
	foreign map[string]bool
}

func (c *comparer) listLines(logs []legacyLog, lines int64) (_ *lineSet, err error) {
	set := &lineSet{seed: maphash.MakeSeed(), finder: linetime.NewFinder(linetime.Calendar{Year: linetime.NoYear}, linetime.Style{}, linetime.Date{}), foreign: map[string]bool{}}
	if set.region, err = memory.NewRegion(int(lines)*legacyLineMemory + 64); err != nil {
		return nil, err
	}
	set.hashes = memory.Slice[uint64](set.region, int(lines))[:0]
	for _, log := range logs {
		if err := set.add(c, log); err != nil {
			set.free()
			return nil, err
		}
	}
	slices.Sort(set.hashes)
	return set, nil
}

func (set *lineSet) free() { set.region.Free() }

func (set *lineSet) add(c *comparer, log legacyLog) error {
	t, err := c.open(log.file)
	if err != nil {
		return err
	}
	defer t.close()
	var hash maphash.Hash
	hash.SetSeed(set.seed)
	flags, starts := uint64(untaken|leading), true
	for read := int64(0); read < log.size; {
		piece, err := c.buffer.ReadSlice('\n')
		if errors.Is(err, io.EOF) {
			return errChanged(&log.file)
		} else if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return t.explain(err)
		}
		if starts && flags&leading != 0 && set.isStamped(word.String(piece)) {
			flags = untaken
		}
		_, _ = hash.Write(piece) // it never fails
		read, starts = read+int64(len(piece)), err == nil
		if starts {
			set.hashes = append(set.hashes, hash.Sum64()&^hashFlags|flags)
			hash.Reset()
		}
	}
	return nil
}

func (set *lineSet) isStamped(line string) bool { return set.finder.Sight(line).Time != linetime.None }

// take removes a line of the index from the set, and reports whether it was there.
// Logs share many lines of their stack traces, so those go with their stamped line.
func (set *lineSet) take(l *line) bool {
	if len(set.hashes) == 0 {
		return false
	}
	hash := maphash.Bytes(set.seed, l.text) &^ hashFlags
	if set.isStamped(l.String()) {
		found := set.takeHash(hash)
		set.foreign[l.name] = !found
		return found
	}
	return !set.foreign[l.name] && set.takeHash(hash) || set.takeHash(hash|leading)
}

func (set *lineSet) takeHash(hash uint64) bool {
	at, found := slices.BinarySearch(set.hashes, hash|untaken)
	if found {
		set.hashes[at] = hash
	}
	return found
}
