package logindex

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"mrx/internal/logindex/linetime"
)

// Index is one version of an index. Its files are held open, so updates do not disturb it.
type Index struct {
	dir      Directory // nil in an Excerpt
	manifest manifest
	origins  checkedFile
	segments []*segment
}

func errUnpublished(dir Directory) error {
	return fmt.Errorf("%s is not an index yet: its first mrx index has not finished", dir.Path(""))
}

// Open opens the newest version of the index in dir.
func Open(dir Directory) (*Index, error) {
	var failure error
	for tried := ""; ; {
		m, _, err := readManifest(dir)
		switch {
		case err != nil:
			return nil, err
		case m.origins == 0:
			return nil, errUnpublished(dir)
		case string(m.encode()) == tried:
			return nil, failure
		}
		ix := &Index{dir: dir, manifest: m}
		if failure = ix.open(dir); failure == nil {
			return ix, nil
		}
		// An update may have removed a file since the manifest was read.
		if damage, ok := errors.AsType[*DamageError](failure); !ok || !errors.Is(damage.Problem, errMissing) {
			return nil, failure
		}
		tried = string(m.encode())
	}
}

func (ix *Index) open(dir Directory) (err error) {
	if ix.origins, err = openOrigins(dir, &ix.manifest); err != nil {
		return err
	}
	for _, ref := range ix.manifest.segments {
		s, err := openSegment(dir, ref)
		if err != nil {
			ix.Close()
			return err
		}
		ix.segments = append(ix.segments, s)
	}
	return nil
}

// Close closes the index's files.
func (ix *Index) Close() {
	ix.origins.close()
	for _, s := range ix.segments {
		s.close()
	}
}

// Info describes an index.
type Info struct {
	Sources        int
	Lines, Untimed int64
	// First and Last are the earliest and the latest time, if any line has one.
	First, Last linetime.Time
	// Bytes is the size of the lines, and Size that of the index.
	Bytes, Size int64
	Segments    int
}

// Span returns times between which all lines lie, without reading any. It reports false if no line has a time.
func (ix *Index) Span() (first, last linetime.Time, ok bool) {
	var all span
	for _, s := range ix.segments {
		all.add(s.span)
	}
	return all.first, all.last, all.timed()
}

// Source is a log that was indexed.
type Source struct {
	Path  string // where it was last seen
	Lines int64  // read from it, dropped ones included
}

// EachSource visits the logs that were indexed.
func (ix *Index) EachSource(visit func(Source)) error {
	return eachOrigin(&ix.origins, &ix.manifest, func(o *origin) { visit(Source{o.path, o.lineCount()}) })
}

// Info reads the index's tables, but not its lines.
func (ix *Index) Info() (Info, error) {
	info := Info{Size: ix.manifest.size + ix.origins.size, Segments: len(ix.segments)}
	err := eachOrigin(&ix.origins, &ix.manifest, func(*origin) { info.Sources++ })
	if err != nil {
		return Info{}, err
	}
	var all span
	var reader blockReader
	err = ix.eachSegment(func(p *pager) error {
		info.Size += p.size
		return p.eachEntry(func(block int, entry blockEntry) error {
			switch {
			case ix.isGone(p.segment, block, entry):
			case !p.dropped.divides(block):
				all.add(entry.span)
			default:
				if err := reader.readAll(p.segment, entry); err != nil {
					return err
				}
				for n, t := range reader.times {
					if !p.dropped.has(block, n) {
						all.add(spanAt(t, 1))
						all.bytes += int64(len(reader.line(n).text))
					}
				}
			}
			return nil
		})
	})
	info.Lines, info.Untimed, info.Bytes, info.First, info.Last = all.lines, all.untimed, all.bytes, all.first, all.last
	return info, err
}

func (ix *Index) eachSegment(visit func(*pager) error) error {
	var p pager
	for _, s := range ix.segments {
		if err := p.turnTo(s); err != nil {
			return err
		}
		if err := visit(&p); err != nil {
			return err
		}
	}
	return nil
}

// Verify checks every byte of the index, and decodes all but the long lines, for which memory may lack.
func (ix *Index) Verify(ctx context.Context) error {
	if err := eachOrigin(&ix.origins, &ix.manifest, func(*origin) {}); err != nil {
		return err
	}
	var reader blockReader
	piece := make([]byte, 128<<10)
	return ix.explain(ix.eachSegment(func(p *pager) error {
		var all span
		err := p.eachEntry(func(block int, entry blockEntry) error {
			all.add(entry.span)
			if ctx.Err() != nil || p.dropped.hasBlock(block) {
				return context.Cause(ctx)
			}
			if err := p.copy(entry.extent, piece, func([]byte) error { return nil }); err != nil || entry.isLong() {
				return err
			}
			return reader.readAll(p.segment, entry)
		})
		if err != nil {
			return err
		}
		if all != p.span {
			return p.damaged(errors.New("its blocks do not add up to what the manifest says"))
		}
		for page := 0; page < p.wordPageCount && err == nil; page++ {
			err = p.load(page)
		}
		return err
	}))
}

// explain tells damage from the blocks that a drop on a full disk has freed since the index was opened.
func (ix *Index) explain(err error) error {
	if _, ok := errors.AsType[*DamageError](err); !ok || ix.dir == nil {
		return err
	}
	if now, _, failed := readManifest(ix.dir); failed == nil && !bytes.Equal(now.encode(), ix.manifest.encode()) {
		return fmt.Errorf("%s has changed while it was read, as by --drop-before on a full disk; run again", ix.dir.Path(""))
	}
	return err
}
