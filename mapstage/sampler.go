package mapstage

import (
	"encoding/binary"
	"math"
	"strings"

	"mrx/internal/base/word"
	"mrx/internal/lang/expr"
)

// thresholdMemory is about what a key's threshold takes, besides the key.
const thresholdMemory = 80

// sampler gives each row a random priority, by which the stage sorts it and keeps
// the first few of each key. It drops the rows that cannot be among those.
type sampler struct {
	*keyer
	groups     *groupKeys
	thresholds map[string]*threshold
	room       int // for more thresholds

	kept       []int32
	priorities []byte
	rows       expr.Rows
}

// threshold is a priority that enough rows of a key have beaten. It halves
// whenever enough more have come in below half of it, so it needs no heap.
type threshold struct {
	most      uint64
	belowHalf int64
}

func (t *threshold) admits(priority uint64, wanted int64) bool {
	if priority > t.most/2 {
		return priority <= t.most
	}
	t.belowHalf++
	if t.belowHalf == wanted {
		t.most, t.belowHalf = t.most/2, 0
	}
	return true
}

func newSampler(m *mapper) (*sampler, error) {
	k, err := newKeyer(m)
	return &sampler{keyer: k, groups: newGroupKeys(m.side, m.side.Key), thresholds: map[string]*threshold{}, room: int(m.Share.Longest)}, err
}

func (s *sampler) add(rows *expr.Rows) error {
	sampling, file := s.Stage.Sampling, 0
	if s.textBatch != nil {
		file = s.textBatch.FileIndex
	}
	salt := mix(mix(sampling.Seed) + uint64(file))
	s.kept, s.priorities = s.kept[:0], s.priorities[:0]
	keys := s.groups.joined(rows)
	var t *threshold
	for row, place := range rows.Columns[sampling.Place].Num {
		if row == 0 || keys[row] != keys[row-1] {
			t = s.thresholdOf(keys[row])
		}
		n, _, _ := place.Small()
		if priority := mix(mix(uint64(n)) ^ salt); t == nil || t.admits(priority, s.Stage.PerKey) {
			s.kept, s.priorities = append(s.kept, int32(row)), binary.BigEndian.AppendUint64(s.priorities, priority)
		}
	}
	if len(s.kept) == 0 {
		return nil
	}
	order := gatherRows(&s.rows, rows, s.kept, nil).Columns[s.side.Order[0]].Text
	for row := range order {
		order[row] = word.String(s.priorities[8*row:][:8])
	}
	return s.keyer.add(&s.rows)
}

// thresholdOf returns nil for a key that there is no room for, whose rows are all sorted.
func (s *sampler) thresholdOf(key string) *threshold {
	t := s.thresholds[key]
	if size := len(key) + thresholdMemory; t == nil && size <= s.room {
		t = &threshold{most: math.MaxUint64}
		s.thresholds[strings.Clone(key)], s.room = t, s.room-size
	}
	return t
}

// mix is one step of the generator SplitMix64. Users' samples depend on it, so it must not change.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
