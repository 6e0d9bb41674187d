package progress

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
)

const (
	prefix = "mrx: "
	// The bar leaves figuresWidth columns free, so that it holds still as the figures change.
	figuresWidth   = 48
	minBar, maxBar = 8, 40
)

// Bytes words a size in the binary units of --memory.
func Bytes(n int64) string { return humanize.IBytes(uint64(max(n, 0))) }

// Duration words a length of time to two or three digits.
func Duration(d time.Duration) string {
	switch seconds := int(d.Round(time.Second).Seconds()); {
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case seconds < 10:
		return strings.TrimSuffix(fmt.Sprintf("%.1f", d.Seconds()), ".0") + " s"
	case seconds < 60:
		return fmt.Sprintf("%d s", seconds)
	case seconds < 3600:
		return strings.TrimSuffix(fmt.Sprintf("%d min %d s", seconds/60, seconds%60), " 0 s")
	default:
		return strings.TrimSuffix(fmt.Sprintf("%d h %d min", seconds/3600, seconds/60%60), " 0 min")
	}
}

// Quantity words a count of things, as in "1 task" and "1,024 tasks".
func Quantity[N int | int64](n N, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return humanize.Comma(int64(n)) + " " + thing + "s"
}

// Rate is the phase's mean, in bytes a second.
func (p Phase) Rate() int64 {
	return int64(float64(p.Bytes) / max(p.Length(), time.Millisecond).Seconds())
}

// Progress words how far a running phase has come.
func (p Phase) Progress() string {
	rate := p.Rate()
	// A total that has been passed was only an estimate.
	if p.Total <= 0 || p.Bytes > p.Total {
		return fmt.Sprintf("%s, %s, %s/s", Quantity(p.Records, "record"), Bytes(p.Bytes), Bytes(rate))
	}
	text := fmt.Sprintf("%d%% of %s, %s/s", p.Bytes*100/p.Total, Bytes(p.Total), Bytes(rate))
	const year = 365 * 24 * 60 * 60
	if left := (p.Total-p.Bytes)/max(rate, 1) + 1; rate > 0 && p.Bytes < p.Total && left < year {
		text += ", " + Duration(time.Duration(left)*time.Second) + " left"
	}
	return text
}

// barLine draws a running phase in at most width columns.
func barLine(p Phase, width int, colour bool) string {
	figures := p.Progress()
	room := min(width-len(p.Name)-2-max(figuresWidth, len(figures)), maxBar)
	if p.Total <= 0 || p.Bytes > p.Total || room < minBar {
		line := p.Name + ": " + figures
		return line[:min(len(line), width)]
	}
	style := mpb.BarStyle()
	if colour {
		cyan := func(s string) string { return "\x1b[36m" + s + "\x1b[0m" }
		style = style.FillerMeta(cyan).TipMeta(cyan)
	}
	var bar strings.Builder
	// A strings.Builder never fails.
	_ = style.Build().Fill(&bar, decor.Statistics{AvailableWidth: room, Total: p.Total, Current: p.Bytes})
	return p.Name + " " + bar.String() + " " + figures
}

func closingLine(s Snapshot) string {
	spill := "nothing"
	if s.Spilled > 0 {
		spill = Bytes(s.Spilled)
	}
	if s.Error != "" {
		return fmt.Sprintf("%sstopped after %s, %s spilled\n", prefix, Duration(s.Elapsed), spill)
	}
	return fmt.Sprintf("%sdone in %s: %s in, %s out, %s spilled\n",
		prefix, Duration(s.Elapsed), Quantity(s.RecordsIn, "record"), humanize.Comma(s.RecordsOut), spill)
}
