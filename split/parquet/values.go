package parquet

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/parquet-go/parquet-go/format"

	"mrx/internal/base/word"
	"mrx/internal/job"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
	"mrx/internal/value/jsonscan"
	"mrx/internal/value/timestamp"
)

const (
	secondsPerDay = 24 * 60 * 60
	// julianEpoch is the Julian day of 1970-01-01, from which INT96 counts.
	julianEpoch = 2440588
)

// values decodes a leaf's PLAIN values, other than booleans.
type values struct {
	leaf *node
	// spelled says that numbers and times are wanted as text.
	spelled bool
	// inJSON says that the text goes into the JSON of a nested column.
	inJSON  bool
	zone    *time.Location // or nil
	missing []decimal.Num  // the numbers of --missing

	floats floats
	bytes  []string
	words  []byte
}

// numeric reports whether the values come out in Vector.Num.
func (d *values) numeric() bool { return !d.spelled && heldAs(d.leaf.typ) != column.Mixed }

// decode makes v the n values at the front of data, and returns the rest. Their
// text lies in data or in arena.
func (d *values) decode(v *column.Vector, data []byte, n int, arena *column.Arena) (rest []byte, err error) {
	v.Tags = v.Tags[:0]
	if d.leaf.physical == format.ByteArray || d.leaf.physical == format.FixedLenByteArray {
		if heldAs(d.leaf.typ) == column.Mixed {
			v.Text = column.Resize(v.Text, n)
			if rest, err = cutBytes(v.Text, data, d.leaf.width); err == nil {
				d.finishText(v, arena)
			}
			return rest, err
		}
	}
	if d.leaf.width == 0 || d.leaf.width > 8 && d.leaf.physical == format.FixedLenByteArray {
		d.bytes = column.Resize(d.bytes, n)
		rest, err = cutBytes(d.bytes, data, d.leaf.width)
	} else if size := n * d.leaf.width; size <= len(data) {
		data, rest = data[:size], data[size:]
	} else {
		err = errShortPage
	}
	if err != nil {
		return nil, err
	}
	if heldAs(d.leaf.typ) == column.Mixed {
		v.Text = column.Resize(v.Text, n)
		d.calendarText(v.Text, data, arena)
		return rest, nil
	}
	v.Num = column.Resize(v.Num, n)
	if err = d.numbers(v.Num, data); err == nil && d.spelled {
		d.spell(v, arena)
	}
	return rest, err
}

// cutBytes takes values of the given width, or if that is 0, each after its length.
func cutBytes(out []string, data []byte, width int) ([]byte, error) {
	text, at := word.String(data), 0
	for i := range out {
		length := width
		if width == 0 {
			if at+4 > len(data) {
				return nil, errShortPage
			}
			length, at = int(binary.LittleEndian.Uint32(data[at:])), at+4
		}
		if length > len(text)-at {
			return nil, errShortPage
		}
		out[i], at = text[at:at+length], at+length
	}
	return data[at:], nil
}

// finishText gives their text to values that are not stored as it.
func (d *values) finishText(v *column.Vector, arena *column.Arena) {
	switch d.leaf.typ.Kind {
	case job.KindUUID:
		for i, raw := range v.Text {
			v.Text[i] = arena.Copy(uuid.UUID(word.Bytes(raw)).String())
		}
	case job.KindJSON:
		v.Tags = column.Resize(v.Tags, len(v.Text))
		for i, text := range v.Text {
			if v.Tags[i] = column.String; jsonscan.Valid(text) {
				v.Text[i], v.Tags[i] = jsonscan.Decode(jsonscan.Compact(strings.TrimSpace(text), arena), arena)
			}
		}
	default:
	}
}

func (d *values) integer(data []byte, i int) int64 {
	if d.leaf.width == 4 {
		return int64(int32(binary.LittleEndian.Uint32(data[4*i:])))
	}
	return int64(binary.LittleEndian.Uint64(data[8*i:]))
}

// calendarText spells dates and times of day.
func (d *values) calendarText(out []string, data []byte, arena *column.Arena) {
	t := d.leaf.typ
	if t.Kind == job.KindDate && d.leaf.width == 4 && lookUpDates(out, data) {
		return
	}
	for i := range out {
		switch {
		case t.Kind == job.KindNull:
			out[i] = ""
		case i > 0 && d.integer(data, i) == d.integer(data, i-1):
			out[i] = out[i-1]
		case t.Kind == job.KindDate:
			out[i] = arena.Keep(appendDate(arena.Tail(16), d.integer(data, i)))
		default:
			// The day's end is a time of day too.
			since := time.Duration(d.integer(data, i)) * time.Duration(math.Pow10(9-t.Scale))
			if out[i] = "24:00:00"; since != 24*time.Hour {
				out[i] = arena.Keep(time.Time{}.Add(since).AppendFormat(arena.Tail(24), "15:04:05.999999999"))
			}
		}
	}
}

