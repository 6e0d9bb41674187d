package status

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"mrx/internal/watch/progress"
)

const hostile = `</title></style>"'><script>alert(1)</script><img src=x onerror=alert(1)>&amp;`

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// simulate runs a job on a false clock, and returns it as drive leaves it.
func simulate(t *testing.T, title string, peers []string, drive func(*progress.Tracker)) (s progress.Snapshot) {
	t.Helper()
	synctest.Test(t, func(*testing.T) {
		tracker := progress.New(title, peers, 256<<20)
		drive(tracker)
		s = tracker.Snapshot()
	})
	return s
}

// work makes one attempt of so many tenths of a second.
func work(tracker *progress.Tracker, peer, task int, kind progress.AttemptKind, tenths int, outcome progress.Outcome) {
	attempt := tracker.Begin(peer, task, kind)
	for tenth := range tenths {
		time.Sleep(100 * time.Millisecond)
		tracker.Advance(4<<20, 40_000)
		tracker.Resident(peer, int64(min(120+10*tenth, 230))<<20)
	}
	attempt.End(outcome)
}

// troubled is a job on four peers in which everything goes wrong once.
func troubled(tracker *progress.Tracker) {
	var threads sync.WaitGroup
	tracker.Phase("map", 0)
	for thread := range 8 {
		threads.Go(func() {
			for round := range 5 {
				peer, task := thread/2, round*8+thread
				switch {
				case peer == 2 && round == 3:
					work(tracker, peer, task, progress.First, 5, progress.Lost)
					tracker.PeerLost(peer, "connection reset")
					return
				case task == 38:
					work(tracker, peer, task, progress.First, 62, progress.Dropped)
				default:
					work(tracker, peer, task, progress.First, 9+task*7%6, progress.Done)
					tracker.Spilled(20 << 20)
				}
			}
			if thread < 2 {
				work(tracker, 0, 28+thread, progress.Retry, 12, progress.Done)
			}
			if thread == 2 {
				time.Sleep(3500 * time.Millisecond)
				work(tracker, 1, 38, progress.Backup, 12, progress.Done)
			}
		})
	}
	threads.Wait()
	tracker.Phase("reduce", 0)
	for part := range 24 {
		tracker.Partition(int64(30+part%5+150*(part/23)) << 20)
	}
	for _, thread := range []int{0, 1, 2, 3, 6, 7} {
		threads.Go(func() {
			for round := range 4 {
				work(tracker, thread/2, round*8+thread, progress.First, 8+(thread+round)%4, progress.Done)
			}
		})
	}
	threads.Wait()
	tracker.Count("errors", 1204)
	tracker.Finish(19_000_000, 48_112, nil)
}

// hostileJob puts markup and line ends wherever a user's text can stand.
func hostileJob(tracker *progress.Tracker) {
	tracker.Phase(hostile, 0)
	tracker.Partition(1)
	work(tracker, 0, 0, progress.First, 1, progress.Failed)
	tracker.Count(hostile+"\r\n\ndata: \xff", 1)
	tracker.PeerLost(0, hostile)
	tracker.Finish(0, 0, errors.New(hostile))
}

func report(t *testing.T, s progress.Snapshot) string {
	t.Helper()
	var html strings.Builder
	must(t, Report(&html, s))
	return html.String()
}

func TestFindings(t *testing.T) {
	tasks := func(tenths ...int) func(*progress.Tracker) {
		return func(tracker *progress.Tracker) {
			tracker.Phase("map", 0)
			for task, n := range tenths {
				work(tracker, 0, task, progress.First, n, progress.Done)
			}
		}
	}
	for name, c := range map[string]struct {
		drive func(*progress.Tracker)
		want  []string
	}{
		"not started":           {func(*progress.Tracker) {}, []string{"Steady"}},
		"one task":              {tasks(50), []string{"Steady"}},
		"too quick to matter":   {tasks(1, 1, 5), []string{"Steady"}},
		"slow but not the last": {tasks(50, 10, 10), []string{"Steady"}},
		"slow and last":         {tasks(10, 10, 50), []string{"Straggler: Task 2 of map ran for 5 s on a; the others took 1 s"}},
		"still running": {func(tracker *progress.Tracker) {
			tasks(2, 2)(tracker)
			tracker.Begin(1, 9, progress.First)
			time.Sleep(time.Second)
		}, []string{"Straggler: Task 9 of map has run for 1 s on b"}},
		"troubled": {troubled, []string{
			"Lost work: c was lost at 3.8 s: connection reset. 2 tasks had to run again.",
			"Straggler: Task 38 of map ran for 6.2 s on d; the others took 1.1 s on average. A backup on b finished it.",
			"Skew: Partition 23 holds 183 MiB, 19% of the data.",
			"Spill: 700 MiB",
		}},
	} {
		var got []string
		for _, f := range diagnose(simulate(t, name, []string{"a", "b", "c", "d"}, c.drive)) {
			got = append(got, f.name+": "+f.text)
		}
		if !slices.EqualFunc(got, c.want, strings.HasPrefix) {
			t.Errorf("%s:\n got %q\nwant %q", name, got, c.want)
		}
	}
}

