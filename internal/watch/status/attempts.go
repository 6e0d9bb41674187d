package status

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"mrx/internal/watch/progress"
)

// firstPeers is how many peers stand in the timeline. Any others end the page.
const firstPeers = 16

// peerLanes holds a peer's attempts, so arranged that none in a lane overlap.
type peerLanes struct {
	progress.Peer
	lanes [][]progress.Span
	// concern is how long its slowest attempt took, or the whole job if anything went wrong on it.
	concern time.Duration
}

// lanes arranges every peer's attempts. Of many peers, those of most concern come first.
func (p *page) lanes() (first, others []peerLanes) {
	peers := make([]peerLanes, len(p.Peers))
	for i, peer := range p.Peers {
		peers[i].Peer = peer
		if peer.Lost {
			peers[i].concern = p.Elapsed
		}
	}
	byStart := func(a, b progress.Span) int { return cmp.Or(cmp.Compare(a.From, b.From), a.Task-b.Task) }
	for _, span := range slices.SortedFunc(slices.Values(p.Spans), byStart) {
		peer := &peers[span.Peer]
		free := slices.IndexFunc(peer.lanes, func(lane []progress.Span) bool { return lane[len(lane)-1].To <= span.From })
		if free < 0 {
			free, peer.lanes = len(peer.lanes), append(peer.lanes, nil)
		}
		peer.lanes[free] = append(peer.lanes[free], span)
		peer.concern = max(peer.concern, span.Length())
		if !span.Plain() {
			peer.concern = p.Elapsed
		}
	}
	if len(peers) <= firstPeers {
		return peers, nil
	}
	slices.SortStableFunc(peers, func(a, b peerLanes) int { return cmp.Compare(b.concern, a.concern) })
	return peers[:firstPeers], peers[firstPeers:]
}

func (p *page) attempts(title string, peers []peerLanes) {
	p.add(`<h2>%s</h2><p class="legend">`, title)
	for _, class := range []string{"straggler", "retry", "backup", "lost", "dropped"} {
		p.add(`<span><i class="%s"></i>%s</span>`, class, class)
	}
	p.add(`</p>`)
	late := stragglers(p.Snapshot)
	for _, peer := range peers {
		p.peerRow(peer, late)
	}
	p.axis()
}

func (p *page) peerRow(peer peerLanes, late []straggler) {
	const minHeight, maxHeight = 32, 96
	lanes := max(len(peer.lanes), 1)
	laneHeight := max(min((minHeight+lanes-1)/lanes+4, maxHeight/lanes), 3)
	height := lanes * laneHeight
	note := progress.Quantity(peer.Tasks, "task")
	if peer.PeakResident > 0 {
		note += ", " + progress.Bytes(peer.PeakResident)
	}
	p.row(peer.Name, note, height)
	for phase, fold := range peer.Folded {
		if fold.Attempts > 0 {
			p.stretch("folded "+phaseClass(phase), fold.Interval, 0, height, progress.Quantity(fold.Attempts, "shorter attempt"))
		}
	}
	for i, lane := range peer.lanes {
		for _, span := range lane {
			slow := slices.ContainsFunc(late, func(s straggler) bool { return s.Span == span })
			class := spanClass(span, slow)
			p.stretch("attempt "+class, span.Interval, i*laneHeight, laneHeight, p.spanTip(span))
			if slow || !span.Plain() {
				p.caption(class, span.Interval, i*laneHeight, laneHeight, class) // for eyes that colour does not serve
			}
		}
	}
	if peer.Lost {
		p.stretch("gone", progress.Interval{From: peer.LostAt, To: p.Elapsed}, 0, height, peer.LostBecause)
		p.add(`<text x="100%%" dx="-6" y="50%%" dy="4" text-anchor="end">peer lost</text>`)
	}
	p.endRow()
}

// spanClass names a span's colour in the style sheet, and what is wrong with it if anything is.
func spanClass(span progress.Span, slow bool) string {
	switch {
	case span.Outcome == progress.Lost:
		return "lost"
	case span.Outcome == progress.Failed:
		return "failed"
	case slow:
		return "straggler"
	case span.Kind == progress.Retry:
		return "retry"
	case span.Kind == progress.Backup:
		return "backup"
	case span.Outcome == progress.Dropped:
		return "dropped"
	}
	return phaseClass(span.Phase)
}

func (p *page) spanTip(span progress.Span) string {
	kinds := [...]string{progress.First: "", progress.Retry: "retry of ", progress.Backup: "backup of "}
	outcomes := [...]string{
		progress.Running: "running for", progress.Done: "done in", progress.Lost: "lost after",
		progress.Dropped: "dropped after", progress.Failed: "failed after",
	}
	return fmt.Sprintf("%s%s task %d: %s %s",
		kinds[span.Kind], p.Phases[span.Phase].Name, span.Task, outcomes[span.Outcome], progress.Duration(span.Length()))
}