// numbers decodes data, or for a leaf of long byte arrays, d.bytes.
func (d *values) numbers(out []decimal.Num, data []byte) error {
	switch t, physical := d.leaf.typ, d.leaf.physical; {
	case t.Kind == job.KindFloat:
		d.floats.decode(out, data, t.Bits)
	case t.Unsigned:
		for i := range out {
			out[i] = unsigned(uint64(d.integer(data, i)) & (math.MaxUint64 >> (64 - 8*d.leaf.width)))
		}
	case physical == format.Int32:
		decimal.FromInt32s(out, data, t.Scale)
	case physical == format.Int64:
		decimal.FromInt64s(out, data, t.Scale)
	case physical == format.Int96:
		for i := range out {
			nanos, day := int64(binary.LittleEndian.Uint64(data[12*i:])), int32(binary.LittleEndian.Uint32(data[12*i+8:]))
			out[i] = decimal.Add(decimal.Int((int64(day)-julianEpoch)*secondsPerDay), decimal.New(nanos, 9))
		}
	case 0 < d.leaf.width && d.leaf.width <= 8:
		d.words = column.Resize(d.words, 8*len(out))
		widenBigEndian(d.words, data, d.leaf.width)
		decimal.FromInt64s(out, d.words, t.Scale)
	default:
		for i, raw := range d.bytes {
			if len(raw) > widestDecimal {
				return damaged("a decimal has %d bytes", len(raw))
			}
			out[i] = twosComplement(raw, t.Scale)
		}
	}
	d.adjust(out)
	return nil
}

// adjust applies --zone and --missing.
func (d *values) adjust(out []decimal.Num) {
	switch t := d.leaf.typ; {
	case t.Local && d.zone != nil:
		for i, reading := range out {
			out[i] = timestamp.FromReading(reading, d.zone)
		}
	case t.Kind != job.KindTimestamp && d.missing != nil:
		for i, n := range out {
			if !n.Missing() && slices.ContainsFunc(d.missing, func(m decimal.Num) bool { return decimal.Cmp(m, n) == 0 }) {
				out[i] = decimal.Num{}
			}
		}
	}
}

func unsigned(n uint64) decimal.Num {
	if n <= math.MaxInt64 {
		return decimal.Int(int64(n))
	}
	return decimal.FromDigits(strconv.AppendUint(nil, n, 10), 0)
}

// widenBigEndian fills words with the integers of up to eight bytes in data, little-endian.
func widenBigEndian(words, data []byte, width int) {
	text := word.String(data)
	for ; len(words) >= 8; words, text = words[8:], text[width:] {
		binary.LittleEndian.PutUint64(words, uint64(int64(bits.ReverseBytes64(word.Load(text)))>>((64-8*width)&63)))
	}
}

// twosComplement reads a big-endian integer of any length.
func twosComplement(raw string, scale int) decimal.Num {
	if raw == "" {
		return decimal.New(0, scale)
	}
	n, fits := int64(int8(raw[0])), true
	for i := 1; i < len(raw); i++ {
		fits = fits && n<<8>>8 == n
		n = n<<8 | int64(raw[i])
	}
	if fits {
		return decimal.New(n, scale)
	}
	wide := new(big.Int).SetBytes(word.Bytes(raw))
	if int8(raw[0]) >= 0 {
		return decimal.FromDigits(wide.Append(nil, 10), scale)
	}
	wide.Sub(new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))), wide)
	return decimal.FromDigits(wide.Append(nil, 10), scale).Neg()
}

// spell gives v's numbers their text.
func (d *values) spell(v *column.Vector, arena *column.Arena) {
	v.Text, v.Tags = column.Resize(v.Text, len(v.Num)), column.Resize(v.Tags, len(v.Num))
	for i, n := range v.Num {
		switch t := d.leaf.typ; {
		case n.Missing():
			v.Text[i], v.Tags[i] = "", column.Absent
		case t.Kind == job.KindTimestamp && d.inJSON:
			v.Text[i], v.Tags[i] = arena.Keep(timestamp.AppendReading(arena.Tail(40), n, d.zone)), column.String
		case t.Kind == job.KindTimestamp:
			v.Text[i], v.Tags[i] = arena.Keep(timestamp.Append(arena.Tail(40), n, d.zone)), column.String
		case t.Kind == job.KindDecimal:
			v.Text[i], v.Tags[i] = arena.Keep(n.AppendFixed(arena.Tail(32), t.Scale)), column.Literal
		default:
			v.Text[i], v.Tags[i] = arena.Keep(n.Append(arena.Tail(32))), column.TagOfNumber(n)
		}
	}
}
