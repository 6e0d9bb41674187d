package parquet

import (
	"strings"
	"unicode"

	"mrx/internal/base/word"
	"mrx/internal/job"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
	"mrx/internal/value/timestamp"
)

// exclusion is a set of types that some value does not fit. Any value fits a string.
type exclusion int8

const (
	notInteger exclusion = 1 << iota
	notDecimal
	notDouble
	notDate
	notMicros
	notNanos
	notBoolean

	notNumber  = notInteger | notDecimal | notDouble
	notTime    = notDate | notMicros | notNanos
	onlyString = notNumber | notTime | notBoolean
	// quoted is what a string of JSON rules out. JSON has no other way to write a time.
	quoted = notNumber | notBoolean
)

// The most digits of a decimal in 32, 64 and 128 bits.
const digits32, digits64, digits128 = 9, 18, 38

var stringType = job.ColumnType{Kind: job.KindString}

// survey is what decides the type of some values. Surveys add up in any order.
type survey struct {
	// Values says that some are not missing, and Markers that some are missing yet have a text, as NA has.
	Values  bool      `thrift:"1"`
	Markers bool      `thrift:"2"`
	Not     exclusion `thrift:"3"`
	// Whole and Scale are the most digits of a number before and after its point.
	Whole int `thrift:"4"`
	Scale int `thrift:"5"`
	// Zoned says that some time is an instant, not just a clock's reading.
	Zoned bool `thrift:"6"`
}

func (s *survey) add(o survey) {
	*s = survey{s.Values || o.Values, s.Markers || o.Markers, s.Not | o.Not, max(s.Whole, o.Whole), max(s.Scale, o.Scale), s.Zoned || o.Zoned}
}

// mayOutgrow reports whether a column may have been read with a type that cannot be
// written: INT96 has nanoseconds for any year, and INT64 only from 1677 to 2262.
func mayOutgrow(t job.ColumnType) bool { return t.Kind == job.KindTimestamp && t.Scale == 9 }

// choose returns the type to write, for a column that was read with the given one.
func (s survey) choose(read job.ColumnType) job.ColumnType {
	fits := func(e exclusion) bool { return s.Not&e == 0 }
	switch digits := s.Whole + s.Scale; {
	case Kept(read) && (!mayOutgrow(read) || fits(notNanos)):
		return read
	case s.Markers && !s.Values:
		return stringType // NA is Namibia, for all that is known
	case fits(notInteger):
		return job.ColumnType{Kind: job.KindInteger, Bits: 64}
	case fits(notDecimal) && digits <= digits64:
		return job.ColumnType{Kind: job.KindDecimal, Precision: digits64, Scale: s.Scale}
	case fits(notDecimal) && digits <= digits128:
		return job.ColumnType{Kind: job.KindDecimal, Precision: digits128, Scale: s.Scale}
	case fits(notDouble):
		return job.ColumnType{Kind: job.KindFloat, Bits: 64}
	case fits(notDate):
		return job.ColumnType{Kind: job.KindDate}
	case fits(notMicros):
		return job.ColumnType{Kind: job.KindTimestamp, Scale: 6, Local: !s.Zoned}
	case fits(notNanos):
		return job.ColumnType{Kind: job.KindTimestamp, Scale: 9, Local: !s.Zoned}
	case fits(notBoolean):
		return job.ColumnType{Kind: job.KindBoolean}
	}
	return stringType
}

// surveyor looks at the entries of one buffer.
type surveyor struct {
	survey
	table *Table
	mark  decimal.Mark
	// largest is the greatest coefficient at each scale, and -1 if there is none.
	largest [digits64 + 1]int64
	// respelled says that some text is not what its value prints as, and zeroEnded
	// that some number has a fraction that ends in a zero.
	respelled, zeroEnded bool
}

// block is how many entries are parsed at a time.
const block = 256

