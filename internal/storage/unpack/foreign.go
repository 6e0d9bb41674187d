package unpack

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"io"
	"math/bits"
	"slices"
)

// A signature is how a kind of file that is not text starts.
type signature struct {
	name   string
	wayOut string
	at     int
	magics []string
	// confirm, if set, must agree: the magic alone could start a text.
	confirm func(head []byte) bool
}

const (
	exportCSV  = "export it as CSV"
	hadoopText = "pipe it through hadoop fs -text"
	leaveOut   = "leave it out of the input"

	zipEntry = "PK\x03\x04"
)

// zipMagics start an archive with members, an empty one, and the first of several volumes.
var zipMagics = []string{zipEntry, "PK\x05\x06", "PK\x07\x08"}

// parquetMagics start a Parquet file, and one whose footer is encrypted.
var parquetMagics = []string{"PAR1", "PARE"}

// signatures lists what is refused. The first that fits names the file.
var signatures = []signature{
	{name: "a Parquet file", wayOut: "run, join and sort --by read it, without a --format for text; mrx run -o FILE.csv converts it", magics: parquetMagics, confirm: isBinary},
	{name: "an ORC file", wayOut: exportCSV, magics: []string{"ORC"}, confirm: isBinary},
	{name: "an Avro file", wayOut: "convert it with avro-tools tojson", magics: []string{"Obj\x01"}, confirm: isBinary},
	{name: "an Arrow (Feather) file", wayOut: exportCSV, magics: []string{"ARROW1\x00\x00", "FEA1"}, confirm: isBinary},
	{name: "an Arrow stream", wayOut: exportCSV, magics: []string{"\xff\xff\xff\xff"}, confirm: isBinary},
	{name: "a Hadoop SequenceFile", wayOut: hadoopText, magics: []string{"SEQ\x04", "SEQ\x05", "SEQ\x06"}, confirm: isBinary},
	{name: "a Hive RCFile", wayOut: exportCSV, magics: []string{"RCF\x01"}, confirm: isBinary},
	{name: "an SQLite database", wayOut: "export a table with sqlite3 -csv -header", magics: []string{"SQLite format 3\x00"}},
	{name: "a DuckDB database", wayOut: exportCSV, at: 8, magics: []string{"DUCK"}, confirm: isBinary},
	{name: "an HDF5 file", wayOut: exportCSV, magics: []string{"\x89HDF\r\n"}},
	{name: "a NumPy array", wayOut: exportCSV, magics: []string{"\x93NUMPY"}, confirm: isBinary},
	{name: "an R data file", wayOut: exportCSV, magics: []string{"RDX2\nX\n\x00", "RDX3\nX\n\x00"}},
	{name: "a BAM file", wayOut: "pipe it through samtools view", magics: []string{"BAM\x01"}, confirm: isBinary},
	{name: "a systemd journal", wayOut: "pipe it through journalctl -o json --file", magics: []string{"LPKSHHRH"}, confirm: isBinary},
	{name: "a packet capture (pcap)", wayOut: "pipe it through tcpdump -r", magics: []string{"\xd4\xc3\xb2\xa1", "\xa1\xb2\xc3\xd4"}, confirm: isBinary},
	{name: "an xls workbook, or another Office file", wayOut: "save it as CSV", magics: []string{"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"}},

	{name: "a zip archive, or a file built on one such as xlsx", magics: zipMagics,
		wayOut: "run, sort, join and index read a plain zip that is named as a local file; otherwise unzip it, or save a workbook as CSV"},
	{name: "a tar archive", wayOut: "unpack it with tar -xf, and name the directory", at: 257, magics: []string{"ustar\x00", "ustar  \x00"}},
	{name: "a tar archive", wayOut: "unpack it with tar -xf, and name the directory", magics: []string{""}, confirm: isOldTar},
	{name: "a 7z archive", wayOut: "unpack it with 7z x", magics: []string{"7z\xbc\xaf\x27\x1c"}},
	{name: "a rar archive", wayOut: "unpack it with unrar x", magics: []string{"Rar!\x1a\x07"}},
	{name: "compressed with snappy", wayOut: "unpack it with snzip -d", magics: []string{"\xff\x06\x00\x00sNaPpY", "\x82SNAPPY\x00"}},
	{name: "compressed with s2", wayOut: "unpack it with s2d", magics: []string{"\xff\x06\x00\x00S2sTwO"}},
	{name: "compressed with lzo", wayOut: "pipe it through lzop -dc", magics: []string{"\x89LZO\x00\r\n"}},
	{name: "compressed with lzma", wayOut: "pipe it through xz -dc", magics: []string{"\x5d\x00\x00", "\x5d\x00\x10\x00\x00"}, confirm: hasLZMASize},
	{name: "compressed with lzip", wayOut: "pipe it through lzip -dc", magics: []string{"LZIP\x01"}, confirm: isBinary},
	{name: "compressed with lz4's legacy format", wayOut: "pipe it through lz4 -dc", magics: []string{"\x02\x21\x4c\x18"}},
	{name: "compressed with compress (.Z)", wayOut: "pipe it through gzip -dc", magics: []string{"\x1f\x9d"}},
	{name: "compressed with zlib (.deflate)", wayOut: "pipe it through pigz -dz or hadoop fs -text", magics: []string{"x\x01", "x^", "x\x9c", "x\xda"}, confirm: isZlib},
	{name: "compressed in Hadoop's snappy, lz4 or lzo blocks", wayOut: hadoopText, magics: []string{"\x00"}, confirm: isHadoopBlock},

	{name: "a PDF document", wayOut: "convert it with pdftotext", magics: []string{"%PDF-1.", "%PDF-2."}, confirm: isPDF},
	{name: "a PNG image", wayOut: leaveOut, magics: []string{"\x89PNG\r\n"}},
	{name: "a JPEG image", wayOut: leaveOut, magics: []string{"\xff\xd8\xff"}, confirm: isBinary},
	{name: "a GIF image", wayOut: leaveOut, magics: []string{"GIF87a", "GIF89a"}, confirm: isBinary},
	{name: "a TIFF image", wayOut: leaveOut, magics: []string{"II*\x00", "MM\x00*"}, confirm: isBinary},
	{name: "a WebP, WAV or AVI file", wayOut: leaveOut, magics: []string{"RIFF"}, confirm: isBinary},
	{name: "an MP4 or HEIC file", wayOut: leaveOut, at: 4, magics: []string{"ftyp"}, confirm: isBinary},
	{name: "a program (ELF)", wayOut: leaveOut, magics: []string{"\x7fELF"}, confirm: isBinary},
}

