package linetime

import "testing"

var lines = map[string]string{
	`1.2.3.4 - - [01/Mar/2026:12:00:00 +0100] "GET /2020-01-01 00:00"`: "2026-03-01T11:00:00Z",
	"2026-03-01T12:00:00.5Z x":                           "2026-03-01T12:00:00.5Z",
	"2026-03-01T12:00:00+02 x":                           "2026-03-01T10:00:00Z",
	"2026-03-01 12:00:00,250 INFO":                       "2026-03-01T12:00:00.25Z",
	"2026-03-01 12:00:00,250,x":                          "2026-03-01T12:00:00Z",
	"2026-03-01 12:00:00 POST /":                         "2026-03-01T12:00:00Z",
	"2026-03-01 12:00:00 -5 degrees":                     "2026-03-01T12:00:00Z",
	"2026-03-01 12:00:00 CET x":                          "2026-03-01T11:00:00Z",
	"2026-03-01 12:00:00 CST x":                          "unreadable",
	"2026/03/01 12:00:00 [error]":                        "2026-03-01T12:00:00Z",
	"INFO 01.03.2026 1:05 pm x":                          "2026-03-01T13:05:00Z",
	"1 Mar 2026 12:00 x":                                 "2026-03-01T12:00:00Z",
	"March 1, 2026 12:00:00 x":                           "2026-03-01T12:00:00Z",
	"Mar  1 12:00:00 host sshd[1]: x":                    "2025-03-01T12:00:00Z",
	"<13>Mar 11 12:00:00 host":                           "2025-03-11T12:00:00Z",
	"[Sun Mar 01 12:00:00.5 2026] [core]":                "2026-03-01T12:00:00.5Z",
	"Sun Mar  1 12:00:00 UTC 2026":                       "2026-03-01T12:00:00Z",
	"20260301T120000Z x":                                 "2026-03-01T12:00:00Z",
	"2026-03-01 x":                                       "2026-03-01T00:00:00Z",
	"1772366400.25 x":                                    "2026-03-01T12:00:00.25Z",
	`{"due":"2020-01-01T00:00:00Z","ts": 1772366400000}`: "2026-03-01T12:00:00Z",
	`{"at":"2026-03-01T12:00:00Z","id":1600000000}`:      "2026-03-01T12:00:00Z",
	`level=info time="2026-03-01 12:00:00"`:              "2026-03-01T12:00:00Z",
	"03/01/2026 12:00:00 x":                              "unreadable",
	"2026-02-30 12:00:00 x":                              "unreadable",
	"9999-01-01 12:00:00 x":                              "unreadable",
	"\texpected 2026-03-01, got 1772366400":              "none",
	"9999999999 may 5 be 1.2.3.4":                        "none",
	"":                                                   "none",
}

func TestFind(t *testing.T) {
	f := Finder{Year: 2025}
	for line, want := range lines {
		found := f.Find(line + "\n")
		got := map[Time]string{None: "none", Unreadable: "unreadable"}[found]
		if found.Known() {
			got = found.String()
		}
		if got != want {
			t.Errorf("%q gave %s, want %s", line, got, want)
		}
	}
	if got := new(Finder).Find("Mar  1 12:00:00 host"); got != Unreadable {
		t.Errorf("a time without a year gave %v", got)
	}
}

// FuzzFind checks that what a Finder remembers never changes its answer.
func FuzzFind(f *testing.F) {
	for line := range lines {
		f.Add(line)
	}
	var used Finder
	f.Fuzz(func(t *testing.T, line string) {
		if got, want := used.Find(line), new(Finder).Find(line); got != want {
			t.Errorf("%q gave %v, then %v", line, want, got)
		}
	})
}
