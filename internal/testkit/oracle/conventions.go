package oracle

import (
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // the machine may have no table of zones
)

// conventions are the flags that say what text means. The zero value has the defaults.
type conventions struct {
	missing []string // --missing
	zone    *time.Location
}

func (c *drawing) drawConventions() {
	if c.oneIn(6) {
		list := oneOf(c.dice, "?,-999", "?,-999,NA,-", "NA,-")
		c.missing = strings.Split(list, ",")
		c.flags = append(c.flags, "--missing", list)
	}
	if c.oneIn(4) {
		name := oneOf(c.dice, "America/Los_Angeles", "America/St_Johns", "Asia/Kathmandu")
		c.zone, _ = time.LoadLocation(name) // the table is built in
		c.flags = append(c.flags, "--zone", name)
	}
}

var usuallyMissing = []string{"", "-", "na", "n/a", "nan", "null"}

func (c conventions) isMissing(s string) bool {
	if s = strings.TrimSpace(s); c.missing != nil {
		return s == "" || slices.Contains(c.missing, s)
	}
	return s == `\N` || len(s) < 5 && slices.Contains(usuallyMissing, strings.ToLower(s))
}

// read settles whether a text is missing, and which instant it spells.
func (c conventions) read(v value) value {
	if v.kind != textKind && v.kind != literalKind {
		return v
	}
	v.missing = v.empty() || c.isMissing(v.text)
	if t, isDate := c.parseDate(v.text); isDate {
		v.iso = strings.TrimSuffix(t.UTC().Format("2006-01-02T15:04:05.999999999"), "T00:00:00")
	}
	return v
}

// reading is x with its values read under the conventions.
func (c conventions) reading(x expr) expr {
	eval := x.eval
	x.eval = func(r *row) value { return c.read(eval(r)) }
	return x
}

// parseDate reads the spellings that start with a year.
func (c conventions) parseDate(s string) (_ time.Time, isDate bool) {
	if len(s) < 10 || len(s) > 40 || s[4] != s[7] || s[4] != '-' && s[4] != '/' {
		return time.Time{}, false
	}
	s = strings.NewReplacer("/", "-", " ", "T").Replace(strings.ToUpper(s))
	if t, err := time.Parse(time.RFC3339, s); err == nil {
		return t, true
	}
	for _, layout := range []string{time.DateOnly, "2006-01-02T15:04:05"} {
		if clock, err := time.Parse(layout, s); err == nil {
			return c.instantOf(clock), true
		}
	}
	return time.Time{}, false
}

func (c conventions) local(t time.Time) time.Time {
	if c.zone == nil {
		return t.UTC()
	}
	return t.In(c.zone)
}

func (c conventions) offsetAt(t time.Time) time.Duration {
	_, seconds := c.local(t).Zone()
	return time.Duration(seconds) * time.Second
}

// instantOf takes a clock reading, given as if in UTC. Where the clocks change, the
// offset from before the change wins unless only the later one gives that reading.
func (c conventions) instantOf(clock time.Time) time.Time {
	before, after := c.offsetAt(clock.AddDate(0, 0, -1)), c.offsetAt(clock.AddDate(0, 0, 1))
	if c.offsetAt(clock.Add(-before)) != before && c.offsetAt(clock.Add(-after)) == after {
		return clock.Add(-after)
	}
	return clock.Add(-before)
}

// bucket rounds down by the zone's clock, to a width of at most a day.
func (c conventions) bucket(t time.Time, width time.Duration) time.Time {
	offset := c.offsetAt(t)
	clock := t.Add(offset).UTC().Truncate(width)
	if width == 24*time.Hour {
		return c.instantOf(clock)
	}
	return clock.Add(-offset)
}

func (c conventions) instant(t time.Time) value { return instant(c.local(t)) }

// asTime is absent for a missing value.
func (c conventions) asTime(v value) value {
	switch {
	case v.kind == timeKind:
		return v
	case v.missing:
		return absent
	}
	if t, isDate := c.parseDate(v.text); isDate {
		return c.instant(t)
	}
	t, err := time.Parse(webLogTime, v.text)
	if err != nil {
		panic(badRecord{})
	}
	return c.instant(t)
}

func (c conventions) ofTime(source string, x expr, f func(time.Time) value) expr {
	return expr{source: source, role: timeRole, form: computedForm, eval: func(r *row) value {
		if v := c.asTime(x.eval(r)); v.rat != nil {
			return f(c.local(time.Unix(0, v.rat.Num().Int64())))
		}
		return absent
	}}
}
