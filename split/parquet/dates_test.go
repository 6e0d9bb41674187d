package parquet

import (
	"encoding/binary"
	"math"
	"testing"
	"time"
)

func TestTheCalendarHasItsDaysAndNoOthers(t *testing.T) {
	var data []byte
	for day := range int32(calendarDays) {
		data = binary.LittleEndian.AppendUint32(data, uint32(firstCalendarDay+day))
	}
	out := make([]string, calendarDays)
	if !lookUpDates(out, data) {
		t.Fatal("a day is missing")
	}
	for i, got := range out {
		if want := time.Date(1900, 1, 1+i, 0, 0, 0, 0, time.UTC).Format(time.DateOnly); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
	for _, day := range []int32{math.MinInt32, firstCalendarDay - 1, firstCalendarDay + calendarDays, math.MaxInt32} {
		if lookUpDates(out[:1], binary.LittleEndian.AppendUint32(nil, uint32(day))) {
			t.Errorf("day %d is %s", day, out[0])
		}
	}
}
