package logindex

import (
	"math"
	"path/filepath"
	"slices"
	"strings"

	"mrx/internal/storage"
)

// archiveSuffixes are those that compressors add to a name.
var archiveSuffixes = [...]string{".gz", ".zst", ".bz2", ".xz", ".lz4"}

// unpackedName returns the name from which a compressor made this one, or "".
func unpackedName(name string) string {
	if suffix := filepath.Ext(name); slices.Contains(archiveSuffixes[:], suffix) {
		return strings.TrimSuffix(name, suffix)
	}
	return ""
}

// areTwinNames reports whether the names are those of a log and its archive.
func areTwinNames(a, b string) bool { return unpackedName(a) == b || unpackedName(b) == a }

// leaveOutTwins returns the sources without the archives that only hold a log
// which lies beside them, as after gzip -k. It is called before they are traced.
func (t *tracer) leaveOutTwins(sources []source, twins *Names) ([]source, error) {
	archives := map[string][]*source{}
	for i := range sources {
		if name := unpackedName(sources[i].file.Name); name != "" && !sources[i].file.Stream {
			archives[name] = append(archives[name], &sources[i])
		}
	}
	for i := 0; i < len(sources) && len(archives) > 0; i++ {
		log := &sources[i]
		if log.file == nil || log.file.Stream {
			continue
		}
		for _, archive := range archives[log.file.Name] {
			known := log.origin != nil && log.origin.twin == twinMark(archive.file)
			if !known && log.isUntouched() && archive.isUntouched() {
				continue // they were found to differ
			}
			if !known || !log.isUntouched() {
				if same, err := t.isArchiveOf(*archive.file, *log.file); err != nil {
					return nil, err
				} else if !same {
					continue
				}
			}
			if !known {
				twins.add(archive.file.Name)
			}
			log.twin, archive.file = twinMark(archive.file), nil
		}
	}
	return slices.DeleteFunc(sources, func(s source) bool { return s.file == nil }), nil
}

// twinMark changes whenever an archive does.
func twinMark(f *storage.File) uint32 {
	var e codec
	e.string(&f.Version)
	e.int(&f.ID.Changed)
	e.count(&f.Size)
	return checksum(e.data)
}

// isArchiveOf reports whether an archive holds a log, or a long front of it.
func (c *comparer) isArchiveOf(archive, log storage.File) (bool, error) {
	plain, err := c.open(log)
	if err != nil {
		return false, err
	}
	plain.close()
	packed, err := c.open(archive)
	if err != nil {
		return false, err
	}
	if packed.head == plain.head {
		err = packed.readTo(math.MaxInt64)
	}
	if packed.close(); err != nil || packed.head != plain.head {
		return false, err
	}
	if plain, err = c.open(log); err != nil {
		return false, err
	}
	defer plain.close()
	err = plain.readTo(packed.read.size)
	return plain.read == packed.read && (!plain.more || packed.read.size >= longLog), err
}
