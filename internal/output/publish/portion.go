package publish

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"mrx/internal/base/hint"
)

const (
	portionPrefix = asidePrefix + "job-"
	portionLock   = "/lock"
	successName   = "_SUCCESS"
)

// A Portion is one peer's share of a result that stays on the peers' disks. All of
// them Move their parts into place before any is told to Mark its directory.
// Peers may find that they have the same directory, and then fill it together.
type Portion struct {
	dir     *os.Root
	staging string   // a hidden folder of dir, for attempts
	lock    *os.File // held while the job lives

	mu     sync.Mutex
	moved  []string
	marked bool
}

// A Move gives the file of an accepted attempt its name.
type Move struct{ Slot, Name string }

// NewPortion takes over dir, which must be empty but for what dead jobs have left.
func NewPortion(dir *os.Root, job string, peer int) (*Portion, error) {
	ours := portionPrefix + job + "-"
	p := &Portion{dir: dir, staging: fmt.Sprint(ours, peer)}
	// Of two jobs that start at once, one at least will see the other.
	err := dir.Mkdir(p.staging, 0o777)
	if err == nil {
		p.lock, err = p.Create("lock")
	}
	if err == nil {
		_ = unix.Flock(int(p.lock.Fd()), unix.LOCK_EX) // without locks, nothing is swept
		err = p.checkVacant(ours)
	}
	if err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

func (p *Portion) checkVacant(ours string) error {
	entries, err := fs.ReadDir(p.dir.FS(), ".")
	for _, entry := range entries {
		name := entry.Name()
		if strings.HasPrefix(name, ours) {
			continue
		}
		if !strings.HasPrefix(name, portionPrefix) || !p.isDead(name) {
			return fmt.Errorf("the directory is not empty (it holds %s); remove it or name another", hint.Value(name))
		}
		_ = p.dir.RemoveAll(name) // another peer may be at it too, and no reader sees it
	}
	return err
}

func (p *Portion) isDead(staging string) bool {
	lock, err := p.dir.OpenFile(staging+portionLock, os.O_WRONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		return errors.Is(err, fs.ErrNotExist)
	}
	defer func() { _ = lock.Close() }() // nothing was written
	return unix.Flock(int(lock.Fd()), unix.LOCK_EX|unix.LOCK_NB) == nil
}

// Create is a Filler's, for slots whose Path is a bare name.
func (p *Portion) Create(slot string) (*os.File, error) {
	return p.dir.OpenFile(p.staging+"/"+slot, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
}

// Move puts the accepted parts in place, and removes all other attempts.
func (p *Portion) Move(parts []Move) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	// A request comes again if its answer was lost.
	for _, part := range parts[min(len(parts), len(p.moved)):] {
		if err := p.dir.Rename(p.staging+"/"+part.Slot, part.Name); err != nil {
			return err
		}
		p.moved = append(p.moved, part.Name)
	}
	p.dropStaging()
	p.sync()
	return nil
}

// Mark writes the mark of success, after which Close leaves the parts.
func (p *Portion) Mark() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.dir.WriteFile(successName, nil, 0o666); err != nil {
		return err
	}
	p.marked = true
	p.sync()
	return nil
}

// Withdraw removes all that the job has written, the mark of success first.
func (p *Portion) Withdraw() {
	p.mu.Lock()
	defer p.mu.Unlock()
	// The job's own error is the one to report.
	if p.marked {
		_ = p.dir.Remove(successName)
	}
	for _, name := range p.moved {
		_ = p.dir.Remove(name)
	}
	p.moved, p.marked = nil, false
	p.dropStaging()
}

// Close withdraws the portion unless it has been marked. Nothing may run beside it.
func (p *Portion) Close() {
	if !p.marked {
		p.Withdraw()
	}
	_ = p.dir.Close() // only read
}

func (p *Portion) dropStaging() {
	_ = p.lock.Close()             // NFS does not remove a file that is open
	_ = p.dir.RemoveAll(p.staging) // what stays is hidden
}

// sync reports nothing, as syncDirectory does not.
func (p *Portion) sync() {
	if dir, err := p.dir.Open("."); err == nil {
		_, _ = dir.Sync(), dir.Close()
	}
}
