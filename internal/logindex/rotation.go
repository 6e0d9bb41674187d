package logindex

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"mrx/internal/storage"
)

const longLog = 4 << 10

// isLong and isDated each make it unlikely that another log starts with all of
// this one. Neither rules it out: a job prints the same each time that it runs,
// and two servers start in the same second.
func (o *origin) isLong() bool  { return o.all.size >= longLog }
func (o *origin) isDated() bool { return o.time.Known() }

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
	if o.inside > 0 {
		if now, err := lookAt(o.file().OnDisk()); errors.Is(err, fs.ErrNotExist) || err == nil && now.ID != o.id {
			return left
		}
		return kept
	}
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
	var files []storage.File
	err := storage.Lister{}.Survey([]string{file.Name}, func(found storage.File) error {
		files = append(files, found)
		return nil
	})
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
	rotated := strings.HasPrefix(name, stem(oldName)) || was == truncated || packed && !o.packed
	switch {
	case was == kept && areTwinNames(o.path, t.pathOf(file)):
		return true
	case was == kept, o.missed != 0 && !o.isDated() && t.pathOf(file) == o.path:
		return false
	case o.isDated() && o.isLong(), (o.isDated() || o.isLong()) && t.pathOf(file) == o.path:
		return true
	case name == oldName && packed == o.packed, name == stem(oldName) && name != oldName:
		// Rotation leads away from these names, but moving and unpacking do not.
		return isMoved(file, o)
	case o.isDated() || o.isLong():
		return rotated
	}
	return rotated && (o.missed == 0 || !file.Remote() && cmp.Or(birthTime(file.Name), file.ID.Changed) <= o.missed)
}

// isMoved reports whether a file was made after its text was written, as by mv,
// cp -p or gunzip, and that text is no newer than the origin.
func isMoved(file *storage.File, o *origin) bool {
	if file.Remote() {
		return false
	}
	info, err := os.Stat(file.Name)
	return err == nil && info.ModTime().UnixNano() <= o.id.Changed && o.id.Changed < birthTime(file.Name)
}

// passDroppedTail keeps a tail that was dropped from coming back with its line end.
func (t *tracer) passDroppedTail(s *source) error {
	text, err := t.open(*s.file)
	if err != nil {
		return err
	}
	defer text.close()
	o := s.origin
	if err := text.readTo(o.all.size); err != nil {
		return err
	}
	next, _ := text.buffer.Peek(2) // the task that reads on reports a failure
	end := bytes.IndexByte(next, '\n')
	if end < 0 || end == 1 && next[0] != '\r' || text.read != o.all {
		return nil // it is another line now
	}
	if err := text.readTo(o.all.size + int64(end) + 1); err != nil {
		return err
	}
	o.head, o.whole, o.all, o.lines, o.tail = text.head, text.read, text.read, o.lines+1, 0
	s.next, s.more = o.whole.size, text.more
	return nil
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
	for _, suffix := range archiveSuffixes {
		name = strings.TrimSuffix(name, suffix)
	}
	if bare, numbered := strings.CutSuffix(strings.TrimRight(name, "0123456789"), "."); numbered {
		return bare
	}
	return name
}
