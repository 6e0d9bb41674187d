package parquet

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"mrx/internal/base/hint"
	"mrx/internal/base/word"
	"mrx/internal/job"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
	"mrx/internal/value/timestamp"
)

const secondsPerDay = 24 * 60 * 60

// values is a leaf's values in a row group, as they are to be stored.
type values struct {
	storage    storage
	entries    *list
	codes      []int32
	defs, reps []uint8
	plainSize  int // of byte arrays, if none were shared
}

// values returns b's entries as they stand.
func (b *buffer) values(typ job.ColumnType) values {
	return values{storage: storageOf(typ), entries: &b.entries, codes: b.codes, defs: b.defs, reps: b.reps, plainSize: b.textSize}
}

// converter gives the entries of buffers a type. What it returns is valid until it is called again.
type converter struct {
	table   *Table
	entries list
	codes   []int32
	places  []int32
	texts   []string
	nums    []decimal.Num
	spelled []byte
}

func misfit(leaf *node, text string) error {
	return fmt.Errorf("%s does not fit the Parquet type of the column %s; write text(x) to make that a column of strings",
		hint.Value(text), hint.Value(leaf.path[0]))
}

// convert gives b the type that was chosen for it.
func (c *converter) convert(b *buffer, leaf *node, typ job.ColumnType) (values, error) {
	v := b.values(typ)
	if b.form == words {
		return v, nil
	}
	if v.storage.Width == 0 && b.form == texts {
		if typ.Kind == job.KindBinary {
			return v, nil
		}
		return v, checkUTF8(&b.entries)
	}
	v.entries = &c.entries
	c.entries.reset(v.storage.Width)
	c.places = c.places[:0]
	for from, n := 0, b.entries.len(); from < n; from += block {
		c.texts = b.entries.texts(c.texts, from, min(n, from+block))
		for i := 0; i < len(c.texts); i++ {
			i += c.addIntegers(b, c.texts[i:], typ)
			if i == len(c.texts) {
				break
			}
			switch entry := c.texts[i]; {
			case b.form == texts && (entry == "" || !Kept(leaf.typ) && c.table.Missing.Has(entry)):
				c.notePlaces(from+i, false)
			case !c.add(b, entry, typ):
				return v, misfit(leaf, c.spell(b, entry))
			}
		}
	}
	if len(c.places) > 0 {
		c.notePlaces(b.entries.len(), true)
		v.codes = c.renumber(b.codes)
	}
	return v, nil
}

// notePlaces gives the entries up to the given one their new codes. That one is dropped, unless it is the end.
func (c *converter) notePlaces(entry int, end bool) {
	for next := c.entries.len() - (entry - len(c.places)); len(c.places) < entry; next++ {
		c.places = append(c.places, int32(next))
	}
	if !end {
		c.places = append(c.places, null)
	}
}

func (c *converter) renumber(codes []int32) []int32 {
	c.codes = column.Resize(c.codes, len(codes))
	for i, code := range codes {
		c.codes[i] = null
		if code != null {
			c.codes[i] = c.places[code]
		}
	}
	return c.codes
}

func checkUTF8(l *list) error {
	// The lengths between the values are bytes too, which mostly leave ASCII as it is.
	if word.IsASCII(word.String(l.data)) {
		return nil
	}
	// A length below 128 is ASCII, so no character can reach across it.
	longest, start := uint32(0), uint32(0)
	for _, end := range l.ends {
		longest, start = max(longest, end-start-4), end
	}
	if longest < 128 && word.IsUTF8(word.String(l.data)) {
		return nil
	}
	for i := range l.len() {
		if s := l.at(i); !word.IsUTF8(s) {
			return fmt.Errorf("%s is not UTF-8, so it cannot be written as a Parquet string; name the input's encoding, as in --encoding windows-1252", hint.Value(s))
		}
	}
	return nil
}