// ForeignError is input that is plainly not text.
type ForeignError struct{ Name, WayOut string }

func (e *ForeignError) Error() string { return "it is " + e.Name + ", not text; " + e.WayOut }

// refusal returns nil if input that starts with head may be text.
func refusal(head []byte) error {
	for i := range signatures {
		if s := &signatures[i]; s.hasMagic(head) && (s.confirm == nil || s.confirm(head)) && !isTeraRecord(head) {
			return &ForeignError{s.name, s.wayOut}
		}
	}
	return nil
}

func (s *signature) hasMagic(head []byte) bool {
	return len(head) >= s.at && startsWithAny(head[s.at:], s.magics)
}

func startsWithAny(head []byte, magics []string) bool {
	return slices.ContainsFunc(magics, func(magic string) bool { return startsWith(head, magic) })
}

// IsParquet reports whether a file that starts with head is Parquet.
func IsParquet(head []byte) bool {
	return startsWithAny(head, parquetMagics) && isBinary(head[:min(len(head), HeadSize)]) && !isTeraRecord(head)
}

// IsZip reports whether a file that starts with head is a zip archive.
func IsZip(head []byte) bool { return startsWithAny(head, zipMagics) && !isTeraRecord(head) }

// OnlyText returns all of r, or a *ForeignError. It unpacks nothing.
func OnlyText(r io.Reader) (io.Reader, error) {
	head, r, err := peek(r)
	if err != nil {
		return nil, err
	}
	return r, refusal(head)
}

// isPlainLine reports whether head holds a whole line and starts like nothing
// known, so that a slow pipe need not be waited on for more.
func isPlainLine(head []byte) bool {
	if bytes.IndexByte(head, '\n') < 0 || controls(head) != 0 || codecOf(head) != plain {
		return false
	}
	return !slices.ContainsFunc(signatures, func(s signature) bool { return s.magics[0] != "" && s.hasMagic(head) })
}

// controls has a bit for each control character in head that is unusual in text.
func controls(head []byte) (seen uint32) {
	const usual = 1<<'\t' | 1<<'\n' | 1<<'\v' | 1<<'\f' | 1<<'\r' | 1<<0x1b
	for _, c := range head {
		if c < ' ' {
			seen |= 1 << c
		}
	}
	return seen &^ usual
}

// isBinary allows text one control character, such as Hive's separator or the NUL of sort -z.
func isBinary(head []byte) bool { return bits.OnesCount32(controls(head)) > 1 }

// isTeraRecord knows the fixed marks in a binary TeraSort record, whose key may spell any signature.
func isTeraRecord(head []byte) bool {
	return len(head) >= 100 && startsWith(head[10:], "\x00\x11") && startsWith(head[44:], "\x88\x99\xaa\xbb") && startsWith(head[96:], "\xcc\xdd\xee\xff")
}

// isZlib tries the data, as the header is only two bytes.
func isZlib(head []byte) bool {
	r, err := zlib.NewReader(bytes.NewReader(head))
	if err == nil {
		_, err = io.Copy(io.Discard, r)
	}
	return err == nil || errors.Is(err, io.ErrUnexpectedEOF) && len(head) == HeadSize && (isBinary(head) || head[1] == 0x01 && head[2] <= 1)
}

// hasLZMASize looks at the top of the 64-bit length, which is all ones if it was not known.
func hasLZMASize(head []byte) bool {
	return len(head) > 13 && (startsWith(head[11:], "\xff\xff\x00") || startsWith(head[11:], "\x00\x00\x00"))
}

// isHadoopBlock looks for a block's length before and after compression: there is no magic.
func isHadoopBlock(head []byte) bool {
	if len(head) <= 8 || !isBinary(head) {
		return false
	}
	const largest = 1 << 20
	whole, packed := binary.BigEndian.Uint32(head), binary.BigEndian.Uint32(head[4:])
	return 0 < whole && whole <= largest && 0 < packed && packed <= whole+whole/6+32
}

// isOldTar knows a header from before POSIX by its empty end and its octal checksum.
func isOldTar(head []byte) bool {
	const sumAt, sumSize = 148, 8
	if len(head) < HeadSize || head[HeadSize-1] != 0 {
		return false
	}
	var stated, sum int
	for i, c := range head[:HeadSize] {
		if sumAt <= i && i < sumAt+sumSize {
			if '0' <= c && c <= '7' {
				stated = 8*stated + int(c-'0')
			}
			c = ' '
		}
		sum += int(c)
	}
	return sum == stated
}

// isPDF wants an object or the customary comment of high bytes, and not just a line about PDF.
func isPDF(head []byte) bool {
	_, rest, _ := bytes.Cut(head[1:], []byte("%"))
	return bytes.Contains(head, []byte(" 0 obj")) || len(rest) > 0 && rest[0] >= 0x80
}
