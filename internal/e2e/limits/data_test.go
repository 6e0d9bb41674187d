//go:build linux

package limits

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"mrx/internal/testkit/mrxtest"
)

// A hardInput writes about size bytes of a shape that strains memory. Its
// errors show when w is flushed.
type hardInput func(w *bufio.Writer, random *rand.Rand, size int)

// untilSize writes a header and then rows until they make up size bytes.
func untilSize(header string, row func(b []byte, random *rand.Rand, i int) []byte) hardInput {
	return func(w *bufio.Writer, random *rand.Rand, size int) {
		_, _ = w.WriteString(header)
		for i := 0; size > 0; i++ {
			b := append(row(w.AvailableBuffer(), random, i), '\n')
			_, _ = w.Write(b)
			size -= len(b)
		}
	}
}

// fraction is for a shape that costs much for its size.
func fraction(divisor int, write hardInput) hardInput {
	return func(w *bufio.Writer, random *rand.Rand, size int) { write(w, random, size/divisor) }
}

// longRows has a cell of the given size in every 200th row.
func longRows(length int) hardInput {
	return untilSize("id,n,pad\n", func(b []byte, random *rand.Rand, i int) []byte {
		b = fmt.Appendf(b, "%x,%d,p%x", random.Uint64(), i, random.Uint64())
		if i%200 == 150 {
			b = append(b, bytes.Repeat([]byte("long "), length/5)...)
		}
		return b
	})
}

// wordList is a regular expression for any of n words of ten letters.
func wordList(n int) string {
	random, words := rand.New(rand.NewPCG(3, 4)), make([]string, n)
	for i := range words {
		words[i] = fmt.Sprintf("w%09x", random.Uint64()>>28)
	}
	return strings.Join(words, "|")
}

const (
	wideColumns = 10_000
	vastColumns = 100_000
)

// wideRecords has three records of so many columns, below a header if there is a name for those.
func wideRecords(columns int, name, before, cell, separator, after string) hardInput {
	return func(w *bufio.Writer, _ *rand.Rand, _ int) {
		if name != "" {
			fmt.Fprintln(w, mrxtest.Numbered(name, separator, columns))
		}
		_, _ = w.WriteString(strings.Repeat(before+mrxtest.Numbered(cell, separator, columns)+after+"\n", 3))
	}
}

