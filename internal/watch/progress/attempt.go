package progress

import (
	"cmp"
	"slices"
)

// maxSpans bounds the ended attempts that are kept one by one.
const maxSpans = 2048

// AttemptKind says why an attempt was started.
type AttemptKind uint8

// The kinds of attempt.
const (
	First  AttemptKind = iota
	Retry              // an earlier one was lost
	Backup             // an earlier one is slow
)

// Outcome says how an attempt ended.
type Outcome uint8

// The outcomes of an attempt.
const (
	Running Outcome = iota // none yet
	Done
	Lost
	Dropped // cancelled, or beaten by another attempt
	Failed
)

// A Span is one attempt at a task.
type Span struct {
	Interval
	Phase, Peer int // indexes into the Snapshot
	Task        int
	Kind        AttemptKind
	Outcome     Outcome
}

// Plain reports whether nothing has gone wrong with the task.
func (s Span) Plain() bool {
	return s.Kind == First && (s.Outcome == Done || s.Outcome == Running)
}

// An Attempt is a Span that is still to be ended.
type Attempt struct {
	tracker *Tracker
	number  int
}

// Begin records that a peer has started on a task of the current phase.
func (t *Tracker) Begin(peer, task int, kind AttemptKind) Attempt {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.phase()
	t.job.Attempts++
	switch kind {
	case First:
	case Retry:
		t.job.Retries++
	case Backup:
		t.job.Backups++
	}
	t.running[t.job.Attempts] = Span{
		Interval: Interval{From: t.now()}, Phase: len(t.job.Phases) - 1, Peer: peer, Task: task, Kind: kind,
	}
	return Attempt{t, t.job.Attempts}
}

// End records the outcome. Only the first call counts.
func (a Attempt) End(outcome Outcome) {
	a.tracker.mu.Lock()
	defer a.tracker.mu.Unlock()
	a.tracker.end(a.number, outcome)
}

func (t *Tracker) end(number int, outcome Outcome) {
	span, running := t.running[number]
	if !running {
		return
	}
	delete(t.running, number)
	span.To, span.Outcome = t.now(), outcome
	if outcome == Done {
		t.job.Peers[span.Peer].Tasks++
		t.job.Phases[span.Phase].Tasks++
		t.job.Phases[span.Phase].Busy += span.Length()
	}
	if len(t.job.Spans) == maxSpans {
		t.foldSpans()
	}
	t.job.Spans = append(t.job.Spans, span)
}

// foldSpans keeps the longest quarter of the spans, then as many of those that
// went wrong, and folds the rest.
func (t *Tracker) foldSpans() {
	const quarter = maxSpans / 4
	spans := t.job.Spans
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(b.Length(), a.Length()) })
	kept := spans[:quarter]
	for _, span := range spans[quarter:] {
		if !span.Plain() && len(kept) < 2*quarter {
			kept = append(kept, span)
		} else {
			t.job.Peers[span.Peer].fold(span)
		}
	}
	t.job.Spans = kept
}

func (p *Peer) fold(span Span) {
	for len(p.Folded) <= span.Phase {
		p.Folded = append(p.Folded, Fold{})
	}
	f := &p.Folded[span.Phase]
	if f.Attempts == 0 {
		f.Interval = span.Interval
	}
	f.From, f.To = min(f.From, span.From), max(f.To, span.To)
	f.Attempts++
}
