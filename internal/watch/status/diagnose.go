package status

import (
	"fmt"
	"strings"
	"time"

	"mrx/internal/watch/progress"
)

const (
	// A task or a partition stands out at this many times the mean of the others.
	outlier = 3
	// Less than this is not worth anyone's attention.
	leastDelay     = 500 * time.Millisecond
	leastPartition = 8 << 20
	lostPeersNamed = 3
)

// A finding is one reason why the job takes as long as it does.
type finding struct {
	level      string // bad, warn or fine, in the style sheet
	name, text string
}

func diagnose(s progress.Snapshot) []finding {
	var found []finding
	add := func(level, name, text string) { found = append(found, finding{level, name, text}) }
	if s.Error != "" {
		add("bad", "Failed", s.Error)
	}
	if text := lostWork(s); text != "" {
		add("bad", "Lost work", text)
	}
	for _, late := range stragglers(s) {
		add("warn", "Straggler", late.describe(s))
	}
	for _, phase := range s.Phases {
		if parts := phase.Partitions; oversized(parts, parts.Largest) {
			add("warn", "Skew", fmt.Sprintf("Partition %d holds %s, %d%% of the data. Look for a very common key.",
				parts.LargestIndex, progress.Bytes(parts.Largest), parts.Largest*100/parts.Total))
		}
	}
	if s.Spilled > 0 {
		add("warn", "Spill", fmt.Sprintf("%s went to scratch files. More than %s of --memory, or a faster --tmp, may help.",
			progress.Bytes(s.Spilled), progress.Bytes(s.MemoryLimit)))
	}
	if len(found) == 0 {
		add("fine", "Steady", "No straggler, skew, spill or lost work."+longestPhase(s))
	}
	return found
}

func longestPhase(s progress.Snapshot) string {
	for _, phase := range s.Phases {
		if len(s.Phases) > 1 && phase.Length() > s.Elapsed/2 {
			return fmt.Sprintf(" %.0f%% of the time went to %s.", percent(phase.Length(), s.Elapsed), phase.Name)
		}
	}
	return ""
}

func lostWork(s progress.Snapshot) string {
	var sentences []string
	lost := 0
	for _, peer := range s.Peers {
		if !peer.Lost {
			continue
		}
		lost++
		if lost <= lostPeersNamed {
			sentences = append(sentences,
				fmt.Sprintf("%s was lost at %s: %s.", peer.Name, progress.Duration(peer.LostAt), peer.LostBecause))
		}
	}
	if lost > lostPeersNamed {
		sentences = append(sentences, progress.Quantity(lost, "peer")+" were lost in all.")
	}
	if s.Retries > 0 {
		sentences = append(sentences, progress.Quantity(s.Retries, "task")+" had to run again.")
	}
	return strings.Join(sentences, " ")
}

func oversized(parts progress.Partitions, size int64) bool {
	return parts.Count > 1 && size >= leastPartition && size > outlier*(parts.Total-size)/int64(parts.Count-1)
}

// A straggler is an attempt that held its phase up.
type straggler struct {
	progress.Span
	usual time.Duration // the mean of the phase's other tasks
}

// stragglers returns each phase's longest attempt, if it stands out and lasted
// into the phase's last tenth: one that ended earlier kept nobody waiting.
func stragglers(s progress.Snapshot) []straggler {
	longest := make([]progress.Span, len(s.Phases))
	for _, span := range s.Spans {
		phase := s.Phases[span.Phase]
		if span.Outcome != progress.Lost && span.To >= phase.To-phase.Length()/10 &&
			span.Length() > longest[span.Phase].Length() {
			longest[span.Phase] = span
		}
	}
	var found []straggler
	for i, span := range longest {
		others, busy := s.Phases[i].Tasks, s.Phases[i].Busy
		if span.Outcome == progress.Done {
			others, busy = others-1, busy-span.Length()
		}
		if others == 0 {
			continue
		}
		usual := busy / time.Duration(others)
		if span.Length() > outlier*usual && span.Length()-usual > max(leastDelay, s.Elapsed/20) {
			found = append(found, straggler{span, usual})
		}
	}
	return found
}

func (late straggler) describe(s progress.Snapshot) string {
	verb := "ran"
	if late.Outcome == progress.Running {
		verb = "has run"
	}
	text := fmt.Sprintf("Task %d of %s %s for %s on %s; the others took %s on average.",
		late.Task, s.Phases[late.Phase].Name, verb, progress.Duration(late.Length()),
		s.Peers[late.Peer].Name, progress.Duration(late.usual))
	for _, span := range s.Spans {
		if span.Phase == late.Phase && span.Task == late.Task && span != late.Span &&
			span.Kind == progress.Backup && span.Outcome == progress.Done {
			return text + " A backup on " + s.Peers[span.Peer].Name + " finished it."
		}
	}
	return text
}
