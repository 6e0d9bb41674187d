package linetime

import (
	"strings"
	"testing"
	"time"
)

var written = Calendar{Written: Time(time.Date(2026, 6, 3, 0, 0, 0, 0, time.UTC).UnixNano())}

// times returns what is found in each line of a log: a time in June 2026 without its month, - for none, or ?.
func times(log string, calendar Calendar) string {
	style, _ := Learn(log, calendar)
	f := NewFinder(calendar, style, Date{})
	var all []string
	for line := range strings.Lines(log) {
		found := f.Find(line)
		text := map[Time]string{None: "-", Unreadable: "?"}[found]
		if found.Known() {
			text = strings.TrimSuffix(strings.TrimPrefix(found.String(), "2026-06-"), "Z")
		}
		all = append(all, text)
	}
	return strings.Join(all, " ")
}

// Each of these is a log of one line, written at 08:00 on 2 June 2026.
var stamped = []string{
	`192.0.2.1 - frank [02/Jun/2026:09:00:00 +0100] "GET /2020-01-01 00:00 HTTP/1.1" 200 5`,
	`shop:443 localhost ident frank [02/Jun/2026:08:00:00 +0000] "GET / HTTP/1.1" 200 5`,
	`192.0.2.1, 192.0.2.9 - - [02/Jun/2026:08:00:00 +0000] "GET / HTTP/1.1" 200 5`,
	`192.0.2.1:5000 [02/Jun/2026:08:00:00.000] front back/web1 0/0/1/2/3 200`,
	`2026/06/02 08:00:00 [error] 7#7: *1 open() failed`,
	`[Tue Jun 02 08:00:00.000000 2026] [core:error] [pid 7] AH00126`,
	`[02-Jun-2026 08:00:00 UTC] PHP Warning: x`,
	`2026-06-02 08:00:00.000 UTC [7] LOG:  checkpoint`,
	`2026-06-02 05:00:00 -03 [7] LOG:  checkpoint`,
	`2026-06-02 10:00:00 CEST,"app","db",7,2019-01-01 00:00:00 CET`,
	`2026-06-02T08:00:00.000000Z 0 [System] [MY-010116] [Server] starting`,
	`260602  8:00:00 [Note] ready`,
	`# Time: 2026-06-02T08:00:00.000000Z`,
	`2026-06-02 08:00:00,000 INFO [main] x`,
	`2026-06-02 08:00:00,250,x`,
	`2026-06-02 08:00:00 POST /`,
	`2026-06-02 08:00:00 -5 degrees`,
	"\ufeff2026-06-02T10:00:00+02 x",
	` INFO [main] 2026-06-02 08:00:00,000 Daemon.java:1 - x`,
	`[INFO][2026-06-02 08:00:00] x`,
	`INFO - 2026-06-02 08:00:00 --> x`,
	`INFO:2026-06-02 08:00:00:x`,
	`INFO 02.06.2026 8:00 am x`,
	`I, [2026-06-02T08:00:00.000000 #7]  INFO -- : x`,
	`02-Jun-2026 08:00:00.000 INFO [main] x`,
	`Jun 02, 2026 8:00:00 AM org.apache.catalina.Server start`,
	`Tue Jun  2 08:00:00 UTC 2026 backup`,
	`[GIN] 2026/06/02 - 08:00:00 | 200 |`,
	"\x1b[2m2026-06-02T08:00:00Z\x1b[0m \x1b[32mINFO\x1b[0m x",
	`web-1  | 2026-06-02 08:00:00 x`,
	`web | {"time":"2026-06-02T08:00:00Z"}`,
	`2026-06-02T08:00:00.000000000Z stdout F {"time":"2019-01-01T00:00:00Z"}`,
	`<34>1 2026-06-02T08:00:00Z host app - - - x`,
	`<13>Jun  2 08:00:00 host x`,
	`Jun  2 08:00:00 2001:db8::1 sshd[1]: valid from 2019-01-01 00:00:00`,
	`Jun 02 2026 08:00:00: %ASA-6-302013: x`,
	`7:M 02 Jun 2026 08:00:00.000 * Ready`,
	`I0602 08:00:00.000000       1 leader.go:1] since 2019-01-01 00:00:00`,
	`E20260602 08:00:00.000000 7 main.cc:1] x`,
	`06-02 08:00:00.000  1702  2395 D Window: x`,
	`20260602T080000Z x`,
	"2026-06-02\t08:00:00\tLHR50\t200",
	`1780387200.000    5 192.0.2.1 TCP_MISS/200`,
	`[1780387200] SERVICE ALERT: x`,
	`host1 1780387200000 x`,
	`web 1780387200 x`,
	`7,1780387200,x`,
	`type=SYSCALL msg=audit(1780387200.000:7): arch=c000003e`,
	`level=info msg="since time=2019-01-01T00:00:00Z" due=2019-01-01T00:00:00Z time="2026-06-02 08:00:00"`,
	`<189>date=2026-06-02 time=08:00:00 devname="fw"`,
	`{"log":"{\"time\":\"2019-01-01T00:00:00Z\"}\n","stream":"stdout","time":"2026-06-02T08:00:00Z"}`,
	`{"booking":{"time":"2019-05-01T00:00:00Z"},"all":[{"ts":1500000000}],"timestamp":"2026-06-02T08:00:00Z"}`,
	`{"date":"2019-05-01","due":"2020-01-01T00:00:00Z", "ts" : 1780387200000}`,
	`{"time":0.25,"@timestamp":"2026-06-02T08:00:00Z"}`,
	`{"at":"2026-06-02T08:00:00Z","id":1600000000}`,
	`{"MESSAGE":"` + strings.Repeat("x", 5000) + `","__REALTIME_TIMESTAMP":"1780387200000000"}`,
	`{"timeMillis":1780387200000,"level":"INFO"}`,
	`{"instant":{"epochSecond":1780387200,"nanoOfSecond":0},"level":"INFO"}`,
	`{"asctime": "2026-06-02 08:00:00,000", "levelname": "INFO"}`,
	`{"created": 1780387200.0, "msg": "x"}`,
	`{"t":{"$date":"2026-06-02T08:00:00.000+00:00"},"s":"I"}`,
	`{"text": "x", "record": {"extra": {"time": 1500000000}, "time": {"repr": "x", "timestamp": 1780387200.0}}}`,
	`{"receivedTime":"2026-06-02T08:00:00Z"}`,
}

