package peer

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"hash/maphash"
	"io"
	"slices"
	"strconv"

	"mrx/internal/base/memory"
	"mrx/split"
)

// List returns the files that patterns name on each peer's own disk, in the
// order of the peers. What a peer passes over is told to report. Zip archives are
// read like directories, unless asIs is set. The lists are charged to account.
func (t *Team) List(ctx context.Context, patterns []string, asIs bool, account *memory.Account, report func(string)) (split.List, error) {
	lists, notes := make([]split.List, len(t.remotes)), make([][]string, len(t.remotes))
	err := t.eachPeer(func(i int) error {
		ctx, done := t.remotes[i].whileAlive(ctx)
		defer done()
		return t.call(ctx, i, request{List: &listing{patterns, asIs}}, func(l *link) error {
			for {
				a, err := receive[answer](l, kindAnswer)
				if notes[i] = a.Notes; err != nil || len(a.Files) == 0 {
					return err
				}
				for _, file := range a.Files {
					if err := lists[i].AddCharged(file, account); err != nil {
						return err
					}
				}
			}
		})
	})
	if err != nil {
		return split.List{}, err
	}
	for i, peer := range t.peers {
		for _, note := range notes[i] {
			report(fmt.Sprintf("peer %s: %s", peer.Name, note))
		}
	}
	files := lists[0]
	for i := 1; i < len(lists); i++ {
		for _, file := range lists[i].All() {
			if err := files.AddCharged(file, account); err != nil {
				return split.List{}, err
			}
		}
		account.Release(lists[i].Memory())
		lists[i] = split.List{}
	}
	if len(lists) == 1 {
		return files, nil
	}
	const perFile = 16 // see checkOwners
	if err := account.Charge(perFile * memory.Size(files.Len())); err != nil {
		return split.List{}, err
	}
	return files, t.checkDistinct(files)
}

// identity is what may show that two peers have listed one file.
type identity struct {
	machine       string
	device, inode uint64
	size, changed int64
}

// checkDistinct fails if two peers have listed one file. On one machine its
// device tells, even while it grows; across machines, its size and change time.
func (t *Team) checkDistinct(files split.List) error {
	err := t.checkOwners(files, func(f split.File) identity {
		return identity{inode: f.ID.Inode, size: f.Size, changed: f.ID.Changed}
	})
	return cmp.Or(err, t.checkOwners(files, func(f split.File) identity {
		machine := cmp.Or(t.remotes[f.Peer-1].machine, strconv.Itoa(f.Peer))
		return identity{machine: machine, device: f.ID.Device, inode: f.ID.Inode}
	}))
}

// checkOwners sorts hashes, which take a tenth of the memory of a map of identities.
func (t *Team) checkOwners(files split.List, identify func(split.File) identity) error {
	type owned struct {
		hash uint64
		peer int
	}
	seed, owners := maphash.MakeSeed(), make([]owned, files.Len())
	for i, f := range files.All() {
		owners[i] = owned{maphash.Comparable(seed, identify(f)), f.Peer}
	}
	order := func(a, b owned) int { return cmp.Or(cmp.Compare(a.hash, b.hash), a.peer-b.peer) }
	slices.SortFunc(owners, order)
	for _, f := range files.All() {
		first, _ := slices.BinarySearchFunc(owners, owned{hash: maphash.Comparable(seed, identify(f))}, order)
		if owner := owners[first].peer; owner != f.Peer {
			return fmt.Errorf("peers %s and %s see the very same file %s, which would count twice; name it as an ordinary input, not with --peer-input",
				t.peers[owner-1].Name, t.peers[f.Peer-1].Name, f.Name)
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
	return &farFile{size: piece.File.Size, fetch: func(p []byte, want stretch) error {
		ctx, done := r.whileAlive(ctx)
		defer done()
		want.File = piece.File
		if err := t.call(ctx, r.index, request{Read: &want}, func(l *link) error { return l.receiveStretch(p) }); err != nil {
			return fmt.Errorf("peer %s: %w", t.peers[r.index].Name, err)
		}
		return nil
	}}, nil
}

// farFile is a file at the other end of a link. Each read is a round trip, so
// between from and to it reads ahead.
type farFile struct {
	fetch          func(p []byte, want stretch) error
	size, from, to int64
	ahead          []byte
	start          int64 // of ahead
}

func (f *farFile) read(p []byte, offset int64) error {
	return f.fetch(p, stretch{Offset: offset, Length: int64(len(p))})
}

// SizeNow makes it a split.Measurer.
func (f *farFile) SizeNow() (int64, error) {
	var size [8]byte
	err := f.fetch(size[:], stretch{Measure: true})
	return int64(binary.LittleEndian.Uint64(size[:])), err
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
