package mapstage

import (
	"mrx/internal/base/memory"
	"mrx/internal/lang/agg"
	"mrx/internal/lang/expr"
	"mrx/internal/value/column"
	"mrx/spill"
)

const (
	// largestCollection is reused while it is warm, and still has many values for each of many groups.
	largestCollection = 24 * memory.MiB
	// largestTally stays in the cache: beyond it, to count a value is no quicker than to send it.
	largestTally = 2 * memory.MiB
)

// stream sends on the values of a reducer that cannot combine, under its section of their groups' keys.
type stream struct {
	*combiner
	args     *[]*column.Vector
	streamer agg.Streamer
	section  string
	// These are nil for a reducer that needs its values in input order:
	collector *agg.Collector
	packer    *agg.Packer

	ids []uint32
	// Records on their way to the buffer:
	groupKeys, sections, keys, values []string
	arena                             column.Arena
	joiner                            column.Concatenator
}

// add takes the values of rows, whose groups are nil if they are not in the
// table. covered says that every row had one.
func (s *stream) add(rows *expr.Rows, groups []uint32) (covered bool, err error) {
	keys, values, from := s.streamer.Map(*s.args)
	covered = len(from) == rows.Len
	switch {
	case s.collector == nil:
		return covered, s.addEach(rows, from, keys, values)
	case groups == nil:
		return covered, s.addSingles(rows, from, values)
	case !covered:
		s.ids = column.Gather(s.ids, groups, from)
		groups = s.ids
	}
	for err == nil && len(values) > 0 {
		taken := s.collector.Add(groups, values)
		switch {
		case taken == len(values):
		case len(s.collector.Groups()) > 0:
			err = s.flush()
		default:
			taken, err = 1, s.addSingles(rows.Slice(int(from[0]), int(from[0])+1), []int32{0}, values[:1])
		}
		groups, values, from = groups[taken:], values[taken:], from[taken:]
	}
	return covered, err
}

func (s *stream) addSingles(rows *expr.Rows, from []int32, values []string) error {
	keys, heads, tails := s.packer.Singles(values)
	return s.addEach(rows, from, keys, heads, tails)
}

// addEach makes a record for each of some rows. keys, or a piece of the value, may be nil.
func (s *stream) addEach(rows *expr.Rows, from []int32, keys []string, value ...[]string) error {
	if len(from) == 0 {
		return nil
	}
	groupKeys := s.combiner.keys.joined(rows)
	if len(from) < rows.Len {
		s.groupKeys = column.Gather(s.groupKeys, groupKeys, from)
		groupKeys = s.groupKeys
	}
	return s.store(groupKeys, keys, value...)
}

func (s *stream) store(groupKeys, keys []string, value ...[]string) error {
	s.sections = repeat(s.sections, s.section, len(groupKeys))
	s.pieces = append(s.pieces[:0], groupKeys, s.sections)
	if keys != nil {
		s.pieces = append(s.pieces, keys)
	}
	inKey := len(s.pieces)
	for _, piece := range value {
		if piece != nil {
			s.pieces = append(s.pieces, piece)
		}
	}
	return s.buffer.add(len(groupKeys), s.pieces, inKey)
}

// flush moves the collected values to the buffer.
func (s *stream) flush() error {
	defer s.collector.Reset()
	return s.table.visit(s.collector.Groups(), func(groups []uint32, key [][]string) (err error) {
		var groupKey string
		begin := func() {
			s.groupKeys, s.keys, s.values = s.groupKeys[:0], s.keys[:0], s.values[:0]
			s.arena.Reset()
		}
		emit := func(key, value string) {
			if err != nil {
				return
			}
			// What is long goes at once, and so needs no copy.
			last := len(s.keys) == column.BatchRows || s.arena.Size()+len(key)+len(value) > spill.RecordBlock || len(value) > 1<<10
			if !last {
				key, value = s.arena.Copy(key), s.arena.Copy(value)
			}
			s.groupKeys, s.keys, s.values = append(s.groupKeys, groupKey), append(s.keys, key), append(s.values, value)
			if last {
				err = s.store(s.groupKeys, s.keys, s.values)
				begin()
			}
		}
		begin()
		for i, joined := range s.joiner.Join(key, len(groups)) {
			groupKey = joined
			s.packer.Group(s.collector, groups[i], emit)
		}
		if err != nil {
			return err
		}
		return s.store(s.groupKeys, s.keys, s.values)
	})
}
