package publish

// Adopt makes a file in a store part i, by moving it. The file must hold the
// whole part, preamble included, and no later part may have been asked for.
// If it reports false, the part is still to be written.
func (f *Framed) Adopt(i int, url string) (moved bool, err error) {
	d := f.destination
	store, isStored := d.sink.(*stored)
	if !isStored || f.Parts == 0 || !f.Packed || f.Array || i < f.begun {
		return false, nil
	}
	if err := f.advance(i - 1); err != nil {
		return false, err
	}
	err = d.afterFlush(false, func() error {
		moved = store.output.Adopt(store.target.PartName(i), url)
		return nil
	})
	if moved {
		f.begun, d.next = i+1, i+1
	}
	return moved, err
}