func TestStampsOfRealLogs(t *testing.T) {
	for _, line := range stamped {
		if got := times(line+"\n", written); got != "02T08:00:00" {
			t.Errorf("%.150q gave %s", line, got)
		}
	}
}

func TestDatesInMessagesAreNoStamps(t *testing.T) {
	for _, line := range []string{
		"restored the backup of 2019-03-01 00:00:00",
		"expired 2019-03-01 00:00:00",
		"\t2019-03-01 00:00:00",
		"WHERE created > '2019-03-01 00:00:00'",
		"ERROR bad request time=2019-03-01T00:00:00Z",
		"order 1234567890 failed",
		"9999999999 may 5 be 1.2.3.4",
		`{"booking":{"date":"2019-05-01"}}`,
		`{"record":{"time":"2019-05-01T00:00:00Z"}}`,
		`{"born":"1990-05-01T00:00:00Z"}`,
		`{"time":"2019-05-01 00:00:00 was a Wednesday"}`,
		`msg="x time=2019-03-01T00:00:00Z"`,
	} {
		if got := times(line+"\n", written); got != "-" {
			t.Errorf("%q gave %s", line, got)
		}
	}
}

func TestALogHasItsPlace(t *testing.T) {
	for _, c := range [][2]string{
		{"[2026-06-02 08:00:00] rows:\n2019-03-01 00:00:00,a\n{\"time\":\"2019-03-01T00:00:00Z\"}\n1234567890 failed\n2031-01-01 00:00:00 x", "02T08:00:00 - - - -"},
		{"{\"ts\":1780387200}\n{\"date\":\"2019-05-01\"}\n{\"time\":1500000000,\"ts\":1780387201}", "02T08:00:00 - 02T08:00:01"},
		{"2026/06/02 08:00:00 [notice] start\n192.0.2.1 - - [02/Jun/2026:08:00:01 +0000] \"GET /\"", "02T08:00:00 02T08:00:01"},
		{"Jun  2 08:00:00 h a: x\n2026-06-02T08:00:01+00:00 h a: x", "02T08:00:00 02T08:00:01"},
		{"2026-06-02 08:00:00 UTC [7] LOG:  rows:\n2019-03-01 00:00:00\ta\n2026-06-02 08:00:01 later", "02T08:00:00 - 02T08:00:01"},
		{"starting\n1234567890 failed", "- -"},
		{"http 2026-06-02T08:00:00Z app/lb\nh2 2026-06-02T08:00:01Z app/lb", "02T08:00:00 02T08:00:01"},
		{"#Date: 2019-06-02 00:00:00\n#Fields: date time\n2026-06-02 08:00:00 GET", "- - 02T08:00:00"},
		{"born,name,timestamp\n1990-01-01 00:00:00,\"a, b\",2026-06-02 08:00:00\n", "- 02T08:00:00"},
		{"who;seen\nAnn Lee;2026-06-02 08:00:00\n", "- 02T08:00:00"},
		{"id,date,time\n1,2026-06-02,08:00:00\n", "- 02T08:00:00"},
		{"who,born,seen\na,1990-01-01 00:00:00,2026-06-02 08:00:00\n", "- -"},
		{"2026-06-02 x\n03/01/2026 12:00:00 x", "02T00:00:00 -"},
		{"03/01/2026 12:00:00 x", "?"},
		{"2026-02-30 12:00:00 x\n9999-01-01 12:00:00 x\n2026-06-02 12:00:00 CST x", "? ? ?"},
	} {
		if got := times(c[0], written); got != c[1] {
			t.Errorf("%q gave %s, want %s", c[0], got, c[1])
		}
	}
}

