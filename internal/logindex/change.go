package logindex

import (
	"bufio"
	"errors"
	"io/fs"
	"slices"

	"mrx/internal/base/memory"
)

// change is the making of an index's next version, under its lock.
type change struct {
	dir      Directory
	unlock   func()
	mode     fs.FileMode // of new files
	manifest manifest    // the next one
	// keep lists the files that must outlast the change.
	keep []string
	// unpublished says that no version has been published.
	unpublished bool
	builder     builder
	// room is the memory with which blocks are packed anew.
	room int
}

// roomWithin leaves what a process takes to read blocks and list their words, and room for garbage.
func roomWithin(limit memory.Size) int { return int(max(0, limit-26*memory.MiB) / 2) }

func beginChange(dir Directory, create bool, limit memory.Size) (_ *change, err error) {
	c := &change{dir: dir, room: roomWithin(limit)}
	c.builder.change = c
	if c.unlock, err = dir.Lock(create); err != nil {
		return nil, err
	}
	err = c.read()
	empty := create && errors.Is(err, errEmpty)
	if c.unpublished = c.manifest.origins == 0; err == nil && c.unpublished && !create {
		err = errUnpublished(dir)
	}
	if err != nil && !empty {
		c.unlock()
		return nil, err
	}
	if err = c.sweep(); err == nil && empty {
		// The directory is marked first, so that what a kill leaves is known for ours.
		c.manifest.next = 1
		err = c.writeManifest()
	}
	if err == nil {
		err = c.checkSegments()
	}
	if err != nil {
		c.end()
		return nil, err
	}
	c.keepSpare()
	return c, nil
}

// read starts from the published version.
func (c *change) read() error {
	m, mode, err := readManifest(c.dir)
	if err == nil {
		c.manifest, c.keep = m, m.files()
	}
	c.mode |= mode | 0o600
	if m.version == 1 && m.origins != 0 {
		c.manifest.legacy.until = c.lastWritten()
	}
	return err
}

// revert gives up what is not published, and frees its space.
func (c *change) revert() error {
	c.builder.discard()
	if err := c.read(); err != nil {
		return err
	}
	return c.sweep()
}

// checkSegments keeps a writer from vouching for an index that is plainly damaged.
func (c *change) checkSegments() error {
	for _, ref := range c.manifest.segments {
		s, err := openSegment(c.dir, ref)
		if err != nil {
			return err
		}
		s.close()
	}
	return nil
}

func (c *change) number() uint64 {
	c.manifest.next++
	return c.manifest.next - 1
}

func (c *change) create(name string) (*newFile, error) {
	f, err := c.dir.Create(name, c.mode)
	if err != nil {
		return nil, err
	}
	return &newFile{file: f, buffer: bufio.NewWriterSize(f, 64<<10)}, nil
}

// sweep removes the files of older versions and of changes that did not end.
func (c *change) sweep() error {
	names, err := c.dir.List()
	names = slices.DeleteFunc(names, func(name string) bool {
		return name != newManifestName && !isNumbered(name) || slices.Contains(c.keep, name)
	})
	if err != nil || len(names) == 0 {
		return err
	}
	// A manifest that needs them must not come back after a power cut.
	err = c.dir.Sync()
	for i := 0; i < len(names) && err == nil; i++ {
		err = c.dir.Remove(names[i])
	}
	return err
}

func (c *change) writeManifest() error {
	f, err := c.create(newManifestName)
	if err != nil {
		return err
	}
	_ = f.write(c.manifest.encode()) // finish reports it
	if err := f.finish(); err != nil {
		return err
	}
	return c.publish(newManifestName)
}

// publish makes the file that holds the next manifest the current one.
func (c *change) publish(name string) (err error) {
	if err := c.dir.Sync(); err != nil {
		return err
	}
	if err = c.dir.Rename(name, manifestName); err != nil && !c.isRenamed(name) {
		return err
	}
	c.keep, c.unpublished = append(c.manifest.files(), c.keep...), c.manifest.origins == 0
	if err == nil {
		err = c.dir.Sync()
	}
	if err == nil {
		c.keep = c.manifest.files()
	}
	return err
}

// isRenamed reports whether a rename that failed may still have happened, as it can over a network.
func (c *change) isRenamed(name string) bool {
	names, err := c.dir.List()
	return err != nil || !slices.Contains(names, name)
}

// end removes what is not published, and gives up the lock. What it fails to
// remove does no harm, and is left to the next change.
func (c *change) end() {
	if c.unlock == nil {
		return
	}
	c.builder.discard()
	if c.sweep() == nil && c.unpublished && c.dir.Sync() == nil {
		_ = c.dir.Remove(spareName)
		_ = c.dir.Remove(manifestName)
	}
	c.unlock()
	c.unlock = nil
}
