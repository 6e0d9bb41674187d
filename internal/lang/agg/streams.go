package agg

import (
	"mrx/internal/base/memory"
	"mrx/internal/value/column"
)

// Streams reduces one group at a time, for those of a stage's reducers that
// cannot combine. A group's records must come in the order of their sections.
type Streams struct {
	streamers []Streamer // by reducer; nil for one that combines
	// By section, one of these takes the records:
	ordered []orderedReducer
	packed  [][]packReducer

	work *workspace // nil if no reducer needs it
	done int        // the sections before this are reduced
}

// orderedReducer sees a group's records in the order of their keys.
type orderedReducer interface {
	// add takes the next; same says that its key equals the one before.
	add(key, value string, same bool)
	end()
}

// packReducer gets a group's values in packs. Of those that share a section, only the first takes them.
type packReducer interface {
	take(w *workspace, pack string)
	reduce(w *workspace) error
}

// NewStreams takes the stage's reducers, and the longest record of the task's share.
func NewStreams(calls []Call, longest memory.Size, newSpool func() Spool) (_ *Streams, err error) {
	s := &Streams{streamers: make([]Streamer, len(calls)), ordered: make([]orderedReducer, len(calls)+1), packed: make([][]packReducer, len(calls)+1)}
	for i, call := range calls {
		s.streamers[i] = call.NewStreamer()
		switch r := s.streamers[i].(type) {
		case orderedReducer:
			s.ordered[call.Section] = r
		case packReducer:
			s.packed[call.Section] = append(s.packed[call.Section], r)
			if s.work == nil {
				s.work, err = newWorkspace(int(longest), newSpool)
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return s, nil
}

// Add takes a record whose key starts with its section, which is not 0. same says
// that the key equals the one before.
func (s *Streams) Add(key, value string, same bool) error {
	section := int(key[0])
	if r := s.ordered[section]; r != nil {
		r.add(key[1:], value, same)
		return nil
	}
	err := s.reduceBefore(section)
	s.packed[section][0].take(s.work, value)
	return err
}

func (s *Streams) reduceBefore(section int) error {
	for ; s.done < section; s.done++ {
		for _, r := range s.packed[s.done] {
			if err := r.reduce(s.work); err != nil {
				return err
			}
		}
		if len(s.packed[s.done]) > 0 {
			s.work.bag.reset()
		}
	}
	return nil
}

// End finishes the group, even one without values.
func (s *Streams) End() error {
	for _, r := range s.ordered {
		if r != nil {
			r.end()
		}
	}
	err := s.reduceBefore(len(s.packed))
	s.done = 0
	return err
}

// Results returns a reducer's results for the groups ended since its last call, or nil
// if the reducer combines. It is called between groups, and they are valid until the next one.
func (s *Streams) Results(reducer int) *column.Vector {
	if r := s.streamers[reducer]; r != nil {
		return r.results()
	}
	return nil
}

// Heap is the number of bytes that a reducer holds for the current group and for Results.
func (s *Streams) Heap(reducer int) int {
	if r := s.streamers[reducer]; r != nil {
		return r.heap()
	}
	return 0
}

// Drain hands over the text that list or set has made of the current group so
// far, valid until the next call, and leaves it out of the group's result.
// For other reducers it is empty.
func (s *Streams) Drain(reducer int) string {
	if j, joins := s.streamers[reducer].(interface{ drain() string }); joins {
		return j.drain()
	}
	return ""
}

// Release frees the memory and the spools.
func (s *Streams) Release() {
	if s.work != nil {
		s.work.release()
	}
}