// survey looks at a buffer. Unless respelled, its texts are what their values print as:
// numbers with the zeros that fill their scale if padded, and else without any.
func (c *converter) survey(b *buffer, read job.ColumnType) (_ survey, padded, respelled bool) {
	if Kept(read) && !mayOutgrow(read) {
		return survey{}, false, false
	}
	s := surveyor{survey: survey{Not: b.not, Values: b.not != 0}, table: c.table, mark: b.mark}
	for scale := range s.largest {
		s.largest[scale] = -1
	}
	for from, n := 0, b.entries.len(); from < n && s.Not != onlyString; from += block {
		c.texts = b.entries.texts(c.texts, from, min(n, from+block))
		if b.form == texts {
			c.nums = column.Resize(c.nums, len(c.texts))
			s.addTexts(c.texts, c.nums)
			continue
		}
		s.Values = true
		for _, entry := range c.texts {
			if x, _ := decimal.Decode(entry); b.form == times {
				s.addTime(x, true)
			} else {
				s.addNumber(trimmed(x))
			}
		}
	}
	scales := 0
	for scale, coef := range s.largest {
		if coef >= 0 {
			s.addDigits(countDigits(coef), scale)
			scales++
		}
	}
	if s.Scale > 0 {
		s.Not |= notInteger
	}
	// A double may have the digits of a wide number, but not its zeros.
	return s.survey, s.zeroEnded, s.respelled || s.zeroEnded && (scales > 1 || s.Whole+s.Scale > digits128)
}

// trimmed drops the zeros that end a computed number's fraction, which depend on how it was computed.
func trimmed(x decimal.Num) decimal.Num {
	coef, scale, small := x.Small()
	switch {
	case small:
		for scale > 0 && coef%10 == 0 {
			coef, scale = coef/10, scale-1
		}
		return decimal.New(coef, scale)
	case x.WrittenWhole():
		return x
	}
	if short, status := decimal.Parse(x.String(), decimal.Point); status == decimal.OK {
		return short
	}
	return x
}

func countDigits(coef int64) (n int) {
	for ; coef != 0; coef /= 10 {
		n++
	}
	return n
}

func (s *surveyor) addDigits(digits, scale int) {
	s.Whole, s.Scale = max(s.Whole, digits-scale), max(s.Scale, scale)
}

// sureDouble bounds the coefficients that any double gives back.
const sureDouble = 1e15

func (s *surveyor) addNumber(x decimal.Num) {
	s.Not |= notTime | notBoolean
	coef, scale, small := x.Small()
	coef = max(coef, -coef)
	switch {
	case x.Infinite():
		s.Not |= notInteger | notDecimal
		return
	case small && scale < len(s.largest):
		s.largest[scale] = max(s.largest[scale], coef)
		if coef < sureDouble {
			return
		}
	case small:
		s.addDigits(countDigits(coef), scale)
	default:
		whole, fraction, _ := strings.Cut(x.Abs().String(), ".")
		s.addDigits(len(strings.TrimLeft(whole, "0"))+len(fraction), len(fraction))
		if _, fits := x.Int64(); !fits || !x.WrittenWhole() {
			s.Not |= notInteger
		}
	}
	if s.Not&notDouble == 0 && decimal.Cmp(decimal.FromFloat(toFloat(x, 64), 64), x) != 0 {
		s.Not |= notDouble
	}
}

func (s *surveyor) addTime(x decimal.Num, zoned bool) {
	s.Not |= notNumber | notBoolean | notDate
	s.Zoned = s.Zoned || zoned
	s.addInstant(x)
}

func (s *surveyor) addInstant(x decimal.Num) {
	if _, fits := scaled(x, 6); !fits {
		s.Not |= notMicros
	}
	if _, fits := scaled(x, 9); !fits {
		s.Not |= notNanos
	}
}

func (s *surveyor) addTexts(entries []string, nums []decimal.Num) {
	for i := 0; i < len(entries) && s.Not != onlyString; i++ {
		if s.table.Missing == nil && s.mark != decimal.Comma && s.Not&notNumber != notNumber {
			i += s.addPlainNumbers(entries[i:], nums)
		}
		if i < len(entries) {
			s.addText(entries[i])
		}
	}
}

// addPlainNumbers takes entries for as long as they are short numbers that print as they are spelled.
func (s *surveyor) addPlainNumbers(entries []string, nums []decimal.Num) (taken int) {
	n := decimal.ParseRun(nums, entries, decimal.Point)
	for ; taken < n; taken++ {
		coef, scale, _ := nums[taken].Small()
		text := entries[taken]
		if coef < 0 {
			coef, text = -coef, text[1:]
		}
		whole, last := len(text)-scale-min(scale, 1), text[len(text)-1]
		if coef >= sureDouble || scale >= len(s.largest) || last == '.' || text[0] <= '0' && (whole != 1 || text[0] != '0') {
			break
		}
		s.largest[scale] = max(s.largest[scale], coef)
		s.zeroEnded = s.zeroEnded || scale > 0 && last == '0'
	}
	if taken > 0 {
		s.Values, s.Not = true, s.Not|notTime|notBoolean
	}
	return taken
}

