package reducestage

import (
	"encoding/binary"
	"strings"

	"mrx/internal/base/word"
	"mrx/internal/job"
	"mrx/internal/plan"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
	"mrx/internal/value/gnusort"
	"mrx/internal/value/rowcode"
	"mrx/internal/value/sortkey"
	"mrx/merge"
	"mrx/reducestage/emit"
	"mrx/spill"
)

// selector writes the records of a Sort stage, or those of them that it keeps.
type selector struct {
	stage      *plan.Stage
	emitter    *emit.Emitter
	columns    []*column.Vector
	valueOrder []int // see plan.Stage.ValueOrder
	values     []string
	arena      column.Arena // for inverted lines
	// order prints the lines that are held as mere keys, into printed.
	order    *gnusort.Order
	printed  []gnusort.LineRoom
	integers gnusort.Integers // prints those that are held as words

	group  []byte      // the key of the latest group
	taken  int64       // of its records; 0 before the first group
	starts []bool      // for each kept record, whether it starts a group
	first  decimal.Num // the latest group's value for plan.Stage.FromFirst
}

func newSelector(stage *plan.Stage, emitter *emit.Emitter) *selector {
	s := &selector{stage: stage, emitter: emitter, columns: stage.Sides[0].ValueVectors(), valueOrder: stage.ValueOrder()}
	if stage.Lines != nil {
		s.order, _ = gnusort.Compile(stage.Lines.Options) // checked when the job was parsed
		s.printed = make([]gnusort.LineRoom, merge.BatchRecords)
		s.integers, _ = s.order.Integers()
	}
	return s
}

func (s *selector) add(records []merge.Record) error {
	if s.stage.Grouped() || s.stage.Unique {
		records = s.keep(records)
	}
	if s.stage.Raw == plan.RawInverted {
		return s.writeInverted(records)
	}
	s.values = column.Resize(s.values, len(records))
	values := s.values[:len(records)]
	switch s.stage.Raw {
	case plan.RawWhole:
		for i := range records {
			values[i] = records[i].Data
		}
	case plan.NotRaw:
		for i := range records {
			values[i] = records[i].Value()
		}
	default:
		s.findTexts(values, records)
	}
	if s.stage.Raw != plan.NotRaw {
		return s.emitter.Records(values)
	}
	for _, at := range s.valueOrder {
		rowcode.Decode(values, s.columns[at])
	}
	if s.stage.FromFirst != plan.None {
		values := s.columns[s.stage.FromFirst].Num
		for i, starts := range s.starts {
			if starts {
				s.first = values[i]
			}
			values[i] = s.first
		}
	}
	return s.emitter.Rows(s.columns, 0, len(values))
}

// findTexts gives the texts of records whose keys are more than their own text.
func (s *selector) findTexts(texts []string, records []merge.Record) {
	for i := 0; i < len(records); i++ {
		from := i
		for ; s.order != nil && i < len(records) && len(records[i].Data) == int(records[i].KeyLen); i++ {
			texts[i] = records[i].Data
		}
		if i > from {
			s.order.PrintPlain(texts[from:i], s.printed[from:i])
		}
		if i == len(records) {
			break
		}
		switch r := &records[i]; s.stage.Raw {
		case plan.RawTail:
			end := len(r.Data) - spill.TailSize
			texts[i] = r.Data[binary.LittleEndian.Uint32(word.Bytes(r.Data[end:])):end]
		case plan.RawInverted:
			key := r.Key()[binary.LittleEndian.Uint32(word.Bytes(r.Value())):]
			texts[i] = s.arena.Keep(append(sortkey.AppendFromInverted(s.arena.Tail(len(key)), key), r.Data[len(r.Data)-1]))
		default:
			texts[i] = r.Value()
		}
	}
}

// writeInverted writes the lines that plan.RawInverted holds in their keys, a modest amount at a time.
func (s *selector) writeInverted(records []merge.Record) error {
	const textAtOnce = 128 << 10
	for len(records) > 0 {
		n := 0
		for size := 0; n < len(records) && size < textAtOnce; n++ {
			size += len(records[n].Data)
		}
		s.values = column.Resize(s.values, n)
		s.findTexts(s.values, records[:n])
		err := s.emitter.Records(s.values)
		s.arena.Reset()
		if err != nil {
			return err
		}
		records = records[n:]
	}
	return nil
}

// keep drops, in place, the records past each group's first few.
func (s *selector) keep(records []merge.Record) []merge.Record {
	kept, most := records[:0], s.stage.PerKey
	s.starts = s.starts[:0]
	for _, r := range records {
		if s.stage.Unique {
			if !r.Repeats {
				kept = append(kept, r)
			}
			continue
		}
		if key := r.Key(); s.taken == 0 || !r.Repeats && !strings.HasPrefix(key, word.String(s.group)) {
			s.group, s.taken = append(s.group[:0], key[:s.stage.GroupLen(key)]...), 0
		}
		s.taken++
		if s.taken <= most || most == job.NoLimit {
			kept, s.starts = append(kept, r), append(s.starts, s.taken == 1)
		}
	}
	return kept
}

func (s *selector) finish() error { return nil }
func (s *selector) release()      {}
