package linetime

import (
	"strings"
	"time"

	"mrx/internal/base/word"
	"mrx/internal/value/timestamp"
)

// Finder finds the times of one log's lines, in their order and on one goroutine.
type Finder struct {
	locator
	calendar Calendar
	style    Style
	// date is that of the last stamp without a year, if the calendar has a Year.
	date     Date
	yearless Yearless

	lastText, lastDate, respelled []byte
	lastTime                      Time
	lastDay                       int
}

// Yearless tells of the stamps without a year among some lines.
type Yearless struct {
	// First and Last are the dates that the first and the last were given, or zero if there were none.
	First, Last Date
}

// NewFinder returns a Finder for lines that follow a stamp of the given date, which may be zero.
func NewFinder(calendar Calendar, style Style, after Date) *Finder {
	return &Finder{locator: locator{expected: style.Place}, calendar: calendar, style: style, date: after}
}

// Style is that of the Finder's log.
func (f *Finder) Style() Style { return f.style }

// TakeYearless tells of the lines since it was last called.
func (f *Finder) TakeYearless() Yearless {
	taken := f.yearless
	f.yearless = Yearless{}
	return taken
}

// Find returns the time of a line's stamp: None if it has none, and Unreadable if that names no time.
func (f *Finder) Find(line string) Time {
	s := f.locate(line)
	switch {
	case s.size == 0:
		return None
	case f.style.Place.admits(s.place), f.style.Place == Place{} && s.evidence == evident:
		return f.read(line, s)
	case s.spelling == dayOnly, f.style.Place == Place{}:
		return None
	case s.yearless() && s.evidence == evident:
		return f.read(line, s)
	case s.yearless(), s.evidence == possible:
		return None
	}
	// Two programs may share a log, and one may change its format. What they
	// write lies within the log's life, as the dates in messages seldom do.
	if t := f.read(line, s); t >= f.style.Start-Day && t <= max(f.calendar.ceiling(), f.style.Start+Day) {
		return t
	}
	return None
}

// Sighting is a time that stands where some logs have their stamps.
type Sighting struct {
	Time              Time // None if there is no such time
	Place             Place
	Yearless, DayOnly bool
}

// Sight is Find for a line whose log is not known.
func (f *Finder) Sight(line string) Sighting {
	s := f.locate(line)
	if s.size == 0 || s.evidence == possible {
		return Sighting{Time: None}
	}
	return Sighting{f.read(line, s), s.place, s.yearless(), s.spelling == dayOnly}
}

func (f *Finder) read(line string, s stamp) Time {
	text := s.in(line)
	if !s.yearless() {
		if text != string(f.lastText) {
			f.lastText, f.lastTime = append(f.lastText[:0], text...), f.parse(f.respell(text, s.form), 0)
		}
		return f.lastTime
	}
	if text != string(f.lastText) {
		f.lastText, f.lastTime = append(f.lastText[:0], text...), f.readYearless(text, s.form)
	}
	if f.yearless.Last = f.date; f.yearless.First == (Date{}) {
		f.yearless.First = f.date
	}
	return f.lastTime
}

func (f *Finder) readYearless(text string, form form) Time {
	if date := text[:form.date]; date != string(f.lastDate) {
		f.lastDate, f.lastDay = append(f.lastDate[:0], date...), 0
		if seconds, err := timestamp.Parse(f.respell(date, form), timestamp.Calendar{Year: leapYear}); err == nil {
			f.lastDay = timestamp.Time(seconds).YearDay()
		}
	}
	if f.lastDay == 0 {
		return Unreadable
	}
	text = f.respell(text, form)
	if f.calendar.Year != 0 {
		f.date = f.date.Next(f.lastDay, f.calendar.Year)
		return f.parse(text, f.date.Year)
	}
	return f.calendar.latest(f.lastDay, func(year int) Time {
		f.date = Date{year, f.lastDay}
		return f.parse(text, year)
	})
}

// respell turns the spellings that only logs have into one that package
// timestamp reads. The result is valid until the next call.
func (f *Finder) respell(text string, form form) string {
	date, clock := text[:form.date], text[form.date:]
	out := f.respelled[:0]
	switch {
	case form.spelling == shortYear:
		out = append(out, '2', '0', date[0], date[1], '-', date[2], date[3], '-', date[4], date[5])
	case form.spelling == monthNumber:
		month := time.Month(date[0]-'0')*10 + time.Month(date[1]-'0')
		out = append(append(append(out, month.String()...), ' '), date[len(date)-2:]...)
	case form.spelling == twoKeys, strings.HasPrefix(clock, "\t"), strings.HasPrefix(clock, " - "):
		out = append(out, date...)
	default:
		return text
	}
	if clock != "" {
		out = append(append(out, ' '), strings.TrimLeft(clock, "\t -time=")...)
	}
	f.respelled = out
	return word.String(out)
}

func (f *Finder) parse(text string, year int) Time {
	calendar := timestamp.Calendar{Year: year, Zone: f.calendar.Zone}
	seconds, err := timestamp.Parse(text, calendar)
	if err == nil {
		return Of(seconds)
	}
	blank := strings.LastIndexByte(text, ' ')
	if blank < 0 || calendar.Zone == nil {
		return Unreadable
	}
	// A name such as CST has one meaning in the log's own zone.
	if seconds, err = timestamp.Parse(text[:blank], calendar); err != nil || !Of(seconds).Known() {
		return Unreadable
	}
	local := Of(seconds).UTC().In(calendar.Zone)
	for _, t := range [...]time.Time{local, local.Add(time.Hour)} { // an hour comes twice when clocks go back
		if name, _ := t.Zone(); name == text[blank+1:] && t.Hour() == local.Hour() {
			return Time(t.UnixNano())
		}
	}
	return Unreadable
}