var hardInputs = map[string]hardInput{
	// hot has one value, id never the same twice, and few a thousand.
	"rows.csv": untilSize("hot,id,few,n,pad\n", func(b []byte, random *rand.Rand, _ int) []byte {
		return fmt.Appendf(b, "k,u%016x,f%d,%d.%02d,p%020d", random.Uint64(), random.IntN(1000), random.IntN(1e6), random.IntN(100), random.Uint64())
	}),
	"rows.jsonl": untilSize("", func(b []byte, random *rand.Rand, i int) []byte {
		return fmt.Appendf(b, `{"id":"u%016x","req":{"bytes":%d},"tags":["a\n","b%d"]}`, random.Uint64(), random.IntN(1e6), i)
	}),
	"short.txt": fraction(8, untilSize("", func(b []byte, random *rand.Rand, _ int) []byte { return fmt.Append(b, random.IntN(1000)) })),
	"sorted.txt": untilSize("", func(b []byte, random *rand.Rand, i int) []byte {
		return fmt.Appendf(b, "%012d %x %x %070d", i, random.Uint64(), random.Uint64(), i)
	}),
	"prefix.txt": untilSize("", func(b []byte, random *rand.Rand, _ int) []byte {
		return fmt.Appendf(b, "%03000d", random.Uint64())
	}),
	"padded.txt": fraction(40, untilSize("", func(b []byte, random *rand.Rand, _ int) []byte {
		return fmt.Appendf(b, "%x%01000d", random.Uint64(), 0)
	})),
	// Each column has a long cell, in a row of its own.
	"diagonal.csv": func(w *bufio.Writer, _ *rand.Rand, _ int) {
		fmt.Fprintln(w, mrxtest.Numbered("c#", ",", 150))
		for i := range 150 {
			fmt.Fprintln(w, strings.Repeat("x,", i)+strings.Repeat("y", 200_000)+strings.Repeat(",x", 149-i))
		}
	},
	"few.txt": func(w *bufio.Writer, _ *rand.Rand, _ int) { fmt.Fprintf(w, "%020000d\n", 1) },
	"wide.csv": fraction(4, untilSize(mrxtest.Numbered("c#", ",", wideColumns)+"\n", func(b []byte, random *rand.Rand, _ int) []byte {
		for range wideColumns {
			b = append(b, byte('1'+random.IntN(9)), byte('0'+random.IntN(10)), ',')
		}
		return b[:len(b)-1]
	})),
	"vast.csv":     wideRecords(vastColumns, "c#", "", "1", ",", ""),
	"vaster.csv":   wideRecords(4*vastColumns, "c#", "", "1", ",", ""),
	"nameless.csv": wideRecords(10*vastColumns, "", "", "1", ",", ""),
	"vast.jsonl":   wideRecords(vastColumns, "", "{", `"c#":1`, ",", "}"),
	"vast.log":     wideRecords(2*vastColumns, "", "", "c#=1", " ", ""),
	"narrow.csv": fraction(100, untilSize("k,n\n", func(b []byte, random *rand.Rand, _ int) []byte {
		return fmt.Appendf(b, "k%d,%d", random.IntN(5000), random.IntN(1000))
	})),
	"one.csv":      func(w *bufio.Writer, _ *rand.Rand, _ int) { _, _ = w.WriteString("hot,more\nk,1\n") },
	"long200K.csv": longRows(200 << 10),
	"long900K.csv": longRows(900_000),
	"rising.txt": untilSize("", func(b []byte, _ *rand.Rand, i int) []byte {
		return append(fmt.Appendf(b, "%09d", i), strings.Repeat("y", 1_890_000)...)
	}),
	"falling.txt": untilSize("", func(b []byte, _ *rand.Rand, i int) []byte {
		return append(fmt.Appendf(b, "%09d", 999-i), strings.Repeat("y", 1_700_000)...)
	}),
	"long1M.csv":  longRows(1 << 20),
	"long3M.csv":  longRows(3 << 20),
	"long12M.csv": longRows(12 << 20),
	"wordy.txt": func(w *bufio.Writer, random *rand.Rand, _ int) {
		for range 5000 {
			fmt.Fprintf(w, "w%d ", random.IntN(9999))
		}
	},
	"tera": func(w *bufio.Writer, random *rand.Rand, size int) {
		for range size / 100 {
			fmt.Fprintf(w, "%016x%083d\n", random.Uint64(), 0)
		}
	},
	"sorted.tera": untilSize("", func(b []byte, _ *rand.Rand, i int) []byte { return fmt.Appendf(b, "%010d%089d", i, 0) }),
	"bomb.gz":     bomb(func(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriter(w), nil }),
	"bomb.zst": bomb(func(w io.Writer) (io.WriteCloser, error) {
		return zstd.NewWriter(w, zstd.WithWindowSize(8<<20), zstd.WithSingleSegment(false))
	}),
	"bomb.xz": bomb(func(w io.Writer) (io.WriteCloser, error) { return xz.NewWriter(w) }),
}

// bomb is a tiny archive of four times the size, in members of 10 MB.
func bomb(compress func(io.Writer) (io.WriteCloser, error)) hardInput {
	return func(w *bufio.Writer, _ *rand.Rand, size int) {
		var member bytes.Buffer
		packer, err := compress(&member)
		if err != nil {
			panic(err)
		}
		_, _ = packer.Write(bytes.Repeat([]byte(strings.Repeat("y", 99)+"\n"), 100_000))
		packer.Close()
		_, _ = w.Write(bytes.Repeat(member.Bytes(), 4*size/10e6))
	}
}

// hardDirectory makes each input when a command line first names it.
type hardDirectory struct {
	path        string
	size, files int
	mu          sync.Mutex
}

func (d *hardDirectory) provide(t *testing.T, name string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	name, _, _ = strings.Cut(name, "/") // a glob needs its directory
	path := filepath.Join(d.path, name)
	if _, err := os.Stat(path); err == nil {
		return
	}
	if write := hardInputs[name]; write != nil {
		file, err := os.Create(path)
		mrxtest.Must(t, err)
		w := bufio.NewWriterSize(file, 1<<20)
		write(w, rand.New(rand.NewPCG(1, 2)), d.size)
		mrxtest.Must(t, w.Flush())
		mrxtest.Must(t, file.Close())
	} else if name == "many" {
		mrxtest.Must(t, os.Mkdir(path, 0o777))
		// Links are much cheaper to make than files.
		var linked string
		for i := range d.files {
			next := fmt.Sprintf("%s/service-%07d-of-a-long-day.log", path, i)
			if i%500 == 0 {
				linked = next
				mrxtest.Must(t, os.WriteFile(next, fmt.Appendf(nil, "key%d %d\n", i, i), 0o666))
			} else {
				mrxtest.Must(t, os.Link(linked, next))
			}
		}
	}
}
