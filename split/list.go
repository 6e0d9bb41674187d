package split

import (
	"cmp"
	"encoding/binary"
	"iter"

	"mrx/internal/base/memory"
	"mrx/internal/base/word"
	"mrx/internal/storage"
	"mrx/internal/storage/unpack"
)

// List is files in order. Each is stored as its difference from the one before,
// some 25 bytes, so that a job on very many files fits in little memory.
// The zero List is empty.
type List struct {
	// blocks hold whole files. One buffer would be held twice whenever it grew.
	blocks [][]byte
	last   File
	count  int
}

// ListOf returns a List of the files.
func ListOf(files ...File) (l List) {
	for _, file := range files {
		l.Add(file)
	}
	return l
}

// numbers are a file's fields other than its texts. Those from usualNumbers on are
// stored only for a member of an archive.
type numbers [14]int64

const (
	flagsNumber  = 7
	usualNumbers = 9
)

const (
	streamFlag = 1 << iota
	memberFlag
	deflatedFlag
	zipFlag
	grewFlag
)

func flagIf(set bool, flag int64) int64 {
	if set {
		return flag
	}
	return 0
}

func (f File) numbers() numbers {
	m := f.Member
	flags := flagIf(f.Stream, streamFlag) | flagIf(f.InArchive(), memberFlag) | flagIf(m.Deflated, deflatedFlag) | flagIf(f.Zip, zipFlag) | flagIf(f.Grew, grewFlag)
	return numbers{
		f.Size, f.Skip, int64(f.ID.Device), int64(f.ID.Inode), f.ID.Changed, int64(f.Peer), int64(f.Fingerprint), flags, int64(f.Index),
		int64(m.ArchiveName), m.ArchiveSize, m.Offset, int64(m.CRC), int64(m.Length),
	}
}

func (f *File) setNumbers(n numbers) {
	f.Size, f.Skip, f.ID.Device, f.ID.Inode, f.ID.Changed = n[0], n[1], uint64(n[2]), uint64(n[3]), n[4]
	f.Peer, f.Fingerprint, f.Index = int(n[5]), storage.Fingerprint(n[6]), int(n[8])
	flags := n[flagsNumber]
	f.Stream, f.Zip, f.Grew, f.Member = flags&streamFlag != 0, flags&zipFlag != 0, flags&grewFlag != 0, storage.Member{}
	if flags&memberFlag != 0 {
		f.Member = storage.Member{ArchiveName: uint32(n[9]), ArchiveSize: n[10], Offset: n[11]}
		f.Member.ZipEntry = unpack.ZipEntry{Deflated: flags&deflatedFlag != 0, CRC: uint32(n[12]), Length: uint32(n[13])}
	}
}

// stores reports whether the number at i is stored, given those before it.
func (n *numbers) stores(i int) bool { return i < usualNumbers || n[flagsNumber]&memberFlag != 0 }

// AddCharged appends the next file of an input, and charges account for what the list grows by.
func (l *List) AddCharged(file File, account *memory.Account) error {
	blocks := len(l.blocks)
	file.Index = l.count
	l.Add(file)
	if len(l.blocks) == blocks {
		return nil
	}
	return account.Charge(memory.Size(cap(l.blocks[blocks])))
}

// Add appends a file. Its place here is its Index, unless it has one from its input's list.
func (l *List) Add(file File) {
	file.Index = cmp.Or(file.Index, l.count)
	packed := appendText(make([]byte, 0, 256), l.last.Name, file.Name)
	packed = appendText(packed, l.last.Version, file.Version)
	before, n := l.last.numbers(), file.numbers()
	for i := 0; i < len(n) && n.stores(i); i++ {
		packed = binary.AppendVarint(packed, n[i]-before[i])
	}
	l.last = file
	if n := len(l.blocks); n == 0 || len(packed) > cap(l.blocks[n-1])-len(l.blocks[n-1]) {
		l.blocks = append(l.blocks, make([]byte, 0, max(len(packed), 1<<min(10+n, 16))))
	}
	last := &l.blocks[len(l.blocks)-1]
	*last = append(*last, packed...)
	l.count++
}

func appendText(packed []byte, before, text string) []byte {
	shared := word.CommonPrefix(before, text)
	packed = binary.AppendVarint(binary.AppendVarint(packed, int64(shared)), int64(len(text)-shared))
	return append(packed, text[shared:]...)
}

// Len is the number of files.
func (l List) Len() int { return l.count }

// Memory is what the list takes.
func (l List) Memory() (size memory.Size) {
	for _, block := range l.blocks {
		size += memory.Size(cap(block))
	}
	return size
}

// All ranges over the files and their places in the list.
func (l List) All() iter.Seq2[int, File] {
	return func(yield func(int, File) bool) {
		var file File
		var rest unpacker
		blocks := l.blocks
		for i := range l.count {
			if len(rest) == 0 {
				rest, blocks = blocks[0], blocks[1:]
			}
			file.Name, file.Version = rest.text(file.Name), rest.text(file.Version)
			n := file.numbers()
			for j := 0; j < len(n) && n.stores(j); j++ {
				n[j] += rest.number()
			}
			if file.setNumbers(n); !yield(i, file) {
				return
			}
		}
	}
}

// From ranges over the files from a place in the list on.
func (l List) From(first int) iter.Seq[File] {
	return func(yield func(File) bool) {
		for i, file := range l.All() {
			if i >= first && !yield(file) {
				return
			}
		}
	}
}

// Stored ranges over the files as their storage knows them.
func (l List) Stored(yield func(storage.File) bool) {
	for _, file := range l.All() {
		if !yield(file.File) {
			return
		}
	}
}

type unpacker []byte

func (u *unpacker) number() int64 {
	n, size := binary.Varint(*u)
	*u = (*u)[size:]
	return n
}

func (u *unpacker) text(before string) string {
	shared, added := u.number(), u.number()
	text := before[:shared] + string((*u)[:added])
	*u = (*u)[added:]
	return text
}
