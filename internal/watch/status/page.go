package status

import (
	"bufio"
	"fmt"
	"html"
	"io"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"

	"mrx/internal/watch/progress"
)

// markup is HTML from this package's source. A string is text, from anywhere.
type markup string

// page draws one Snapshot. It does without html/template, whose calls by name
// make the linker keep every exported method in the binary.
type page struct {
	progress.Snapshot
	out *bufio.Writer // keeps the first error for Flush
}

func newPage(w io.Writer, s progress.Snapshot) *page {
	return &page{s, bufio.NewWriter(w)}
}

// add is Fprintf, but for escaping every string among the values.
func (p *page) add(format markup, values ...any) {
	for i, value := range values {
		if text, isText := value.(string); isText {
			values[i] = html.EscapeString(strings.Map(visible, text))
		}
	}
	_, _ = fmt.Fprintf(p.out, string(format), values...)
}

// visible makes control characters blanks. A line end would also cut a frame of the stream.
func visible(r rune) rune {
	if unicode.IsControl(r) {
		return ' '
	}
	return r
}

// content draws all that changes as the job runs, on one line.
func (p *page) content() {
	p.heading()
	p.add(`<ul class="findings">`)
	for _, f := range diagnose(p.Snapshot) {
		p.add(`<li class="%s"><b>%s</b><span>%s</span></li>`, f.level, f.name, f.text)
	}
	p.add(`</ul>`)
	first, others := p.lanes()
	p.add(`<section class="timeline">`)
	p.phases()
	p.throughput()
	p.memory()
	p.attempts("Attempts", first)
	p.add(`</section><div class="cards">`)
	p.phaseTable()
	p.partitions()
	p.counters()
	p.add(`</div>`)
	if len(others) > 0 {
		p.add(`<section class="timeline">`)
		p.attempts("Other peers", others)
		p.add(`</section>`)
	}
}

func (p *page) heading() {
	state, note := "running", "starting"
	switch {
	case p.Error != "":
		state, note = "failed", ""
	case p.Finished:
		state, note = "done", ""
	case len(p.Phases) > 0:
		phase := p.Phases[len(p.Phases)-1]
		note = phase.Name + ": " + phase.Progress()
	}
	if note == "" {
		note = "started " + p.Started.UTC().Format(time.DateTime) + " UTC"
	}
	p.add(`<header><h1>%s</h1><p><span class="state %s">%s</span>%s</p></header>`, p.Title, state, state, note)

	p.add(`<dl class="figures">`)
	figure := func(name, value string) { p.add(`<div><dt>%s</dt><dd>%s</dd></div>`, name, value) }
	figure("Time", progress.Duration(p.Elapsed))
	if p.Finished {
		figure("Records in", humanize.Comma(p.RecordsIn))
		figure("Records out", humanize.Comma(p.RecordsOut))
	}
	if peak := p.peakResident(); peak > 0 {
		figure("Peak memory", progress.Bytes(peak))
	}
	figure("Spilled", progress.Bytes(p.Spilled))
	figure("Retries", humanize.Comma(int64(p.Retries)))
	figure("Backups", humanize.Comma(int64(p.Backups)))
	p.add(`</dl>`)
}

func (p *page) peakResident() (peak int64) {
	for _, peer := range p.Peers {
		peak = max(peak, peer.PeakResident)
	}
	return peak
}

func (p *page) phaseTable() {
	p.add(`<section><h2>Phases</h2><table><tr><td><th>Time<th>Data<th>Rate<th>Records<th>Tasks`)
	for i, phase := range p.Phases {
		p.add(`<tr><td><i class="%s"></i>%s<td>%s<td>%s<td>%s/s<td>%s<td>%s`,
			phaseClass(i), phase.Name, progress.Duration(phase.Length()), progress.Bytes(phase.Bytes),
			progress.Bytes(phase.Rate()), humanize.Comma(phase.Records), humanize.Comma(int64(phase.Tasks)))
	}
	p.add(`</table></section>`)
}

func (p *page) counters() {
	if len(p.Counters) == 0 {
		return
	}
	p.add(`<section><h2>Counters</h2><table class="counters">`)
	for _, name := range slices.Sorted(maps.Keys(p.Counters)) {
		p.add(`<tr><td>%s<td>%s`, name, humanize.Comma(p.Counters[name]))
	}
	p.add(`</table>`)
	if p.CountersCut {
		p.add(`<p class="note">Only the first %d names are shown; --stats has them all.</p>`, len(p.Counters))
	}
	p.add(`</section>`)
}

// phaseClass names a phase's colour in the style sheet.
func phaseClass(phase int) string { return fmt.Sprint("phase", phase%3) }
