package expr

import (
	"strings"
	"time"

	"mrx/internal/base/hint"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
	"mrx/internal/value/timestamp"
)

const (
	day         = 24 * 60 * 60
	firstMonday = 4 * day
)

func buildBucket(c *compiler, k call) *term {
	x, width := k.args[0], k.args[1]
	if width.constant && width.Type == column.Number {
		if width.node.Number.Sign() <= 0 {
			reject(k.Args[1], "a bucket's width must be more than zero")
		}
		if x.Type == column.Time {
			return c.mapNumber(x, column.Time, inZone(c.Calendar.Zone, floorTo(width.node.Number, 0)))
		}
		return c.mapNumber(c.number(x), column.Number, floorTo(width.node.Number, 0))
	}
	text := k.quoted(1, "a bucket's width, unless it is a number,")
	floor := timeFloor(text)
	if floor == nil {
		reject(k.Args[1], `%s is not a width such as "15m" or "1h"; the units are ms, s, m, h, d, w, mo and y`, hint.Value(text))
	}
	return c.mapNumber(c.time(x, nil), column.Time, inZone(c.Calendar.Zone, floor))
}

// inZone makes floor round the time that a zone's clocks show. zone is nil for UTC.
func inZone(zone *time.Location, floor func(decimal.Num) decimal.Num) func(decimal.Num) decimal.Num {
	if zone == nil {
		return floor
	}
	// Where a whole day fits in a bucket, a midnight that comes twice starts just one.
	daily := decimal.Cmp(floor(decimal.Int(day+day-1)), floor(decimal.Int(day))) == 0
	return func(t decimal.Num) decimal.Num {
		if !timestamp.InRange(t) {
			return t
		}
		offset := timestamp.Offset(t, zone)
		wall := floor(decimal.Add(t, decimal.Int(offset)))
		// The hour that comes twice, as the clocks go back, is two buckets.
		if start := decimal.Sub(wall, decimal.Int(offset)); !timestamp.InRange(start) || !daily && timestamp.Offset(start, zone) == offset {
			return start
		}
		seconds, _ := wall.Floor().Int64()
		return decimal.Add(wall, decimal.Int(timestamp.FromWallClock(seconds, zone)-seconds))
	}
}

// timeFloor returns what rounds a time down to a width such as "15m", or nil.
func timeFloor(width string) func(decimal.Num) decimal.Num {
	digits := numberLen(width)
	count, status := decimal.Int(1), decimal.OK
	if digits > 0 {
		count, status = decimal.Parse(width[:digits], decimal.Point)
	}
	if status != decimal.OK || count.Sign() <= 0 {
		return nil
	}
	times := func(n int64) decimal.Num { return decimal.Mul(count, decimal.Int(n)) }
	switch strings.TrimSpace(width[digits:]) {
	case "ms":
		return floorTo(decimal.Mul(count, decimal.New(1, 3)), 0)
	case "s":
		return floorTo(count, 0)
	case "m", "min":
		return floorTo(times(60), 0)
	case "h":
		return floorTo(times(60*60), 0)
	case "d":
		return floorTo(times(day), 0)
	case "w":
		return floorTo(times(7*day), firstMonday)
	case "mo":
		return floorToMonths(count)
	case "y":
		return floorToMonths(times(12))
	}
	return nil
}

// floorTo rounds down to origin plus a multiple of width.
func floorTo(width decimal.Num, origin int64) func(decimal.Num) decimal.Num {
	const safe = 1 << 61
	step, whole := width.Int64()
	whole = whole && step < safe
	units := [...]int64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9}
	return func(n decimal.Num) decimal.Num {
		if x, scale, small := n.Small(); whole && small && scale < len(units) && step < 1e9 && -safe < x && x < safe {
			x, unit := x-origin*units[scale], step*units[scale]
			return decimal.Int((x/unit+x%unit>>63)*step + origin)
		}
		if whole {
			if x, ok := n.Floor().Int64(); ok && -safe < x && x < safe {
				past := (x - origin) % step
				return decimal.Int(x - past - step&(past>>63))
			}
		}
		start := decimal.Int(origin)
		return decimal.Add(start, decimal.Mul(decimal.Quo(decimal.Sub(n, start), width).Floor(), width))
	}
}

func floorToMonths(count decimal.Num) func(decimal.Num) decimal.Num {
	months, ok := count.Int64()
	if !ok {
		return nil
	}
	return func(n decimal.Num) decimal.Num {
		if !timestamp.InRange(n) {
			return n
		}
		year, month, _ := timestamp.Time(n).Date()
		first := int64(year*12+int(month)-1) / months * months
		return decimal.Int(time.Date(int(first/12), time.Month(first%12+1), 1, 0, 0, 0, 0, time.UTC).Unix())
	}
}
