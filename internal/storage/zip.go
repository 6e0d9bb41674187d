package storage

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"

	"mrx/internal/base/memory"
	"mrx/internal/storage/unpack"
)

// Member says where in a zip archive a file lies. Such a file's Name is the
// archive's, a slash and its own; its Size is that of its stored bytes; and its ID
// and Fingerprint are the archive's. The zero Member is that of any other file.
type Member struct {
	unpack.ZipEntry
	// ArchiveName is the length of the archive's name.
	ArchiveName         uint32
	ArchiveSize, Offset int64
}

// InArchive reports whether the file is a member of a zip archive.
func (f File) InArchive() bool { return f.Member.ArchiveName > 0 }

// OnDisk returns the archive that holds a member, and any other file as it is.
func (f File) OnDisk() File {
	if f.InArchive() {
		f.Name, f.Size, f.Member = f.Name[:f.Member.ArchiveName], f.Member.ArchiveSize, Member{}
	}
	return f
}

// zipDocuments are the formats that are zip archives inside, by a member that they have.
var zipDocuments = []struct {
	member string
	unpack.ForeignError
}{
	{"xl/workbook.xml", unpack.ForeignError{Name: "an xlsx workbook", WayOut: "save the sheet as CSV"}},
	{"xl/workbook.bin", unpack.ForeignError{Name: "an xlsb workbook", WayOut: "save the sheet as CSV"}},
	{"word/document.xml", unpack.ForeignError{Name: "a docx document", WayOut: "save it as plain text"}},
	{"[Content_Types].xml", unpack.ForeignError{Name: "an Office file, such as xlsx or pptx", WayOut: "save it as CSV or plain text"}},
	{"META-INF/manifest.xml", unpack.ForeignError{Name: "an OpenDocument file, such as ods", WayOut: "save it as CSV or plain text"}},
	{"META-INF/container.xml", unpack.ForeignError{Name: "an EPUB book", WayOut: "unzip it to read the files in it"}},
	{"Index/Document.iwa", unpack.ForeignError{Name: "a Numbers or Pages file", WayOut: "export it as CSV or plain text"}},
	{"META-INF/MANIFEST.MF", unpack.ForeignError{Name: "a Java archive (jar)", WayOut: "unzip it to read the files in it"}},
}

// Unzipper reads zip archives like directories.
type Unzipper struct {
	// Open reaches the archives; nil is File.Open.
	Open func(File) (ReaderAtCloser, error)
	// Account is charged for an archive's directory while that is read.
	Account *memory.Account

	hidden, special passedOver
}

// ReaderAtCloser is an opened file.
type ReaderAtCloser interface {
	io.ReaderAt
	io.Closer
}

// Expand visits the members of a file that was found to be a zip archive when its
// fingerprint was taken, and any other file itself.
func (u *Unzipper) Expand(file File, visit func(File) error) error {
	if !file.Zip {
		return visit(file)
	}
	if err := u.expand(file, visit); err != nil {
		return fmt.Errorf("%s: %w", file.Name, err)
	}
	return nil
}

// Report tells what has been passed over, a line for each reason.
func (u *Unzipper) Report(report func(string)) {
	u.hidden.tell(report, hiddenReason)
	u.special.tell(report, specialReason)
}

func (u *Unzipper) open(file File) (ReaderAtCloser, error) {
	if u.Open != nil {
		return u.Open(file)
	}
	return file.Open()
}

func (u *Unzipper) expand(file File, visit func(File) error) error {
	opened, err := u.open(file)
	if err != nil {
		return err
	}
	defer func() { _ = opened.Close() }() // only read
	source := &zipDirectory{ReaderAt: opened, size: file.Size, account: u.Account}
	defer func() { u.Account.Release(source.held) }()
	archive, err := zip.NewReader(source, file.Size)
	source.read = true
	switch {
	case errors.As(err, new(*memory.ListingError)):
		return err
	case err != nil && !errors.Is(err, zip.ErrInsecurePath):
		return fmt.Errorf("cannot read it as zip; is it cut short, or one of several volumes? (%w)", err)
	}
	for _, document := range zipDocuments {
		if slices.ContainsFunc(archive.File, func(entry *zip.File) bool { return entry.Name == document.member }) {
			return &document.ForeignError
		}
	}
	entries := slices.DeleteFunc(archive.File, func(entry *zip.File) bool { return !u.admits(file.Name, entry) })
	slices.SortStableFunc(entries, func(a, b *zip.File) int { return comparePaths(a.Name, b.Name) })
	for _, entry := range entries {
		member, err := memberOf(file, entry)
		if err != nil {
			return fmt.Errorf("its member %q %w", entry.Name[1:], err)
		}
		if err := visit(member); err != nil {
			return err
		}
	}
	return nil
}

// admits reports whether an entry is input, and gives it a clean name that starts with a slash.
func (u *Unzipper) admits(archive string, entry *zip.File) bool {
	slashed := strings.ReplaceAll(entry.Name, `\`, "/") // as some programs on Windows write it
	kind := entry.Mode().Type()
	entry.Name = path.Clean("/" + slashed)
	switch {
	case kind.IsDir(), strings.HasSuffix(slashed, "/"), strings.HasPrefix(entry.Name, "/__MACOSX/"), path.Base(entry.Name) == successMarker:
	case strings.Contains(entry.Name, "/."), strings.Contains(entry.Name, "/_"):
		u.hidden.add(archive + entry.Name)
	case kind&fs.ModeSymlink != 0: // what zip read from a pipe has that type, and is data
		u.special.add(archive + entry.Name)
	default:
		return true
	}
	return false
}

// comparePaths orders paths as the reading of a directory meets them.
func comparePaths(a, b string) int {
	return strings.Compare(strings.ReplaceAll(a, "/", "\x00"), strings.ReplaceAll(b, "/", "\x00"))
}

func memberOf(archive File, entry *zip.File) (File, error) {
	const encrypted = 1 << 0
	switch {
	case entry.Flags&encrypted != 0:
		return File{}, errors.New("is encrypted; unzip it first")
	case entry.Method != zip.Store && entry.Method != zip.Deflate:
		return File{}, fmt.Errorf("is packed by zip's method %d, not by deflate; unpack it with unzip or 7z x", entry.Method)
	}
	offset, err := entry.DataOffset()
	if err != nil || offset > archive.Size || entry.CompressedSize64 > uint64(archive.Size-offset) {
		return File{}, errors.New("is not where the zip archive's directory says; is it damaged, or one of several volumes?")
	}
	member := Member{ArchiveName: uint32(len(archive.Name)), ArchiveSize: archive.Size, Offset: offset}
	member.ZipEntry = unpack.ZipEntry{Deflated: entry.Method == zip.Deflate, CRC: entry.CRC32, Length: uint32(entry.UncompressedSize64)}
	return File{Name: archive.Name + entry.Name, Size: int64(entry.CompressedSize64), ID: archive.ID, Fingerprint: archive.Fingerprint, Member: member}, nil
}

// zipDirectory charges for the memory of an archive's directory, which stands at its
// end, before the library reads all of it.
type zipDirectory struct {
	io.ReaderAt
	size    int64
	account *memory.Account
	held    memory.Size
	read    bool
}

func (d *zipDirectory) ReadAt(p []byte, offset int64) (int, error) {
	// An entry of some 60 bytes becomes a zip.File of 200, with its texts.
	const growth = 6
	if need := memory.Size(d.size-offset) * growth; need > d.held && !d.read {
		more := need - d.held
		d.held = need
		if err := d.account.Charge(more); err != nil {
			return 0, err
		}
	}
	return d.ReaderAt.ReadAt(p, offset)
}
