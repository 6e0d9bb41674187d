package expr

import (
	"cmp"
	"math"
	"math/bits"
	"strings"
	"time"

	"github.com/itchyny/timefmt-go"

	"mrx/internal/base/word"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
	"mrx/internal/value/timestamp"
)

func buildStrftime(c *compiler, k call) *term {
	x, format := c.time(k.args[0], nil), k.quoted(1, "a time format")
	if !strings.Contains(format, "%") {
		reject(k.Args[1], `this format would give the same text for every time; write one such as "%%Y-%%m-%%d %%H:%%M:%%S"`)
	}
	t := c.derive(column.Text, &x)
	t.mark = decimal.Point
	zone, memo := cmp.Or(c.Calendar.Zone, time.UTC), timeMemo{unit: finestUnit(format), zone: c.Calendar.Zone}
	c.state.memos++
	t.run = func(s *selection) {
		out, tags, in, f := t.texts(), t.tags(), x.Num, t.frame
		var last decimal.Num
		var text string
		for i := 0; ; i++ {
			if i += memo.recall(out, tags, in, s.rows[i:]); i == len(s.rows) {
				return
			}
			row := s.rows[i]
			if in[row].Missing() {
				out[row], tags[row] = "", column.Absent
				continue
			}
			if in[row] != last {
				period := memo.period(in[row])
				found := memo.get(period)
				if found == "" && !timestamp.InRange(in[row]) {
					out[row], tags[row] = "", column.Absent
					f.fault(row, errFarTime)
					continue
				}
				if last, text = in[row], found; text == "" {
					text = f.keep(timefmt.AppendFormat(f.arena.Tail(64), timestamp.Time(last).In(zone), format))
					memo.put(period, text, f.state.room/f.state.memos)
				}
			}
			out[row], tags[row] = text, column.String
		}
	}
	return t
}

// finestUnit is the seconds of a day, an hour or a minute, if the format shows
// nothing finer than that of the clock's reading, and else 0.
func finestUnit(format string) int64 {
	unit := int64(day)
	for {
		_, rest, found := strings.Cut(format, "%")
		if !found {
			return unit
		}
		switch rest = strings.TrimLeft(rest, "-_^#0123456789"); {
		case rest == "":
			return 0
		case strings.IndexByte("MR", rest[0]) >= 0:
			unit = 60
		case strings.IndexByte("HkIlpP", rest[0]) >= 0:
			unit = min(unit, 60*60)
		case strings.IndexByte("YyCGgmBbhdejAawuUVWFD%tn", rest[0]) < 0:
			return 0
		}
		format = rest[1:]
	}
}

// timeMemo remembers the text of each day, hour or minute. Neighbouring periods
// have neighbouring slots, so those of decades of dates do not collide.
type timeMemo struct {
	unit   int64          // see finestUnit
	zone   *time.Location // nil for UTC
	slots  []timeSlot
	text   []byte // only ever appended to, as rows hold views of it
	misses int
}

type timeSlot struct {
	period uint32
	place  uint32 // where its text starts, above a byte for its length
}

const (
	mostTimeSlots = 1 << 15
	// These keep clear of the ends of timestamp.InRange, and the periods within 32 bits.
	year1600, memoSpan = -135140 * day, 60 << 31
	// A job that formats few times gets no memo.
	missesBeforeMemo = 256
)

// period numbers the unit in which t lies, or is 0 if t is not to be remembered.
func (m *timeMemo) period(t decimal.Num) uint32 {
	seconds, scale, small := t.Small()
	if !small || scale != 0 {
		seconds, small = t.Floor().Int64()
	}
	if m.unit == 0 || !small || uint64(seconds-year1600) >= memoSpan {
		return 0
	}
	if m.zone != nil {
		seconds += timestamp.Offset(t, m.zone)
	}
	return m.periodAt(seconds)
}

// periodAt is period for the seconds that a clock shows.
func (m *timeMemo) periodAt(seconds int64) uint32 {
	switch since := uint64(seconds - year1600 + day); m.unit {
	case day:
		return uint32(since / day)
	case 60 * 60:
		return uint32(since / (60 * 60))
	default:
		return uint32(since / 60)
	}
}

// recall formats the leading rows that are whole seconds in UTC and remembered, and returns how many.
//
//go:noinline
func (m *timeMemo) recall(out []string, tags []column.Tag, in []decimal.Num, rows []int32) int {
	if m.zone != nil || m.slots == nil {
		return 0
	}
	tags, in = tags[:len(out)], in[:len(out)]
	for i, row := range rows {
		seconds, scale, small := in[row].Small()
		if !small || scale != 0 || uint64(seconds-year1600) >= memoSpan {
			return i
		}
		text := m.get(m.periodAt(seconds))
		if text == "" {
			return i
		}
		out[row], tags[row] = text, column.String
	}
	return len(rows)
}

// get returns a period's text, or "".
func (m *timeMemo) get(period uint32) string {
	if at := int(period) & (len(m.slots) - 1); at < len(m.slots) && m.slots[at].period == period {
		place := m.slots[at].place
		return word.String(m.text[place>>8:][:uint8(place)])
	}
	return ""
}

// put remembers a period's text, in a small part of room.
func (m *timeMemo) put(period uint32, text string, room int) {
	m.misses++
	if period == 0 || m.misses < missesBeforeMemo || len(text) > math.MaxUint8 {
		return
	}
	if m.slots == nil {
		m.slots = make([]timeSlot, min(mostTimeSlots, 1<<bits.Len(uint(room/128))))
	}
	if len(m.text)+len(text) > 8*len(m.slots) {
		m.text = nil
		clear(m.slots)
	}
	m.slots[int(period)&(len(m.slots)-1)] = timeSlot{period, uint32(len(m.text)<<8 | len(text))}
	m.text = append(m.text, text...)
}
