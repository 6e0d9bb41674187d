package parquet

import (
	"encoding/binary"
	"sync"
	"time"

	"mrx/internal/base/word"
)

// The calendar has the text of the days from 1900 into 2079, each page of which is spelled when it is first needed.
const (
	firstCalendarDay = -25567
	calendarDays     = 1 << 16
	pageDays         = 1 << 10
	dateSize         = len(time.DateOnly)
)

var calendar struct {
	text    [calendarDays * dateSize]byte
	spelled [calendarDays / pageDays]sync.Once
}

// lookUpDates gives out the text of the days in data, and reports whether the calendar has them all.
func lookUpDates(out []string, data []byte) bool {
	text := word.String(calendar.text[:])
	var pages uint64
	for i := range out {
		day := uint(binary.LittleEndian.Uint32(data[4*i:4*i+4]) + -firstCalendarDay)
		if day >= calendarDays {
			return false
		}
		out[i], pages = text[day*uint(dateSize):][:dateSize], pages|1<<(day/pageDays)
	}
	for page := range calendar.spelled {
		if pages>>page&1 != 0 {
			calendar.spelled[page].Do(func() {
				for day := page * pageDays; day < (page+1)*pageDays; day++ {
					appendDate(calendar.text[day*dateSize:day*dateSize], int64(firstCalendarDay+day))
				}
			})
		}
	}
	return true
}

func appendDate(dst []byte, days int64) []byte {
	t := time.Unix(days*secondsPerDay, 0).UTC()
	year, month, day := t.Date()
	if year < 0 || year > 9999 {
		return t.AppendFormat(dst, time.DateOnly)
	}
	digit := func(n int) byte { return '0' + byte(n%10) }
	return append(dst, digit(year/1000), digit(year/100), digit(year/10), digit(year), '-',
		digit(int(month)/10), digit(int(month)), '-', digit(day/10), digit(day))
}