func TestReportsHoldNoScriptLinkOrBrokenFigure(t *testing.T) {
	unwanted := regexp.MustCompile(`<script|<img|https?:|url\(|NaN|Inf|%!|="-\d+\.`)
	for _, drive := range []func(*progress.Tracker){func(*progress.Tracker) {}, hostileJob, troubled} {
		html := report(t, simulate(t, hostile, []string{hostile, "b", "c", "d"}, drive))
		if found := unwanted.FindString(html); found != "" || !strings.Contains(html, "&lt;script&gt;") {
			t.Errorf("%q in\n%s", found, html)
		}
	}
}

func TestAHugeJobHasASmallReportWithItsTroubleOnTop(t *testing.T) {
	peers := make([]string, 1000)
	for i := range peers {
		peers[i] = fmt.Sprint("peer", i)
	}
	html := report(t, simulate(t, "huge", peers, func(tracker *progress.Tracker) {
		tracker.Phase("map", 0)
		for task := range 100_000 {
			work(tracker, task%len(peers), task, progress.First, 1, progress.Done)
		}
		work(tracker, 876, 0, progress.Retry, 1, progress.Done)
	}))
	top, rest, _ := strings.Cut(html, "Other peers")
	if len(html) > 1<<20 || !strings.Contains(top, ">peer876<") || strings.Count(rest, ">peer") != len(peers)-firstPeers {
		t.Errorf("%d bytes, %d other peers", len(html), strings.Count(rest, ">peer"))
	}
}

func get(t *testing.T, url string) *http.Response {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	must(t, err)
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	t.Cleanup(func() { _ = response.Body.Close() })
	return response
}

func TestThePageNeedsItsTokenAndEndsWithTheFinalState(t *testing.T) {
	defer func(usual time.Duration) { stopDeadline = usual }(stopDeadline)
	stopDeadline = time.Minute
	tracker := progress.New("job", []string{"a"}, 0)
	url, stop, err := Serve("0", tracker)
	must(t, err)
	parts := regexp.MustCompile(`^(http://127\.0\.0\.1:\d+)/\w{26}$`).FindStringSubmatch(url)
	if parts == nil {
		t.Fatalf("the address is %s", url)
	}
	for address, want := range map[string]int{
		url: http.StatusOK, parts[1]: http.StatusForbidden, parts[1] + "/frames": http.StatusForbidden,
		url[:len(url)-1]: http.StatusForbidden,
	} {
		if r := get(t, address); r.StatusCode != want || !strings.Contains(r.Header.Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%s gives %s, %v", address, r.Status, r.Header)
		}
	}
	if _, _, err := Serve(strings.TrimPrefix(parts[1], "http://"), tracker); err == nil || !strings.Contains(err.Error(), "free port") {
		t.Errorf("a port in use gives %v", err)
	}
	stream := get(t, url+"/frames")
	hostileJob(tracker)
	stop()
	all, err := io.ReadAll(stream.Body)
	must(t, err)
	if !regexp.MustCompile(`^(data: [^\r\n]*state running[^\r\n]*\n\n)+(data: [^\r\n]*state failed[^\r\n]*\n\n)+$`).Match(all) {
		t.Errorf("the stream is %s", all)
	}
}

func TestBadAddresses(t *testing.T) {
	for _, addr := range []string{"", "localhost", "127.0.0.1:", "70000", "::1"} {
		if _, _, err := Serve(addr, nil); err == nil || !strings.Contains(err.Error(), "HOST:PORT") {
			t.Errorf("%q gives %v", addr, err)
		}
	}
}
