package peer

import (
	"context"
	"fmt"
	"io"
	"slices"

	"mrx/split"
)

// List returns the files that patterns name on each peer's own disk, in the
// order of the peers. What a peer passes over is told to report.
func (t *Team) List(ctx context.Context, patterns []string, report func(string)) ([]split.File, error) {
	answers := make([]answer, len(t.remotes))
	err := t.eachPeer(func(i int) (err error) {
		answers[i], err = t.remotes[i].ask(ctx, request{List: &listing{patterns}})
		return err
	})
	if err != nil {
		return nil, err
	}
	var files []split.File
	for i, a := range answers {
		for _, note := range a.Notes {
			report(fmt.Sprintf("peer %s: %s", t.peers[i].Name, note))
		}
		files = append(files, a.Files...)
	}
	return files, t.checkDistinct(files)
}

// checkDistinct fails if two peers have listed one file. On one machine its
// device tells, even while it grows; across machines, its size and change time.
func (t *Team) checkDistinct(files []split.File) error {
	type identity struct {
		machine       string
		device, inode uint64
		size, changed int64
	}
	owners := map[identity]int{}
	for _, f := range files {
		ids := []identity{{inode: f.ID.Inode, size: f.Size, changed: f.ID.Changed}}
		if machine := t.remotes[f.Peer-1].machine; machine != "" {
			ids = append(ids, identity{machine: machine, device: f.ID.Device, inode: f.ID.Inode})
		}
		for id := range slices.Values(ids) {
			if owner := owners[id]; owner != 0 && owner != f.Peer {
				return fmt.Errorf("peers %s and %s see the very same file %s, which would count twice; name it as an ordinary input, not with --peer-input",
					t.peers[owner-1].Name, t.peers[f.Peer-1].Name, f.Name)
			}
			owners[id] = f.Peer
		}
	}
	return nil
}

// Open is the split.Opener with which the coordinator looks at the peers' files, and at its own.
func (t *Team) Open(ctx context.Context, piece split.Piece) (split.Bytes, error) {
	if piece.File.Peer == 0 {
		return split.Open(ctx, piece)
	}
	r := t.remotes[piece.File.Peer-1]
	return &farFile{size: piece.File.Size, read: func(p []byte, offset int64) error {
		ctx, done := r.whileAlive(ctx)
		defer done()
		want := &stretch{File: piece.File, Offset: offset, Length: int64(len(p))}
		if err := t.call(ctx, r.index, request{Read: want}, func(l *link) error { return l.receiveStretch(p) }); err != nil {
			return fmt.Errorf("peer %s: %w", t.peers[r.index].Name, err)
		}
		return nil
	}}, nil
}

// farFile is a file at the other end of a link. Each read is a round trip, so
// between from and to it reads ahead.
type farFile struct {
	read           func(p []byte, offset int64) error
	size, from, to int64
	ahead          []byte
	start          int64 // of ahead
}

func (f *farFile) ReadAt(p []byte, offset int64) (n int, err error) {
	if int64(len(p)) > f.size-offset {
		p, err = p[:max(0, f.size-offset)], io.EOF
	}
	for n < len(p) {
		at := offset + int64(n)
		if at >= f.start && at < f.start+int64(len(f.ahead)) {
			n += copy(p[n:], f.ahead[at-f.start:])
			continue
		}
		length := min(int64(cap(f.ahead)), f.to-at, f.size-at)
		if at < f.from || length <= int64(len(p)-n) {
			if err := f.read(p[n:], at); err != nil {
				return n, err
			}
			break
		}
		f.ahead, f.start = f.ahead[:0], at
		if err := f.read(f.ahead[:length], at); err != nil {
			return n, err
		}
		f.ahead = f.ahead[:length]
	}
	return len(p), err
}

func (*farFile) Close() error { return nil }