// addIntegers is add for as many entries as are short numbers that are stored as integers of their own scale.
func (c *converter) addIntegers(b *buffer, entries []string, typ job.ColumnType) (taken int) {
	l := &c.entries
	if typ.Kind != job.KindInteger && typ.Kind != job.KindDecimal || l.width > 8 || b.form == texts && c.table.Missing != nil {
		return 0
	}
	c.nums = column.Resize(c.nums, len(entries))
	n, data := len(entries), l.data
	if b.form == texts {
		n = decimal.ParseRun(c.nums, entries, b.mark)
	}
	for ; taken < n; taken++ {
		x := c.nums[taken]
		if b.form != texts {
			x, _ = decimal.Decode(entries[taken])
		}
		coef, scale, fits := x.Small()
		if scale != typ.Scale {
			coef, fits = scaled(x, typ.Scale)
		}
		if !fits || l.width == 4 && coef != int64(int32(coef)) {
			break
		}
		data = binary.LittleEndian.AppendUint64(data, uint64(coef))[:len(data)+l.width]
	}
	l.data = data
	return taken
}

// spell returns the text of an entry.
func (c *converter) spell(b *buffer, entry string) string {
	if b.form == texts {
		return entry
	}
	if x, _ := decimal.Decode(entry); b.form == times {
		c.spelled = timestamp.Append(c.spelled[:0], x, c.table.Calendar.Zone)
	} else {
		c.spelled = x.Append(c.spelled[:0])
	}
	return word.String(c.spelled)
}

// add appends an entry as a value of the type, and reports whether it is one.
func (c *converter) add(b *buffer, entry string, typ job.ColumnType) bool {
	l := &c.entries
	switch typ.Kind {
	case job.KindInteger, job.KindDecimal, job.KindFloat:
		x := c.number(b, entry)
		return !x.Missing() && l.addNumber(x, typ)
	case job.KindTimestamp:
		x := c.instant(b, entry)
		switch zone := c.table.Calendar.Zone; {
		case !typ.Local || zone == nil:
		case b.form == texts:
			x = timestamp.ParseReading(entry, x, zone)
		default:
			x = timestamp.ToReading(x, zone)
		}
		return l.addInteger(scaled(x, typ.Scale))
	case job.KindDate:
		return l.addInteger(parseDate(entry))
	case job.KindTimeOfDay:
		x, _ := timestamp.ParseClock(entry)
		if entry == "24:00:00" {
			x = decimal.Int(secondsPerDay)
		}
		return l.addInteger(scaled(x, typ.Scale))
	case job.KindBoolean:
		value, ok := parseBoolean(entry)
		if value {
			return l.addInteger(1, ok)
		}
		return l.addInteger(0, ok)
	case job.KindUUID:
		id, err := uuid.Parse(entry)
		l.data = append(l.data, id[:]...)
		return err == nil
	case job.KindNull:
		return false
	default:
		l.add(c.spell(b, entry))
		return true
	}
}

func (c *converter) number(b *buffer, entry string) decimal.Num {
	if b.form == texts {
		return parseNumber(entry, b.mark)
	}
	x, _ := decimal.Decode(entry)
	return x
}

func (c *converter) instant(b *buffer, entry string) decimal.Num {
	if b.form == texts {
		if x, _, ok := parseTime(entry, c.table.Calendar); ok {
			return x
		}
	}
	return c.number(b, entry) // a time past the year 9999 prints as its seconds
}

// parseDate reads a valid date of any year, with any separator, as days since 1970.
func parseDate(text string) (days int64, ok bool) {
	text = strings.TrimSpace(text)
	end := len(text) - len("-03-01")
	if end <= 0 {
		return 0, false
	}
	year, yearErr := strconv.Atoi(text[:end])
	month, monthErr := strconv.Atoi(text[end+1 : end+3])
	day, dayErr := strconv.Atoi(text[end+4:])
	return time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC).Unix() / secondsPerDay, yearErr == nil && monthErr == nil && dayErr == nil
}