func (s *surveyor) addText(text string) {
	if s.table.Missing.Has(text) {
		s.Markers, s.respelled = true, true
		return
	}
	s.Values = true
	if s.Not&notTime != notTime && s.addTimeText(text) {
		return
	}
	if x := parseNumber(text, s.mark); !x.Missing() && !saysMoreThanItsValue(text, s.mark) {
		s.addNumber(x)
		if !x.Infinite() && s.Not&notInteger == 0 && strings.ContainsAny(text, "eE") {
			s.Not |= notInteger
		}
		_, scale, small := x.Small()
		var printed [48]byte
		s.respelled = s.respelled || !small || scale >= len(s.largest) || word.String(x.AppendFixed(printed[:0], scale)) != text
		s.zeroEnded = s.zeroEnded || scale > 0 && text[len(text)-1] == '0'
		return
	}
	s.Not |= notNumber | notTime
	if _, is := parseBoolean(text); !is {
		s.Not |= notBoolean
	}
	s.respelled = s.respelled || text != "true" && text != "false"
}

func (s *surveyor) addTimeText(text string) (isTime bool) {
	x, hasClock, ok := parseTime(text, s.table.Calendar)
	if !ok {
		return false
	}
	s.Not |= notNumber | notBoolean
	s.respelled = s.respelled || !timestamp.IsPlainDate(text)
	s.Zoned = s.Zoned || s.table.Calendar.Zone != nil
	if hasClock {
		s.addTime(x, namesZone(text))
	} else {
		s.addInstant(x)
	}
	return true
}

// namesZone reports whether anything but digits and AM or PM follows a time's hour.
func namesZone(text string) bool {
	for i := strings.IndexByte(text, ':') + 1; 0 < i && i < len(text); i++ {
		if c := text[i]; c == '+' || c == '-' || c|0x20 == 'z' || c|0x20 == 't' {
			return true
		}
	}
	return false
}

// parseTime reads a date that starts with its year, or a date and a time of day in any spelling that has one meaning.
func parseTime(text string, calendar timestamp.Calendar) (x decimal.Num, hasClock, ok bool) {
	var plain [1]decimal.Num
	if calendar.Zone == nil && timestamp.ParsePlain(plain[:], []string{text}, []int32{0}) == 1 {
		return plain[0], len(text) > len("2024-03-01"), true
	}
	text = strings.TrimSpace(text)
	if strings.IndexByte(text, ':') >= 0 {
		x, ok = timestamp.ParseDate(text, calendar)
		return x, true, ok
	}
	if len(text) != len("2024-03-01") {
		return x, false, false
	}
	x, ok = timestamp.ParseYearFirst(text, calendar.Zone)
	return x, false, ok
}

// parseNumber gives a missing number for text that is none.
func parseNumber(text string, mark decimal.Mark) decimal.Num {
	if x, status := decimal.Parse(text, mark); status == decimal.OK {
		return x
	}
	return decimal.ParseInfinity(text)
}

func parseBoolean(text string) (value, ok bool) {
	text = strings.TrimSpace(text)
	value = strings.EqualFold(text, "true")
	return value, value || strings.EqualFold(text, "false")
}

// saysMoreThanItsValue reports whether a number would lose something as one: the
// zeros of a postal code, the plus of a telephone number, or its currency.
func saysMoreThanItsValue(text string, mark decimal.Mark) bool {
	const shortestTelephone = len("+6834002")
	text = strings.TrimSpace(text)
	point := '.'
	if mark == decimal.Comma {
		point = ','
	}
	digits := text[max(0, strings.IndexFunc(text, func(r rune) bool { return '0' <= r && r <= '9' || r == point })):]
	switch {
	case len(digits) > 1 && digits[0] == '0' && digits[1]-'0' < 10:
		return true
	case text[0] == '+' && len(text) >= shortestTelephone && strings.Trim(text, "+0123456789 ") == "":
		return true
	}
	return strings.ContainsFunc(text, func(r rune) bool { return r == '$' || r > unicode.MaxASCII && unicode.Is(unicode.Sc, r) })
}
