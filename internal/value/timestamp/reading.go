package timestamp

import (
	"time"

	"mrx/internal/value/decimal"
)

// A reading is what a zone's clocks show, as seconds since 1970: a local timestamp of Parquet.
// Where the clocks skip from 02:00 to 03:00, the readings 02:30 and 03:30 are one instant. So that a
// copy can tell them apart, the first is held with skippedScale digits after its point, which is
// more than any timestamp has. Its value is the same, so nothing else sees the difference.
const skippedScale = 10

// FromReading returns the instant at which a zone's clocks show reading. ToReading undoes it.
func FromReading(reading decimal.Num, zone *time.Location) decimal.Num {
	wall, ok := reading.Floor().Int64()
	if !ok || !InRange(reading) {
		return reading
	}
	offset, skipped := offsetOfWall(wall, zone)
	t := decimal.Sub(reading, decimal.Int(offset))
	if skipped {
		t = decimal.Add(t, decimal.New(0, skippedScale))
	}
	return t
}

// ToReading returns what a zone's clocks show at t, or the reading that FromReading made t of.
func ToReading(t decimal.Num, zone *time.Location) decimal.Num {
	if !InRange(t) {
		return t
	}
	at := t
	if t.Scale() == skippedScale {
		at = decimal.Sub(t, decimal.Int(secondsPerDay))
	}
	return decimal.Add(t, decimal.Int(Offset(at, zone)))
}

// AppendReading is Append, but spells a skipped reading as it was, with the offset from before the change.
func AppendReading(dst []byte, t decimal.Num, zone *time.Location) []byte {
	if zone != nil && t.Scale() == skippedScale {
		zone = time.FixedZone("", int(Offset(decimal.Sub(t, decimal.Int(secondsPerDay)), zone)))
	}
	return Append(dst, t, zone)
}

// ParseReading returns the reading that AppendReading spelled as text, whose instant is t.
func ParseReading(text string, t decimal.Num, zone *time.Location) decimal.Num {
	if parsed, err := time.Parse(time.RFC3339, text); err == nil {
		_, offset := parsed.Zone()
		if reading := decimal.Add(t, decimal.Int(int64(offset))); decimal.Cmp(FromReading(reading, zone), t) == 0 {
			return reading
		}
	}
	return ToReading(t, zone)
}
