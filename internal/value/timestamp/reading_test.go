package timestamp

import (
	"testing"
	"time"

	"mrx/internal/value/decimal"
)

func TestReadingsComeBack(t *testing.T) {
	// Samoa skipped a whole day in 2011, and Lord Howe skips half an hour.
	for _, name := range []string{"America/New_York", "Europe/London", "Pacific/Apia", "Australia/Lord_Howe"} {
		zone, err := time.LoadLocation(name)
		if err != nil {
			t.Fatal(err)
		}
		start := time.Date(2011, 1, 1, 0, 0, 0, 0, time.UTC).Unix()
		for wall := start; wall < start+366*secondsPerDay; wall += 1200 {
			reading := decimal.New(wall*1e9+wall%2400, 9)
			instant := FromReading(reading, zone)
			if got := ToReading(instant, zone); decimal.Cmp(got, reading) != 0 {
				t.Fatalf("%s: %v came back as %v", name, reading, got)
			}
			text := string(AppendReading(nil, instant, zone))
			parsed, _ := ParseYearFirst(text, zone)
			if got := ParseReading(text, parsed, zone); decimal.Cmp(got, reading) != 0 || decimal.Cmp(parsed, instant) != 0 {
				t.Fatalf("%s: %v came back from %s as %v", name, reading, text, got)
			}
		}
	}
}
