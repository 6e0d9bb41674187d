package peer

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"mrx/cluster/worker"
	"mrx/internal/output/parquet"
	"mrx/internal/output/publish"
)

// trialPatience is how long a peer may take to show that it reaches the destination.
const trialPatience = 5 * time.Second

// delegation is how a team's peers write the output.
type delegation struct {
	frame publish.PartFrame
	// reaches says which peers do. The others send what they would write to the coordinator.
	reaches []atomic.Bool
	// afar says which write one file from another machine.
	afar []bool
	// newSlot is nil if tasks come with their slots.
	newSlot func(part int, folder string) (publish.Slot, error)
}

// assign completes one attempt's order to write.
func (d *delegation) assign(peer int, t worker.Task) (worker.Write, error) {
	w := worker.Write{Frame: d.frame, Survey: t.Write.Survey}
	if w.Survey || !d.reaches[peer].Load() {
		return w, nil
	}
	if d.newSlot == nil {
		w.Slots = slices.Clone(t.Write.Slots)
		w.Slots[0].Afar = d.afar[peer]
		return w, nil
	}
	folders := t.Write.Folders
	if !d.frame.Folders {
		folders = []string{""}
	}
	for _, folder := range folders {
		slot, err := d.newSlot(t.Part, folder)
		if err != nil {
			return w, err
		}
		w.Slots = append(w.Slots, slot)
	}
	return w, nil
}

// SettleColumns tells the peers that write Parquet what the whole result holds. None may be writing.
func (t *Team) SettleColumns(columns parquet.Survey) { t.delegation.frame.Columns = columns }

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
		slot, err := destination.NewSlot(0, "")
		if err != nil {
			return err
		}
		a, err := r.ask(ctx, request{Output: &outputting{Try: &slot}})
		if err != nil || len(a.Result.Filled) != 1 {
			return cmp.Or(err, errElsewhere)
		}
		return destination.Check(publish.Filled{Slot: slot, Size: a.Result.Filled[0].Size})
	})
}

// ShareFile lets the peers that can open one file write stretches of it. It reports whether there is one.
func (t *Team) ShareFile(ctx context.Context, destination *publish.Destination) (shared bool, err error) {
	d, machine := new(delegation), machineID()
	for _, r := range t.remotes {
		d.afar = append(d.afar, machine == "" || r.machine != machine)
	}
	err = destination.ShareFile(slices.Contains(d.afar, true), func(file publish.SharedFile) {
		shared = t.delegate(ctx, d, func(ctx context.Context, r *remote) error {
			_, err := r.ask(ctx, request{Output: &outputting{Open: &file, Afar: d.afar[r.index]}})
			return err
		})
	})
	return shared, err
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
	newSlot := func(int, string) (publish.Slot, error) { return publish.Slot{Path: rand.Text()}, nil }
	t.delegate(ctx, &delegation{frame: frame, newSlot: newSlot}, func(context.Context, *remote) error { return nil })
	err := p.tell(ctx, func(int) outputting { return outputting{Portion: target.Path} })
	if err != nil {
		p.withdraw()
	}
	return p, err
}

// Take accepts a part that a peer has written.
func (p *Portions) Take(peer, part int, _ []string, filled []publish.Filled) error {
	p.moves[peer] = append(p.moves[peer], publish.Move{Slot: filled[0].Path, Name: p.target.PartName(part)})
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
