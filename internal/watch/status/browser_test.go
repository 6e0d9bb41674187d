//go:build services

package status

import (
	"context"
	"flag"
	"iter"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"mrx/internal/watch/progress"
)

var shots = flag.String("shots", "", "keep screenshots in this `directory`")

// browse starts Chromium, which can look up no name and so reaches only loopback.
func browse(t *testing.T) context.Context {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	)...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return ctx
}

func run[T any](ctx context.Context, t *testing.T, action chromedp.Action[T]) T {
	t.Helper()
	result, err := chromedp.Run(ctx, action)
	must(t, err)
	return result
}

// expectSilence fails if the page has logged anything, as it does when the policy blocks something.
func expectSilence(ctx context.Context, t *testing.T, console iter.Seq2[chromedp.ConsoleMessage, error]) {
	t.Helper()
	run(ctx, t, chromedp.Evaluate[chromedp.Void](`console.log("the end")`))
	for message, err := range console {
		must(t, err)
		if message.Text == "the end" {
			return
		}
		t.Errorf("the console says %s", message.Text)
	}
}

func shoot(ctx context.Context, t *testing.T, name string) {
	t.Helper()
	if *shots != "" {
		must(t, os.WriteFile(filepath.Join(*shots, name+".png"), run(ctx, t, chromedp.FullScreenshot(100)), 0o600))
	}
}

func TestTheLivePageFollowsAJobInChromium(t *testing.T) {
	tracker := progress.New(hostile, []string{hostile}, 64<<20)
	url, stop, err := Serve("0", tracker)
	must(t, err)
	ctx := browse(t)
	console := chromedp.Console(ctx)
	must(t, chromedp.Do(ctx, chromedp.Navigate(url), chromedp.WaitVisible(chromedp.CSS(".state.running"))))

	tracker.Phase("map", 100<<20)
	work(tracker, 0, 1, progress.Retry, 5, progress.Done)
	must(t, chromedp.Do(ctx, chromedp.WaitReady(chromedp.CSS("rect.retry"))))
	shoot(ctx, t, "live")

	hostileJob(tracker)
	stop()
	must(t, chromedp.Do(ctx, chromedp.WaitReady(chromedp.CSS(".counters"))))
	shoot(ctx, t, "failed")
	for selector, want := range map[string]string{
		"title": hostile, "h1": hostile, ".bad span": hostile, ".state": "failed", ".counters td": hostile + "   data: \ufffd",
	} {
		if got := run(ctx, t, chromedp.TextContent(chromedp.CSS(selector))); got != want {
			t.Errorf("%s is %q", selector, got)
		}
	}
	if n := run(ctx, t, chromedp.Evaluate[int](`document.querySelectorAll("main :is(script, img, [onerror])").length`)); n != 0 {
		t.Errorf("text became %d elements", n)
	}
	expectSilence(ctx, t, console)
}

func TestTheLivePageSaysWhenTheJobHasVanished(t *testing.T) {
	url, stop, err := Serve("0", progress.New("job", nil, 0))
	must(t, err)
	ctx := browse(t)
	must(t, chromedp.Do(ctx, chromedp.Navigate(url)))
	stop()
	if got := run(ctx, t, chromedp.TextContent(chromedp.CSS(".state.failed"))); got != "no contact" {
		t.Errorf("the state is %q", got)
	}
}

func TestAReportMarksTheTroubleInChromium(t *testing.T) {
	s := simulate(t, "mrx run --key path --reduce count logs/", []string{"ash", "birch", "cedar", "dogwood"}, troubled)
	path := filepath.Join(t.TempDir(), "report.html")
	must(t, os.WriteFile(path, []byte(report(t, s)), 0o600))
	ctx := browse(t)
	console := chromedp.Console(ctx)
	for name, width := range map[string]int64{"report": 1100, "narrow": 400} {
		must(t, chromedp.Do(ctx, chromedp.EmulateViewport(width, 700), chromedp.Navigate("file://"+path)))
		shoot(ctx, t, name)
		if run(ctx, t, chromedp.Evaluate[bool](`document.documentElement.scrollWidth > innerWidth`)) {
			t.Errorf("the page is wider than %d", width)
		}
		fills := run(ctx, t, chromedp.Evaluate[int](`new Set(["phase0", "phase1", "straggler", "retry", "backup", "lost"]
			.map(name => document.querySelector(".attempt." + name))
			.filter(mark => mark.getBoundingClientRect().width > 5)
			.map(mark => getComputedStyle(mark).fill)).size`))
		if fills != 6 {
			t.Errorf("%s: six kinds of attempt show in %d colours", name, fills)
		}
	}
	expectSilence(ctx, t, console)
}
