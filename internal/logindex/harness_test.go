package logindex

import (
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/logindex/linetime"
	"mrx/internal/logindex/query"
	"mrx/internal/storage"
	"mrx/internal/storage/unpack"
	"mrx/internal/value/timestamp"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var ample = Options{Budget: memory.Budget{Total: memory.GiB}}

func noFiles(func(storage.File) bool) {}

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 0)) }

// engine stands in for the real one. With r set, it cuts tasks, batches and writes anywhere.
type engine struct {
	r      *rand.Rand
	dating Dating
	// meanwhile runs between the decision and the reading.
	thorough  bool
	meanwhile func()
}

func (e engine) draw(most int) int {
	if e.r == nil {
		return most
	}
	return 1 + e.r.IntN(1+most>>e.r.IntN(12))
}

func (e engine) index(dir Directory, inputs ...string) (Added, error) {
	files, err := storage.List(inputs, "", nil)
	if err != nil {
		return Added{}, err
	}
	u, err := Begin(context.Background(), dir, slices.Values(files), Options{Budget: ample.Budget, Dating: e.dating, Thorough: e.thorough})
	if err != nil {
		return Added{}, err
	}
	defer u.Close()
	if e.meanwhile != nil {
		e.meanwhile()
	}
	stream, err := e.pack(u.Work(), u.Logs())
	for len(stream) > 0 && err == nil {
		n := min(len(stream), e.draw(1<<14))
		_, err = u.Write(stream[:n])
		stream = stream[n:]
	}
	if err != nil {
		return Added{}, err
	}
	return u.Commit()
}

func (e engine) pack(work []storage.File, logs job.Logs) ([]byte, error) {
	var batches []Lines
	for _, w := range work {
		text, err := readDecoded(w)
		if err != nil {
			return nil, err
		}
		head := string(text[:min(len(text), linetime.HeadSize)])
		for at := int(w.Skip); at < len(text); {
			end := min(len(text), at+e.draw(96<<10))
			for end < len(text) && text[end-1] != '\n' {
				end++
			}
			batches, at = append(batches, Lines{Log: logs.Find(w.Name), Head: head, Offset: int64(at), Text: text[at:end]}), end
		}
	}
	var stream bytes.Buffer
	for len(batches) > 0 {
		p, err := NewPacker(&stream, 0)
		if err != nil {
			return nil, err
		}
		for n := e.draw(1 << 10); n > 0 && len(batches) > 0; n, batches = n-1, batches[1:] {
			_ = p.Add(batches[0]) // a Buffer does not fail
		}
		if err := p.Close(); err != nil {
			return nil, err
		}
	}
	return stream.Bytes(), nil
}

func readDecoded(file storage.File) ([]byte, error) {
	f, err := file.Open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	text, err := unpack.NewReader(io.LimitReader(f, file.Size), false, 8<<20)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(text)
}

func search(dir Directory, s Search) (string, error) {
	ix, err := Open(dir)
	if err != nil {
		return "", err
	}
	defer ix.Close()
	s.Scans = 3
	if s.Limit == 0 {
		s.Limit = -1
	}
	var out strings.Builder
	_, err = ix.Search(context.Background(), s, &out)
	return out.String(), err
}

func verify(dir Directory) error {
	ix, err := Open(dir)
	if err != nil {
		return err
	}
	defer ix.Close()
	return ix.Verify(context.Background())
}

func find(t testing.TB, args ...string) Search {
	t.Helper()
	q, err := query.Parse(args)
	must(t, err)
	return Search{Query: q}
}

func at(t testing.TB, text string) linetime.Time {
	t.Helper()
	seconds, err := timestamp.Parse(text, timestamp.Calendar{})
	must(t, err)
	return linetime.Of(seconds)
}

func expect(t testing.TB, dir Directory, s Search, want string) {
	t.Helper()
	got, err := search(dir, s)
	must(t, err)
	if got != want {
		t.Fatalf("search %+v gave %d bytes, not %d:\n%.600q\n%.600q", s, len(got), len(want), got, want)
	}
}

func sortedLines(text string) string {
	return strings.Join(slices.Sorted(strings.Lines(text)), "")
}

// logs is a directory of log files.
type logs struct {
	testing.TB
	dir string
}

func newLogs(t testing.TB) logs        { return logs{t, t.TempDir()} }
func (l logs) path(name string) string { return filepath.Join(l.dir, name) }
func (l logs) put(name, text string)   { must(l, os.WriteFile(l.path(name), []byte(text), 0o600)) }
func (l logs) move(from, to string)    { must(l, os.Rename(l.path(from), l.path(to))) }

// awaitTick lets the file system's clock move on.
func awaitTick() { time.Sleep(20 * time.Millisecond) }

// remove waits, since the next file may get the same inode and then differs only by its times.
func (l logs) remove(name string) {
	must(l, os.Remove(l.path(name)))
	awaitTick()
}

func (l logs) read(name string) string {
	text, err := os.ReadFile(l.path(name))
	must(l, err)
	return string(text)
}

func (l logs) append(name, text string) {
	f, err := os.OpenFile(l.path(name), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	must(l, err)
	_, err = f.WriteString(text)
	must(l, err)
	must(l, f.Close())
}

func (l logs) compress(from, to string) {
	var packed strings.Builder
	w, _ := gzip.NewWriterLevel(&packed, gzip.HuffmanOnly)
	_, _ = io.WriteString(w, l.read(from))
	must(l, w.Close())
	l.put(to, packed.String())
	l.remove(from)
}

func (l logs) index(dir Directory) Added {
	l.Helper()
	added, err := engine{}.index(dir, l.dir)
	must(l, err)
	return added
}