func TestWhatStampsLeaveOut(t *testing.T) {
	chicago, err := time.LoadLocation("America/Chicago")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		calendar  Calendar
		log, want string
	}{
		{written, "Jun  4 00:00:00 x\nJun  4 00:00:01 x\nFeb 29 00:00:00 x", "04T00:00:00 2025-06-04T00:00:01 2024-02-29T00:00:00"},
		{Calendar{Year: 2020}, "Dec 31 23:59:00 x\nJan  1 00:00:00 x\nDec 31 23:59:30 x\nFeb  1 00:00:00 x", "2020-12-31T23:59:00 2021-01-01T00:00:00 2020-12-31T23:59:30 2021-02-01T00:00:00"},
		{Calendar{Year: 2020}, "Jan  1 00:00:00 x\nDec 31 00:00:00 x\nJan  2 00:00:00 x", "2020-01-01T00:00:00 2020-12-31T00:00:00 2021-01-02T00:00:00"},
		{Calendar{Zone: chicago}, "2026-06-02 03:00:00 x\n2026-06-02 03:00:00 CDT x\n2026-11-01 01:30:00 CST x\n2026-06-02 03:00:00 IST x", "02T08:00:00 02T08:00:00 2026-11-01T07:30:00 ?"},
	} {
		if got := times(c.log, c.calendar); got != c.want {
			t.Errorf("%q gave %s, want %s", c.log, got, c.want)
		}
	}
}

// FuzzFind checks that what a Finder remembers never changes its answer.
func FuzzFind(f *testing.F) {
	for _, line := range stamped {
		f.Add(line[:min(len(line), 200)])
	}
	used := NewFinder(written, Style{}, Date{})
	f.Fuzz(func(t *testing.T, line string) {
		times(line, written)
		if got, want := used.Find(line), NewFinder(written, Style{}, Date{}).Find(line); got != want {
			t.Errorf("%q gave %v, then %v", line, want, got)
		}
	})
}
