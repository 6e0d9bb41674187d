// Package logindex keeps log lines in blocks of templates and columns, with lists that lead
// from words to blocks. A Packer runs in each map task, an Update takes what
// the packers wrote, and an Index answers searches. Files never change once
// written; renaming a new manifest into place is what makes a new version.
// docs/index-format.md draws the files.
package logindex

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"mrx/internal/logindex/words"
	"mrx/internal/storage"
)

// Version is that of the format which is written, and the newest that is read.
const Version = 2

const (
	manifestName    = storage.IndexMarker
	newManifestName = manifestName + ".new"
	spareName       = manifestName + ".spare"
	magic           = "mrx index "
	maxManifest     = 64 << 20

	segmentSuffix = ".lines"
	originsSuffix = ".sources"
	spoolSuffix   = ".words"
)

func fileName(number uint64, suffix string) string { return fmt.Sprintf("%08d%s", number, suffix) }

// Owns reports whether an index may make or remove a file of this name in its directory.
func Owns(name string) bool {
	return name == manifestName || name == newManifestName || name == spareName || isNumbered(name)
}

// isNumbered reports whether name is one that fileName gives.
func isNumbered(name string) bool {
	digits, _, _ := strings.Cut(name, ".")
	number, err := strconv.ParseUint(digits, 10, 64)
	return err == nil && slices.ContainsFunc([]string{segmentSuffix, originsSuffix, spoolSuffix},
		func(suffix string) bool { return name == fileName(number, suffix) })
}

// manifest is one version of an index.
type manifest struct {
	// version and size are those of the manifest as it was read.
	version uint64
	size    int64
	// next is the first number that no file or tail has had.
	next uint64
	// origins is the number of the file of sources, or 0 until the first update ends.
	origins        uint64
	originsExtent  extent
	originsVersion uint64
	segments       []segmentRef
	// goneTails lists, in order, the tails that longer lines have replaced, and
	// those that were dropped and have not been replaced.
	goneTails []uint64
	legacy    legacyLines
}

// segmentRef is what the manifest says of a segment.
type segmentRef struct {
	number                uint64
	footer                extent // which ends the file
	blocks, wordPageCount int
	span
	version uint64
	// keyBits is how many bits of a word's key its lists keep. It is 0 if there are none, or they are of version 1.
	keyBits int
	// records says that some line continues a record.
	records bool
	// dropped is the lines that a full disk has left in it.
	dropped lineRanges
}

func (r *segmentRef) fileSize() int64 { return r.footer.offset + r.footer.size }

func (m *manifest) isTailGone(tail uint64) bool {
	_, found := slices.BinarySearch(m.goneTails, tail)
	return found
}

// noteTailGone notes that a tail was replaced, or that its block has gone. After both it is forgotten.
func (m *manifest) noteTailGone(tail uint64) {
	if at, found := slices.BinarySearch(m.goneTails, tail); found {
		m.goneTails = slices.Delete(m.goneTails, at, at+1)
	} else if tail != 0 {
		m.goneTails = slices.Insert(m.goneTails, at, tail)
	}
}

func (m *manifest) files() []string {
	names := []string{fileName(m.origins, originsSuffix)}
	for _, s := range m.segments {
		names = append(names, fileName(s.number, segmentSuffix))
	}
	return names
}

func (m *manifest) encode() []byte {
	e := codec{data: fmt.Appendf(nil, "%s%d\n", magic, Version)}
	e.manifest(m, Version)
	return binary.LittleEndian.AppendUint32(e.data, checksum(e.data))
}

func (c *codec) manifest(m *manifest, version uint64) {
	c.uint(&m.next)
	c.uint(&m.origins)
	c.extent(&m.originsExtent)
	if version > 1 {
		upTo(c, &m.originsVersion, Version)
	}
	list(c, &m.segments, func(s *segmentRef) { c.segment(s, version) })
	list(c, &m.goneTails, c.uint)
	if version > 1 {
		c.time(&m.legacy.until)
		c.bool(&m.legacy.surveyed)
		list(c, &m.legacy.turned, c.date)
	}
}

func (c *codec) segment(s *segmentRef, version uint64) {
	c.uint(&s.number)
	c.extent(&s.footer)
	upTo(c, &s.blocks, words.MaxBlocks)
	upTo(c, &s.wordPageCount, 1<<30)
	c.span(&s.span)
	c.require(s.blocks > 0 && s.footer.size == int64(s.wordPageCount+s.tablePages())*pageRefSize)
	if version == 1 {
		s.version = 1
		return
	}
	upTo(c, &s.version, Version)
	upTo(c, &s.keyBits, 32)
	c.bool(&s.records)
	var last uint32
	list(c, (*[]uint32)(&s.dropped), func(at *uint32) {
		step := *at - last
		upTo(c, &step, uint32(s.blocks)<<16-last)
		last += step
		if c.reading {
			*at = last
		}
	})
	c.require(len(s.dropped)%2 == 0)
}

func decodeManifest(data []byte, path string) (manifest, error) {
	line, _, _ := bytes.Cut(data, []byte{'\n'})
	digits, marked := bytes.CutPrefix(line, []byte(magic))
	version, _ := strconv.ParseUint(string(digits), 10, 16)
	end := len(data) - 4
	intact := end > len(line) && checksum(data[:end]) == binary.LittleEndian.Uint32(data[end:])
	switch {
	case marked && version > Version && intact:
		return manifest{}, fmt.Errorf("%s has index format version %d, and this mrx reads up to version %d; use a newer mrx", path, version, Version)
	case marked && version > Version:
		return manifest{}, &DamageError{path, fmt.Errorf("it claims the newer format version %d, but its checksum is wrong", version)}
	case !marked || version == 0 || !intact:
		return manifest{}, &DamageError{path, errors.New("its checksum is wrong")}
	}
	d, m := decoderOf(data[len(line)+1:end]), manifest{version: version, originsVersion: 1, size: int64(len(data))}
	d.manifest(&m, version)
	if err := d.end(); err != nil {
		return manifest{}, &DamageError{path, err}
	}
	return m, nil
}

// errEmpty is a directory that holds nothing, or only the start of a first manifest.
var errEmpty = errors.New("it is empty")

func readManifest(dir Directory) (manifest, fs.FileMode, error) {
	f, err := dir.Open(manifestName)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return manifest{}, 0, explainNoManifest(dir)
	} else if err != nil {
		return manifest{}, 0, err
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	if err != nil {
		return manifest{}, 0, err
	}
	data := make([]byte, min(info.Size(), maxManifest))
	if _, err := f.ReadAt(data, 0); err != nil && len(data) > 0 {
		return manifest{}, 0, err
	}
	m, err := decodeManifest(data, dir.Path(manifestName))
	return m, info.Mode().Perm(), err
}

func explainNoManifest(dir Directory) error {
	names, err := dir.List()
	names = slices.DeleteFunc(names, func(name string) bool { return name == newManifestName || name == spareName })
	switch {
	case err != nil:
	case slices.ContainsFunc(names, isNumbered):
		return &DamageError{dir.Path(manifestName), errMissing}
	case len(names) == 0:
		err = errEmpty
	default:
		err = fmt.Errorf("it is not empty, but holds other files such as %q; name an index, or a new directory for one", slices.Min(names))
	}
	return fmt.Errorf("%s is not an index: %w", dir.Path(""), err)
}
