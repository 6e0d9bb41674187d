package logindex

import (
	"bufio"
	"errors"
	"io/fs"
	"slices"
)

// change is the making of an index's next version, under its lock.
type change struct {
	dir      Directory
	unlock   func()
	mode     fs.FileMode // of new files
	manifest manifest    // the next one
	// keep lists the files that must outlast the change.
	keep []string
	// unborn says that no version has been published.
	unborn  bool
	builder builder
}

func beginChange(dir Directory, create bool) (_ *change, err error) {
	c := &change{dir: dir}
	c.builder.change = c
	if c.unlock, err = dir.Lock(create); err != nil {
		return nil, err
	}
	c.manifest, c.mode, err = readManifest(dir)
	empty := create && errors.Is(err, errEmpty)
	if c.unborn = c.manifest.origins == 0; err == nil && c.unborn && !create {
		err = errUnborn(dir)
	}
	if err != nil && !empty {
		c.unlock()
		return nil, err
	}
	c.keep = c.manifest.files()
	c.mode |= 0o600
	if err = c.sweep(); err == nil && empty {
		// The directory is marked first, so that what a kill leaves is known for ours.
		c.manifest.version, c.manifest.next = Version, 1
		err = c.writeManifest()
	}
	if err == nil {
		err = c.checkSegments()
	}
	if err != nil {
		c.end()
		return nil, err
	}
	return c, nil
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
	if err := c.dir.Sync(); err != nil {
		return err
	}
	if err = c.dir.Rename(newManifestName, manifestName); err != nil && !c.isRenamed() {
		return err
	}
	c.keep, c.unborn = append(c.manifest.files(), c.keep...), c.manifest.origins == 0
	if err == nil {
		err = c.dir.Sync()
	}
	if err == nil {
		c.keep = c.manifest.files()
	}
	return err
}

// isRenamed reports whether a rename that failed may still have happened, as it can over a network.
func (c *change) isRenamed() bool {
	names, err := c.dir.List()
	return err != nil || !slices.Contains(names, newManifestName)
}

// end removes what is not published, and gives up the lock. What it fails to
// remove does no harm, and is left to the next change.
func (c *change) end() {
	if c.unlock == nil {
		return
	}
	c.builder.discard()
	if c.sweep() == nil && c.unborn && c.dir.Sync() == nil {
		_ = c.dir.Remove(manifestName)
	}
	c.unlock()
	c.unlock = nil
}
