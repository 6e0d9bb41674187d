package reducestage

import (
	"cmp"
	"iter"

	"mrx/internal/base/word"
	"mrx/internal/lang/agg"
	"mrx/spill"
)

// spool holds what one key has too much of for memory. It is written once, and
// then read any number of times.
type spool struct {
	store  *spill.Store
	writer *spill.Writer // nil once it is closed
	run    spill.Run
}

func newSpool(t *Task) *spool {
	return &spool{store: t.Store, writer: t.Store.NewWriter(spill.Options{BlockSize: spill.RecordBlock, Keep: t.Keep})}
}

func (s *spool) close() (err error) {
	if s.writer != nil {
		s.run, err = s.writer.Close()
		s.writer = nil
	}
	return err
}

func (s *spool) blocks(yield func([]byte, error) bool) {
	reader, err := s.store.Open(s.run.ID, spill.Range{})
	if err != nil {
		yield(nil, err)
		return
	}
	spill.Blocks(reader, s.run)(yield)
}

// text ranges over the spool's bytes, and then end.
func (s *spool) text(end string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		for block, err := range s.blocks {
			if !yield(word.String(block), err) || err != nil {
				return
			}
		}
		yield(end, nil)
	}
}

// drop frees the spool, if there is one.
func (s *spool) drop() {
	if s != nil && s.close() == nil {
		s.store.Release(s.run.ID)
	}
}

// packSpool is a spool of a reducer's values, with a record for each pack.
type packSpool struct {
	*spool
	err error
}

func (s *packSpool) Add(pack string) { s.writer.AppendPair(pack, 0) }

func (s *packSpool) Close() { s.err = cmp.Or(s.err, s.close()) }

func (s *packSpool) Packs(yield func(string, error) bool) {
	s.Close()
	if s.err != nil {
		yield("", s.err)
		return
	}
	for block, err := range s.blocks {
		if err != nil {
			yield("", err)
			return
		}
		for at := 0; at < len(block); {
			_, start, end := spill.Bounds(block, at)
			if !yield(word.String(block[start:end]), nil) {
				return
			}
			at = end
		}
	}
}

func (s *packSpool) Drop() { s.drop() }

// newStreams reduces with those of the stage's reducers that cannot combine.
func newStreams(t *Task) (*agg.Streams, error) {
	calls := make([]agg.Call, len(t.Stage.Reducers))
	for i, r := range t.Stage.Reducers {
		calls[i] = r.Call
	}
	return agg.NewStreams(calls, t.Share.Longest, func() agg.Spool { return &packSpool{spool: newSpool(t)} })
}
