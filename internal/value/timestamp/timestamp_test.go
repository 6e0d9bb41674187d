package timestamp

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/itchyny/timefmt-go"

	"mrx/internal/value/decimal"
)

// check wants the time, or an error that says what follows a !.
func check(t *testing.T, s string, got decimal.Num, err error, want string) {
	t.Helper()
	if text, refused := strings.CutPrefix(want, "!"); refused {
		if err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("%q: got %s, %v; want an error with %q", s, Append(nil, got, nil), err, text)
		}
	} else if err != nil || string(Append(nil, got, nil)) != want {
		t.Errorf("%q: got %s, %v; want %s", s, Append(nil, got, nil), err, want)
	}
}

func TestParse(t *testing.T) {
	for want, spellings := range map[string][]string{
		"2024-03-01T00:00:00Z": {
			"2024-03-01", " 2024/03/01 ", "2024.3.1", "2024-3-1", "2024-03", "1 Mar 2024", "01.03.2024", "1.3.2024", "1. March 2024",
			"March 1st, 2024", "Fri, 01 MAR 2024", "1-Mar-2024", "2024-Mar-01", "Mar 2024", "2024-W09-5", "2024-061", "2024-02-29T24:00:00",
			"1709251200", "1709251200000", "1709251200000000", "1709251200000000000", "1.7092512e9", "1 Mar 2024 12:00 AM",
		},
		"2024-03-01T13:05:00Z": {
			"2024-03-01T13:05Z", "2024-03-01 14:05:00+01", "2024-03-01T07:35:00-05:30", "2024-03-01 14:05:00 +0100 CET", "20240301T130500Z",
			"[01/Mar/2024:13:05:00 +0000]", "01/Mar/2024:12:05:00 -0100", "Fri Mar  1 13:05:00 2024", "Fri Mar 1 14:05:00 CET 2024",
			"Mar 1, 2024, 1:05 pm", "2024-03-01 13:05:00,000 UTC", "Fri Mar 01 2024 14:05:00 GMT+0100",
		},
		"1969-12-31T23:59:59.25Z":           {"1969-12-31T23:59:59.250Z"},
		"9999-12-31T23:59:59.123456789012Z": {"9999-12-31T23:59:59.123456789012"},
		"!does not exist":                   {"2023-02-29", "2024-13-01", "31.04.2024", "2024-03-01T25:00:00", "2023-366", "12.25.2024"},
		`!time(x, "%m/%d/%Y") or`:           {"1/7/2011", "25/12/2011", "1/7/2011 10:00"},
		`!"%d/%m/%y"`:                       {"1/7/11"},
		"!two digits":                       {"1-Mar-24"},
		"!--year":                           {"Mar  1 13:05:00"},
		"!zone":                             {"2024-03-01 13:05:00 CST"},
		"!not an epoch":                     {"45352", "20240301", "0", "-1709251200", "99999999999"},
		"!known form":                       {"", "soon", "13:05", "2024-03-01x", "2024-03-01 13:05 +25:00", "2024-W54", "1.2.3", "2024-03-01 13:05 pm"},
	} {
		for _, s := range spellings {
			got, err := Parse(s, Calendar{})
			check(t, s, got, err, want)
		}
	}
}

func TestFormat(t *testing.T) {
	for _, c := range []struct{ format, s, want string }{
		{"%m/%d/%Y", "1/7/2011", "2011-01-07T00:00:00Z"},
		{"%d/%m/%y %I:%M %p", "1/7/69 12:30 am", "1969-07-01T00:30:00Z"},
		{"%F %T.%f%z", "2024-03-01 01:00:00.123456789+01:00", "2024-03-01T00:00:00.123456789Z"},
		{"%b %e", "Feb 29", "2020-02-29T00:00:00Z"},
		{"%j %Y", "60 2023", "2023-03-01T00:00:00Z"},
		{"%Y%%", "2023%", "2023-01-01T00:00:00Z"},
		{"%s", "-1.5", "1969-12-31T23:59:58.5Z"},
		{"%s", "1709251200000", "2024-03-01T00:00:00Z"},
		{"%d.%m.%Y", "30.2.2024", "!does not exist"},
		{"%m/%d/%Y", "1/7/11", "!does not fit"},
		{"%Y%m%d", "2024111", "!does not fit"},
		{"%F %Z", "2024-03-01 IST", "!zone"},
		{"%Q", "", "!unknown directive"},
		{"%Y%", "", "!unknown directive"},
	} {
		var got decimal.Num
		f, err := NewFormat(c.format)
		if err == nil {
			got, err = f.Parse(c.s, Calendar{Year: 2020})
		}
		check(t, c.s, got, err, c.want)
	}
}

