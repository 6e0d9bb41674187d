package publish

// A Front is the finished beginning of a result that was not published: whole parts, or the
// first bytes of one file. It is a plain value, by which a later job can go on from there.
type Front struct {
	Shelf Shelf
	Files []KeptFile
	Runs  int // of an Array, in one file
}

// keeper is a sink whose finished files can outlast it.
type keeper interface {
	// place is the target, as it would be named from any directory.
	place() string
	// resume takes kept files as its first. It reports false, and changes nothing, unless they are intact.
	resume(Shelf, []KeptFile) (bool, error)
	// keep adds to front what has been finished since it was last called, which with
	// parts is all of them up to the given one. Only once wait has returned is that so.
	keep(front *Front, parts int) (wait func() error, _ error)
	// reclaim comes before publish.
	reclaim([]KeptFile) error
}

// Keep has the result's front kept from now on, if it can be, for the checkpoint at the absolute
// path home. It reports whether the result goes on from old; if not, that is removed.
func (f *Framed) Keep(home string, old Front) (resumed bool, err error) {
	d := f.destination
	sink, keeps := d.sink.(keeper)
	if _, isStored := d.sink.(*stored); !keeps || !f.Packed || d.folders || isStored && f.Parts == 0 {
		old.Drop()
		return false, nil
	}
	shelf := Shelf{Home: home, Place: sink.place()}
	if len(old.Files) > 0 && old.Shelf.Home == shelf.Home && old.Shelf.Place == shelf.Place {
		err = d.afterFlush(false, func() (err error) {
			resumed, err = sink.resume(old.Shelf, old.Files)
			return err
		})
	}
	if !resumed {
		old.Drop()
		old = Front{Shelf: shelf}
		old.Drop() // a job may have been killed before it could tell of its shelf
	}
	d.keeper, d.front = sink, old
	if r, single := sink.(*replacement); single {
		r.file.summed = true
	} else if p, onDisk := sink.(*partSet); onDisk {
		p.summed = true
	}
	switch {
	case err != nil || !resumed:
		return false, err
	case f.Parts > 0:
		d.next, f.begun, f.taken = len(old.Files), len(old.Files), true
		return true, nil
	}
	f.begun, f.runs = 1, old.Runs
	return true, f.open(0)
}

// Keeps reports whether Mark may be called.
func (f *Framed) Keeps() bool { return f.destination.keeper != nil }

// Mark makes the front end here: after all the runs so far, and with parts, before the given one.
// Any goroutine may call wait, which returns the front once it is safe, or one without files if it cannot be kept.
// It must have returned before the next Mark, and before Commit.
func (f *Framed) Mark(part int) (wait func() (Front, error), err error) {
	d := f.destination
	var synced func() error
	keep := func() (err error) {
		synced, err = d.keeper.keep(&d.front, part)
		return err
	}
	if f.Parts == 0 {
		d.front.Runs, err = f.runs, keep()
	} else if err = f.endBefore(part); err == nil {
		err = d.afterFlush(true, keep)
	}
	return func() (Front, error) {
		err := synced()
		return d.front, d.blame(err)
	}, err
}

// endBefore completes the parts before part i, which is not yet begun.
func (f *Framed) endBefore(i int) error {
	err := f.advance(i - 1)
	if err == nil {
		err = f.end()
	}
	f.taken = true
	return err
}

// reclaim leaves nothing kept, since a later job would write to what is about to be published.
func (d *Destination) reclaim() error {
	if d.keeper == nil {
		return nil
	}
	if err := d.keeper.reclaim(d.front.Files); err != nil {
		return err
	}
	return d.front.Shelf.remove(nil)
}

// Drop removes the front's files, as far as it can.
func (f Front) Drop() { _ = f.Shelf.remove(f.Files) }

func done() error { return nil }
