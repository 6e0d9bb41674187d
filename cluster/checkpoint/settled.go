package checkpoint

import (
	"time"

	"mrx/split"
)

// A file is known by its change time, among other things. That shows a later write
// only once the file system's clock has moved on, and the write that set it is over.
// What is read before then is used, and not kept.
const (
	restTime = time.Second
	// coarseRestTime is for a file system that counts whole seconds, or two at a time.
	coarseRestTime = 3 * time.Second
	// A file's age misleads if its clock is another machine's, by up to mostSkew.
	// But whatever the clocks say, a tick after it was listed they have all moved on.
	mostSkew = 24 * time.Hour
	tick     = 20 * time.Millisecond
)

// settled reports whether any change to what is read of a file from now on will change its identity.
func (c *Checkpoint) settled(file split.File) bool {
	if file.Remote() {
		return file.Version != ""
	}
	now, changed := c.clock(), time.Unix(0, file.ID.Changed)
	age, listed := now.Sub(changed), now.Sub(c.opened)
	switch {
	case file.ID.Changed <= 0 || file.ID.Inode == 0:
		return false // its file system does not say
	case age > mostSkew:
		return true
	case changed.Nanosecond() == 0:
		return max(age, listed) > coarseRestTime
	case max(age, listed) <= restTime:
		return false
	}
	time.Sleep(tick - listed)
	return true
}
