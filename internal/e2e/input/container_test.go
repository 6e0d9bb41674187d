package input

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
	"github.com/pierrec/lz4/v4"

	"mrx/internal/testkit/mrxtest"
)

// packedBy returns text as it comes out of a compressor.
func packedBy[W io.WriteCloser](t *testing.T, open func(io.Writer) W, text string) string {
	var packed bytes.Buffer
	w := open(&packed)
	_, err := io.WriteString(w, text)
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return packed.String()
}

// zipOf returns an archive of the members, which are given as name and content in turn.
func zipOf(t *testing.T, like zip.FileHeader, members ...string) string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for i := 0; i < len(members); i += 2 {
		header := like
		header.Name = members[i]
		w, err := archive.CreateHeader(&header)
		if err == nil {
			_, err = io.WriteString(w, members[i+1])
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return packed.String()
}

// inputDir is a directory of input files.
type inputDir struct {
	*testing.T
	path string
}

func newInputDir(t *testing.T, files map[string]string) inputDir {
	d := inputDir{t, t.TempDir()}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(d.path, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return d
}

func (d inputDir) run(stdin, line string) mrxtest.Outcome {
	args, err := shellquote.Split(line)
	if err != nil {
		d.Fatal(err)
	}
	return mrxtest.Run(d, d.path, stdin, args...)
}

func (d inputDir) gives(stdin, line, want string) {
	d.Helper()
	if got := d.run(stdin, line); got.Status != 0 || got.Stdout != want {
		d.Errorf("mrx %s: got %+v, want %.300q", line, got, want)
	}
}

func (d inputDir) refuses(stdin, line, cause string) {
	d.Helper()
	if got := d.run(stdin, line); got.Status == 0 || !strings.Contains(got.Stderr, cause) {
		d.Errorf("mrx %s: got %+v, want a refusal with %q", line, got, cause)
	}
}

func TestAZipIsReadLikeADirectory(t *testing.T) {
	var large strings.Builder
	for i := range 200_000 {
		fmt.Fprintf(&large, "%d\tk%d\n", i, i*i%1009)
	}
	members := []string{
		"b.tsv", "n\tk\n" + large.String(), "a.csv", "k,n\nx,2\n", "a/", "", "a/z.csv.gz", packedBy(t, gzip.NewWriter, "k;n\ny;3\n"),
		"empty.csv", "", ".DS_Store", "\x00\x01", "__MACOSX/._a.csv", "\x00\x05",
	}
	for _, method := range []uint16{zip.Store, zip.Deflate} {
		like := zip.FileHeader{Method: method}
		d := newInputDir(t, map[string]string{"in.zip": zipOf(t, like, members...), "lines.zip": zipOf(t, like, "1", "a\nc\n", "2", "b\n")})
		const job = "run --bare --to csv --key 'file()' --reduce 'sum(n)' --order input "
		const want = "in.zip/a/z.csv.gz,3\nin.zip/a.csv,2\nin.zip/b.tsv,19999900000\n"
		for _, way := range []string{"in.zip", "--split-size 1K --threads 3 in.zip", "--local-peers 2 in.zip", "--local-peers 1 --peer-input in.zip"} {
			d.gives("", job+way, want)
		}
		d.gives("", "sort lines.zip", "a\nb\nc\n")
		d.gives("", "index -o idx lines.zip", "")
		d.gives("", "search idx b", "b\n")
	}
}

func TestAZipThatCannotBeReadIsRefused(t *testing.T) {
	deflated := zip.FileHeader{Method: zip.Deflate}
	good := zipOf(t, deflated, "a.txt", "one\ntwo\n")
	sumAt := strings.Index(good, "PK\x01\x02") + 16
	d := newInputDir(t, map[string]string{
		"good.zip": good, "cut.zip": good[:len(good)-9], "good.zip.gz": packedBy(t, gzip.NewWriter, good),
		"sum.zip":    good[:sumAt] + "\x00" + good[sumAt+1:],
		"stored.zip": strings.Replace(zipOf(t, zip.FileHeader{}, "a.txt", "one\n"), "one", "two", 1),
		"secret.zip": zipOf(t, zip.FileHeader{Flags: 1}, "a.txt", "one\n"),
		"nested.zip": zipOf(t, deflated, "good.zip", good),
		"book":       zipOf(t, deflated, "[Content_Types].xml", "<a/>\n", "xl/workbook.xml", "<a/>\n"),
		"sheet":      zipOf(t, deflated, "content.xml", "<a/>\n", "META-INF/manifest.xml", "<a/>\n"),
		"program":    zipOf(t, deflated, "META-INF/MANIFEST.MF", "a\n"),
	})
	for name, cause := range map[string]string{
		"cut.zip": "cut short", "good.zip.gz": "unzip it", "sum.zip": "checksum", "stored.zip": "checksum", "secret.zip": "encrypted",
		"nested.zip": "unzip it", "book": "xlsx", "sheet": "ods", "program": "jar", "-": "unzip it",
	} {
		d.refuses(good, "run --reduce count "+name, cause)
	}
}

func TestWhatIsNotTextIsRefusedByEveryCommand(t *testing.T) {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	if err := errors.Join(w.WriteHeader(&tar.Header{Name: "a.csv"}), w.Close()); err != nil {
		t.Fatal(err)
	}
	const orc = "ORC\x15\x04\x15\x10\x00\na\nORC\n"
	d := newInputDir(t, map[string]string{
		"tar": packedBy(t, gzip.NewWriter, archive.String()), "ORC": orc, "zlib": packedBy(t, zlib.NewWriter, "a\nb\n"), "a.csv": "k\n1\n",
	})
	for _, name := range []string{"tar", "ORC", "zlib"} {
		for _, command := range []string{"run --reduce count", "sort", "sort -k2", "sort -m", "sort -c", "join --on k a.csv", "index -o idx"} {
			d.refuses("", command+" ./"+name, ", not text; ")
		}
	}
	d.refuses(orc, "run", "ORC")
	d.gives("", "run --format text ORC", orc)
}

func TestArchivesInsideArchives(t *testing.T) {
	frames := packedBy(t, lz4.NewWriter, "k,n\na,1\n") + packedBy(t, lz4.NewWriter, "a,2\n")
	d := newInputDir(t, map[string]string{"a.csv.lz4": frames, "a.csv.lz4.gz.gz": packedBy(t, gzip.NewWriter, packedBy(t, gzip.NewWriter, frames))})
	d.gives("", "run --bare --reduce 'sum(n)' --memory 32M a.csv.lz4 a.csv.lz4.gz.gz", "6\n")
	d.refuses(frames[:len(frames)-4], "run", "cut short")
}

func TestEncodings(t *testing.T) {
	const table = "shop;cost\nB\xe4ckerei \x80;4\nKiosk;1\n"
	d := newInputDir(t, map[string]string{
		"a.csv": table, "a.csv.gz": packedBy(t, gzip.NewWriter, table), "a.zip": zipOf(t, zip.FileHeader{}, "a.csv", table),
		"marked.csv": "\ufeffshop;cost\nBäckerei €;4\n", "lines": "a\n\xe4\n",
	})
	for _, input := range []string{"a.csv", "a.csv.gz", "a.zip", "marked.csv", "-", "--split-size 3 a.csv", "--local-peers 2 a.csv"} {
		d.gives(table, `run --bare --encoding windows-1252 --where 'shop == "Bäckerei €"' `+input, "Bäckerei €;4\n")
	}
	for _, command := range []string{"sort", "sort -m"} {
		d.gives("", command+" --encoding latin1 lines", "a\nä\n")
	}
	d.gives("\x93\xfa\x96\x7b\x83\x5c\n", "run --encoding shift_jis", "日本ソ\n")
	d.gives("a\x00\n\x00", "run --encoding utf-16le", "a\n")
	d.refuses("\x93\n", "run --encoding shift_jis", "not shift_jis")
	if got := d.run("", "run --encoding klingon a.csv"); got.Status != 2 {
		t.Errorf("an unknown encoding: %+v", got)
	}
}