// addInteger appends the low bytes of n, and passes ok on.
func (l *list) addInteger(n int64, ok bool) bool {
	l.data = binary.LittleEndian.AppendUint64(l.data, uint64(n))[:len(l.data)+l.width]
	return ok
}

func (l *list) addNumber(x decimal.Num, typ job.ColumnType) bool {
	switch {
	case typ.Kind == job.KindFloat && typ.Bits == 64:
		return l.addInteger(int64(math.Float64bits(toFloat(x, 64))), true)
	case typ.Kind == job.KindFloat && typ.Bits == 32:
		return l.addInteger(int64(math.Float32bits(float32(toFloat(x, 32)))), true)
	case typ.Kind == job.KindFloat:
		return l.addInteger(int64(toHalf(toFloat(x, 64))), true)
	case typ.Unsigned:
		n, err := strconv.ParseUint(x.String(), 10, 8*l.width)
		return l.addInteger(int64(n), err == nil)
	case l.width <= 8:
		n, fits := scaled(x, typ.Scale)
		return l.addInteger(n, fits && (l.width == 8 || n == int64(int32(n))))
	}
	return l.addWide(x, typ.Scale)
}

var powers = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19}

// magnitude returns the size of x times 10^scale, if x is held in a word and needs no rounding.
func magnitude(x decimal.Num, scale int) (high, low uint64, ok bool) {
	coef, own, small := x.Small()
	if !small || uint(scale-own) >= uint(len(powers)) {
		return 0, 0, false
	}
	high, low = bits.Mul64(uint64(max(coef, -coef)), powers[scale-own])
	return high, low, true
}

// scaled returns x times 10^scale, if that is a whole number that fits.
func scaled(x decimal.Num, scale int) (int64, bool) {
	if high, low, ok := magnitude(x, scale); ok && high == 0 && low <= math.MaxInt64 {
		return int64(low) * int64(x.Sign()), true
	}
	return decimal.Mul(x, decimal.New(1, -scale)).Int64()
}

// addWide appends x times 10^scale in two's complement, the highest byte first.
func (l *list) addWide(x decimal.Num, scale int) bool {
	if high, low, ok := magnitude(x, scale); ok && l.width == 16 {
		if x.Sign() < 0 {
			var borrow uint64
			low, borrow = bits.Sub64(0, low, 0)
			high = -high - borrow
		}
		l.data = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(l.data, high), low)
		return true
	}
	n, ok := new(big.Int).SetString(decimal.Mul(x, decimal.New(1, -scale)).String(), 10)
	if !ok || n.BitLen() >= 8*l.width {
		return false
	}
	if n.Sign() < 0 {
		n.Add(n, new(big.Int).Lsh(big.NewInt(1), uint(8*l.width)))
	}
	l.data = append(l.data, n.FillBytes(make([]byte, l.width))...)
	return true
}

// toFloat returns the nearest float of 32 or 64 bits, or an infinity.
func toFloat(x decimal.Num, bitSize int) float64 {
	if bitSize == 64 {
		if f, sure := x.Float64(); sure {
			return f
		}
	} else if coef, scale, small := x.Small(); small && max(coef, -coef) < 1<<24 && scale <= 10 {
		// A quotient of two exact floats is rounded once.
		return float64(float32(coef) / float32(math.Pow10(scale)))
	}
	var text [48]byte
	f, _ := strconv.ParseFloat(word.String(x.Append(text[:0])), bitSize)
	return f
}

// toHalf returns the nearest float of 16 bits to a number that was read as one.
func toHalf(f float64) (half uint16) {
	if f < 0 {
		half, f = 1<<15, -f
	}
	if math.IsInf(f, 0) {
		return half | 0x7c00
	}
	_, exponent := math.Frexp(max(f, 0x1p-14))
	// The leading bit of the significand carries into the exponent.
	return half | (uint16(exponent+13)<<10 + uint16(math.RoundToEven(math.Ldexp(f, 11-exponent))))
}