func TestAgreesWithTimePackage(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		at := time.Unix(r.Int64N(28e10)-3e10, 0).In(time.FixedZone("", (r.IntN(96)-48)*900))
		want := at.UTC().Format(time.RFC3339)
		for _, layout := range []string{time.RFC3339, time.RFC1123Z, time.RubyDate, "02/Jan/2006:15:04:05 -0700", "2.1.2006 3:04:05PM -07:00"} {
			got, err := Parse(at.Format(layout), Calendar{})
			check(t, at.Format(layout), got, err, want)
		}
		for _, format := range []string{"%Y%m%d%H%M%S%z", "%A %-d %B %Y %r %:z", "%Y-%j %T %z"} {
			f, err := NewFormat(format)
			if err != nil {
				t.Fatal(err)
			}
			got, err := f.Parse(timefmt.Format(at, format), Calendar{})
			check(t, format, got, err, want)
		}
	}
}

func TestKinds(t *testing.T) {
	for _, c := range []struct {
		iso, date, doubtful bool
		spellings           []string
	}{
		{true, true, false, []string{"2024-03-01", "2024-03-01T10:00:00+01:00", "2024-03-01 10:00", "2024/03/01", "2024/03/01 10:00:00"}},
		{false, true, false, []string{"10:02", "10:02:03.5", "2023-02-29"}},
		{false, true, true, []string{"1/7/2011", " 1/7/11", "01-07-2011", "01.03.2024", "1 Mar 2024", "2024/3/1", "Mar  1 10:00:00", "01/Mar/2024:12:05:00 -0100"}},
		{false, false, false, []string{"", "2024", "1709251200", "1.2.3", "1.2.10", "10.0.0.1", "March", "Marble 5", "Sunday", "1 May Street", "10-11-12", "555-1234", "45/67/2011"}},
	} {
		for _, s := range c.spellings {
			if _, iso := ParseYearFirst(s, nil); iso != c.iso || LooksLikeDate(s) != c.date || Doubtful(s) != c.doubtful {
				t.Errorf("%q: ISO %v, date %v, doubtful %v", s, iso, LooksLikeDate(s), Doubtful(s))
			}
		}
	}
}

func TestReadingDoesNotAllocate(t *testing.T) {
	if n := testing.AllocsPerRun(10, func() {
		for _, s := range []string{"2024-03-01T13:05:00.25+01:00", "01/Mar/2024:12:05:00 -0100", "Mar  1 13:05:00", "1709251200123"} {
			if _, err := Parse(s, Calendar{Year: 2024}); err != nil {
				t.Fatal(err)
			}
		}
	}); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"2024-03-01T13:05:00.25+01:00", "Fri Mar 1 14:05:00 CET 2024", "1/7/2011", "2024-W09-5"} {
		f.Add(seed, "%d.%m.%Y %T")
	}
	f.Fuzz(func(t *testing.T, s, format string) {
		if Doubtful(s) && !LooksLikeDate(s) {
			t.Errorf("%q is doubtful but no date", s)
		}
		if f, err := NewFormat(format); err == nil {
			_, _ = f.Parse(s, Calendar{Year: 2024})
		}
		if got, err := Parse(s, Calendar{Year: 2024}); err == nil && InRange(got) {
			printed := string(Append(nil, got, nil))
			if again, ok := ParseYearFirst(printed, nil); len(printed) < 40 && (!ok || decimal.Cmp(got, again) != 0) {
				t.Errorf("%q prints as %s, which reads as %v", s, printed, again)
			}
		}
	})
}

func BenchmarkParse(b *testing.B) {
	for _, s := range []string{"2024-03-01T13:05:00Z", "2024-03-01T13:05:00.123Z", "01/Mar/2024:12:05:00 -0100", "Mar  1 13:05:00"} {
		b.Run(s, func(b *testing.B) {
			for b.Loop() {
				_, _ = Parse(s, Calendar{Year: 2024})
			}
		})
	}
}

func BenchmarkDoubtful(b *testing.B) {
	for b.Loop() {
		Doubtful("ordinary text")
	}
}
