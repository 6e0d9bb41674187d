package status

import (
	"fmt"
	"time"

	"mrx/internal/watch/progress"
)

// Charts are SVG, because the policy forbids style attributes, and are measured
// in percent, so that they stretch while their text does not.

func percent[N ~int | ~int64](part, whole N) float64 {
	return 100 * float64(part) / float64(max(whole, 1))
}

// x is where a moment lies on the time axis, which all the timeline's rows share.
func (p *page) x(moment time.Duration) float64 { return percent(min(moment, p.Elapsed), p.Elapsed) }

// row opens a row of the timeline, which endRow closes.
func (p *page) row(name, note string, height int) {
	p.add(`<div class="label"><b title="%s">%s</b><span>%s</span></div>`, name, name, note)
	p.add(`<svg role="img" aria-label="%s" height="%d">`, name, height)
}

func (p *page) endRow() { p.add(`</svg>`) }

// stretch draws an interval as a bar, wide enough to be seen.
func (p *page) stretch(class string, i progress.Interval, y, height int, tip string) {
	p.add(`<rect class="%s" x="%.2f%%" width="%.2f%%" y="%d" height="%d"><title>%s</title></rect>`,
		class, p.x(i.From), max(p.x(i.Length()), 0.15), y, height, tip)
}

// column draws a bar that stands on the chart's floor.
func (p *page) column(class string, x, width, height float64, tip string) {
	p.add(`<rect class="%s" x="%.2f%%" width="%.2f%%" y="%.1f%%" height="%.1f%%"><title>%s</title></rect>`,
		class, x, width, 100-height, height, tip)
}

// caption writes on a stretch that has room for it. The inner svg clips it on a narrow screen.
func (p *page) caption(class string, i progress.Interval, y, height int, text string) {
	const lineHeight = 14
	if width := p.x(i.Length()); width > float64(len(text)) && height >= lineHeight {
		p.add(`<svg x="%.2f%%" width="%.2f%%"><text class="caption %s" x="6" y="%d" dy="4">%s</text></svg>`,
			p.x(i.From), width, class, y+height/2, text)
	}
}

// level draws a line across a chart.
func (p *page) level(height float64) {
	p.add(`<line class="level" x2="100%%" y1="%.1f%%" y2="%.1f%%"/>`, 100-height, 100-height)
}

func (p *page) phases() {
	const height = 24
	p.row("Phases", "", height)
	for i, phase := range p.Phases {
		label := phase.Name + " " + progress.Duration(phase.Length())
		p.stretch(phaseClass(i), phase.Interval, 0, height, label)
		p.caption(phaseClass(i), phase.Interval, 0, height, label)
	}
	p.endRow()
}

// sampled returns the time that a sample covers, which for the last is less than a step.
func (p *page) sampled(i int) progress.Interval {
	return progress.Interval{From: time.Duration(i) * p.Step, To: min(time.Duration(i+1)*p.Step, p.Elapsed)}
}

// rates gives bytes a second for each sample, blended with its neighbours,
// since threads report in bursts that would show as a comb.
func (p *page) rates(bytes func(progress.Sample) int64) (rates []int64, peak int64) {
	for i, sample := range p.Samples {
		sum, length := bytes(sample), p.sampled(i).Length()
		for j := max(i-1, 0); j < min(i+2, len(p.Samples)); j++ {
			sum, length = sum+bytes(p.Samples[j]), length+p.sampled(j).Length()
		}
		rates = append(rates, int64(float64(sum)/max(length, time.Millisecond).Seconds()))
		peak = max(peak, rates[i])
	}
	return rates, peak
}

func (p *page) throughput() {
	work, peak := p.rates(func(s progress.Sample) int64 { return s.Bytes })
	p.row("Throughput", "peak "+progress.Bytes(peak)+"/s", 72)
	phase := 0
	for i, rate := range work {
		span := p.sampled(i)
		for phase+1 < len(p.Phases) && p.Phases[phase+1].From <= span.From+span.Length()/2 {
			phase++
		}
		p.sample(phaseClass(phase), i, percent(rate, peak), progress.Bytes(rate)+"/s")
	}
	p.endRow()
	if p.Spilled == 0 {
		return
	}
	spill, peak := p.rates(func(s progress.Sample) int64 { return s.Spilled })
	p.row("Spill", "peak "+progress.Bytes(peak)+"/s", 36)
	for i, rate := range spill {
		p.sample("spill", i, percent(rate, peak), progress.Bytes(rate)+"/s")
	}
	p.endRow()
}

func (p *page) memory() {
	peak := p.peakResident()
	if peak == 0 {
		return
	}
	top := max(peak, p.MemoryLimit) * 3 / 2 // with room for the limit's name
	p.row("Memory", "peak "+progress.Bytes(peak), 52)
	var resident int64
	for i, sample := range p.Samples {
		if sample.Resident > 0 {
			resident = sample.Resident
		}
		p.sample("memory", i, percent(resident, top), progress.Bytes(resident))
	}
	p.level(percent(p.MemoryLimit, top))
	p.add(`<text x="100%%" dx="-6" y="12" text-anchor="end">limit %s</text>`, progress.Bytes(p.MemoryLimit))
	p.endRow()
}

func (p *page) sample(class string, i int, height float64, value string) {
	if span := p.sampled(i); height > 0 {
		// Neighbours overlap a little, or rounding would leave seams.
		p.column(class, p.x(span.From), p.x(span.Length())+0.02, height, value+" at "+progress.Duration(span.From))
	}
}

// axis marks round moments, at most eight of them.
func (p *page) axis() {
	step := (p.Elapsed/8 + time.Hour).Truncate(time.Hour)
	for _, unit := range []time.Duration{time.Minute, time.Second, 100 * time.Millisecond, time.Millisecond} {
		for _, n := range []time.Duration{30, 20, 10, 5, 2, 1} {
			if p.Elapsed/(n*unit) < 8 {
				step = min(step, n*unit)
			}
		}
	}
	p.add(`<div></div><svg class="axis" height="20">`)
	for at := step; at < p.Elapsed*97/100; at += step {
		p.add(`<line x1="%.2f%%" x2="%.2f%%" y2="4"/><text x="%.2f%%" y="16" text-anchor="middle">%s</text>`,
			p.x(at), p.x(at), p.x(at), progress.Duration(at))
	}
	p.endRow()
}

func (p *page) partitions() {
	for _, phase := range p.Phases {
		parts := phase.Partitions
		if parts.Total == 0 {
			continue
		}
		mean := parts.Total / int64(parts.Count)
		p.add(`<section><h2>Partition sizes <span>%d in %s: mean %s, largest %s</span></h2>`,
			parts.Count, phase.Name, progress.Bytes(mean), progress.Bytes(parts.Largest))
		p.add(`<svg role="img" aria-label="Partition sizes" height="84">`)
		width, top := 100/float64(max(len(parts.Sizes), 8)), parts.Largest*11/10
		for i, size := range parts.Sizes {
			class, tip := "partition", fmt.Sprintf("partition %d: %s", i, progress.Bytes(size))
			if parts.Shift > 0 {
				last := min((i+1)<<parts.Shift, parts.Count) - 1
				tip = fmt.Sprintf("partitions %d to %d: up to %s", i<<parts.Shift, last, progress.Bytes(size))
			}
			if oversized(parts, size) {
				class = "warn"
			}
			p.column(class, (float64(i)+0.1)*width, 0.8*width, percent(size, top), tip)
		}
		p.level(percent(mean, top))
		p.add(`</svg></section>`)
	}
}
