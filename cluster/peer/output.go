package peer

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"mrx/cluster/worker"
	"mrx/internal/output/publish"
)

// trialPatience is how long a peer may take to show that it reaches the destination.
const trialPatience = 5 * time.Second

// delegation is how a team's peers write the output.
type delegation struct {
	frame publish.PartFrame
	// reaches says which peers do. The others send what they would write to the coordinator.
	reaches []atomic.Bool
	// newSlot is nil if tasks come with their slots.
	newSlot func(part int) (publish.Slot, error)
}

// assign completes one attempt's order to write.
func (d *delegation) assign(peer int, t worker.Task) (w worker.Write, err error) {
	if !d.reaches[peer].Load() {
		return w, nil
	}
	w.Slot, w.Frame = t.Write.Slot, d.frame
	if d.newSlot != nil {
		w.Slot, err = d.newSlot(t.Part)
	}
	return w, err
}

// delegate has the peers that pass a trial write the output, and reports whether any has passed.
func (t *Team) delegate(ctx context.Context, d *delegation, trial func(context.Context, *remote) error) bool {
	d.reaches = make([]atomic.Bool, len(t.remotes))
	passed := make([]bool, len(t.remotes))
	_ = t.eachPeer(func(i int) error { // one that fails still has the coordinator
		ctx, cancel := context.WithTimeout(ctx, trialPatience)
		defer cancel()
		passed[i] = trial(ctx, t.remotes[i]) == nil
		d.reaches[i].Store(passed[i])
		return nil
	})
	t.delegation = d
	return slices.Contains(passed, true)
}

// ShareParts lets those peers write parts whose files this process can see. It reports whether there is one.
func (t *Team) ShareParts(ctx context.Context, destination *publish.Destination, frame publish.PartFrame) bool {
	return destination.Share() && t.delegate(ctx, &delegation{frame: frame, newSlot: destination.NewSlot}, func(ctx context.Context, r *remote) error {
		slot, err := destination.NewSlot(0)
		if err != nil {
			return err
		}
		a, err := r.ask(ctx, request{Output: &outputting{Try: &slot}})
		if err != nil {
			return err
		}
		a.Result.Filled.Slot = slot
		return destination.Check(a.Result.Filled)
	})
}

// ShareFile lets the peers of this machine write stretches of one file. It reports whether there is one.
// Other machines may not: their caches can write back whole pages, and so undo a neighbour's bytes.
func (t *Team) ShareFile(ctx context.Context, destination *publish.Destination) bool {
	file, isFile := destination.ShareFile()
	machine := machineID()
	return isFile && machine != "" && t.delegate(ctx, new(delegation), func(ctx context.Context, r *remote) error {
		if r.machine != machine {
			return errElsewhere
		}
		_, err := r.ask(ctx, request{Output: &outputting{Open: &file}})
		return err
	})
}

// Portions is a result that stays on the peers' own disks.
type Portions struct {
	team   *Team
	target publish.Target
	moves  [][]publish.Move // by peer
}

// OpenPortions has every peer prepare the target on its own disk.
func (t *Team) OpenPortions(ctx context.Context, target publish.Target, frame publish.PartFrame) (*Portions, error) {
	p := &Portions{team: t, target: target, moves: make([][]publish.Move, len(t.remotes))}
	newSlot := func(int) (publish.Slot, error) { return publish.Slot{Path: rand.Text()}, nil }
	t.delegate(ctx, &delegation{frame: frame, newSlot: newSlot}, func(context.Context, *remote) error { return nil })
	err := p.tell(ctx, func(int) outputting { return outputting{Portion: target.Path} })
	if err != nil {
		p.withdraw()
	}
	return p, err
}

// Take accepts a part that a peer has written.
func (p *Portions) Take(peer, part int, filled publish.Filled) error {
	p.moves[peer] = append(p.moves[peer], publish.Move{Slot: filled.Path, Name: p.target.PartName(part)})
	return nil
}

// Commit has all parts put in place, and only then the marks of success.
func (p *Portions) Commit() error {
	ctx := context.Background() // each request has the peers' timeout
	err := p.tell(ctx, func(peer int) outputting { return outputting{Move: p.moves[peer]} })
	if err == nil {
		err = p.tell(ctx, func(int) outputting { return outputting{Mark: true} })
	}
	if err != nil {
		p.withdraw()
	}
	return err
}

func (p *Portions) withdraw() {
	// A peer that does not hear this withdraws an unmarked portion when it drops the job.
	_ = p.tell(context.Background(), func(int) outputting { return outputting{Withdraw: true} })
}

func (p *Portions) tell(ctx context.Context, step func(peer int) outputting) error {
	return p.team.eachPeer(func(i int) error {
		o := step(i)
		if _, err := p.team.remotes[i].ask(ctx, request{Output: &o}); err != nil {
			return fmt.Errorf("cannot write %s: %w", p.target.Path, err)
		}
		return nil
	})
}
