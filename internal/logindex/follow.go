package logindex

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"mrx/internal/storage"
)

// isDistinctive reports whether no other log would start with all of this one by chance.
func (o *origin) isDistinctive() bool { return o.all.size >= 4<<10 || o.time.Known() }

// place is what has become of the file in which an origin was last seen.
type place uint8

const (
	unseen place = iota
	// kept is a file that still holds the origin, or may.
	kept
	truncated
	left
)

func (t *tracer) placeOf(o *origin) place {
	if o.place == unseen {
		o.place = t.lookFor(o)
	}
	return o.place
}

func (t *tracer) lookFor(o *origin) place {
	now, err := lookAt(o.file())
	if errors.Is(err, fs.ErrNotExist) || err == nil && !o.isIn(now) {
		return left
	}
	if err == nil {
		if v, err := t.holds(now, o); !v.same && err == nil {
			return truncated
		}
	}
	return kept
}

// lookAt returns what now has the name of a file.
func lookAt(file storage.File) (storage.File, error) {
	if !file.Remote() {
		if info, err := os.Stat(file.Name); err != nil {
			return file, err
		} else if !info.Mode().IsRegular() {
			return file, fs.ErrNotExist
		}
	}
	files, err := storage.List([]string{file.Name}, "", nil)
	if err != nil || len(files) != 1 {
		return file, cmp.Or(err, fs.ErrNotExist)
	}
	return files[0], nil
}

// mayHaveBecome reports whether a file that starts with all of an origin is
// that log in a new place, not another log that says the same.
func (t *tracer) mayHaveBecome(o *origin, file *storage.File, packed bool) bool {
	was := t.placeOf(o)
	name, oldName := filepath.Base(file.Name), filepath.Base(o.path)
	switch {
	case was == kept, o.missed != 0 && !o.time.Known() && t.pathOf(file) == o.path:
		return false
	case o.isDistinctive():
		return true
	case o.missed != 0 && (file.Remote() || cmp.Or(birthTime(file.Name), file.ID.Changed) > o.missed):
		return false
	case name == oldName:
		return packed != o.packed
	case name == stem(oldName):
		return false // rotation leads away from this name
	}
	return strings.HasPrefix(name, stem(oldName)) || was == truncated || packed && !o.packed
}

// noteMissing keeps what is written later from passing for a log that has gone.
func (t *tracer) noteMissing() {
	for _, o := range t.origins {
		if o.taken || o.stream || o.missed != 0 || o.file().Remote() {
			continue
		}
		switch t.placeOf(o) {
		case truncated:
			o.missed, o.id = t.started.UnixNano(), storage.Identity{}
		case left:
			o.missed = t.started.UnixNano()
		default:
		}
	}
}

// stem is a file's name without the suffixes that rotation adds.
func stem(name string) string {
	for _, suffix := range [...]string{".gz", ".zst", ".bz2", ".xz"} {
		name = strings.TrimSuffix(name, suffix)
	}
	if bare, numbered := strings.CutSuffix(strings.TrimRight(name, "0123456789"), "."); numbered {
		return bare
	}
	return name
}
