package logindex

import (
	"context"
	"encoding/binary"
	"os"
	"slices"
	"strings"
	"testing"

	"mrx/internal/job"
	"mrx/internal/logindex/words"
	"mrx/internal/storage"
)

// The index in testdata/version1 must never be made anew: it stands for those that users have.
func TestVersion1OpensWhole(t *testing.T) {
	dir := Disk("testdata/version1")
	want, err := os.ReadFile("testdata/version1.txt")
	must(t, err)
	must(t, verify(dir))
	expect(t, dir, Search{WithFile: true}, string(want))
	expect(t, dir, find(t, "198.18.0.7", "Connection_Refused", "time*"), "2026-03-01T10:00:00.25Z 198.18.0.7 connection_refused timeout\n")
	expect(t, dir, Search{Period: &Period{at(t, "2026-03-02"), at(t, "2026-03-03")}}, "2026-03-02 09:00:00 panic\n\tat first\n\tat second\n")
	ix, err := Open(dir)
	must(t, err)
	defer ix.Close()
	info, err := ix.Info()
	if must(t, err); info.Lines != 8 || info.Untimed != 3 || info.Sources != 2 || info.Last != at(t, "2026-03-04") {
		t.Errorf("got %+v", info)
	}
}

func sealed(body []byte) []byte { return binary.LittleEndian.AppendUint32(body, checksum(body)) }

func TestANewerVersionIsRefusedByName(t *testing.T) {
	dir := newFakeDir()
	dir.names[manifestName] = &fakeInode{data: sealed([]byte("mrx index 3\nanything"))}
	_, writing := Begin(context.Background(), dir, noFiles, ample)
	for _, err := range []error{verify(dir), writing} {
		if err == nil || !strings.Contains(err.Error(), "version 3") || strings.Contains(err.Error(), "damaged") {
			t.Errorf("got %v", err)
		}
	}
}

// FuzzIndex gives the decoders bytes whose checksums are right, which damage would not be.
func FuzzIndex(f *testing.F) {
	l, dir := newLogs(f), newFakeDir()
	l.put("a.log", "one\n2026-03-01 two\nthree")
	l.index(dir)
	m, _, err := readManifest(dir)
	must(f, err)
	s, err := openSegment(dir, m.segments[0])
	must(f, err)
	var p pager
	must(f, p.turnTo(s))
	entry, err := p.entry(0)
	must(f, err)
	var blocks blockDecoder
	must(f, blocks.read(s, entry))
	must(f, p.load(0))
	encoded := m.encode()
	f.Add(encoded[:len(encoded)-4], blocks.text[:entry.decoded], p.page)
	f.Add([]byte(nil), []byte(nil), dir.names[fileName(m.origins, originsSuffix)].data)
	f.Fuzz(func(t *testing.T, manifest, content, page []byte) {
		forged := dir.clone()
		forged.names[manifestName].data = sealed(manifest[:len(manifest):len(manifest)])
		if _, err := search(forged, find(t, "two")); verify(forged) == nil && err != nil {
			t.Errorf("a verified index gave %v", err)
		}
		var b block
		described := entry
		if described.decoded = int64(len(content)); described.bytes <= described.decoded && b.parse(content, described) == nil {
			must(t, b.each(func(*line) error { return nil }))
		}
		for c := words.NewCursor(page); !c.Done() && c.Next() == nil; {
			numbers, _ := c.Blocks(nil, 3)
			for _, n := range numbers {
				if n >= 3 {
					t.Errorf("block %d of 3", n)
				}
			}
		}
		(&decoder{rest: page}).entry()
		(&decoder{rest: page}).origin(Version)
	})
}

// FuzzStream checks that a stream which is refused leaves nothing behind.
func FuzzStream(f *testing.F) {
	l := newLogs(f)
	l.put("a.log", "one\n2026-03-01 two\nthree")
	files, err := storage.List([]string{l.dir}, "", nil)
	must(f, err)
	stream, err := engine{}.pack(files, job.Logs{})
	must(f, err)
	f.Add(stream)
	f.Add(stream[:len(stream)-frameHeader])
	f.Fuzz(func(t *testing.T, stream []byte) {
		dir := newFakeDir()
		u, err := Begin(context.Background(), dir, slices.Values(files), ample)
		must(t, err)
		_, _ = u.Write(stream)
		_, err = u.Commit()
		if u.Close(); err != nil && len(dir.names) > 0 || dir.open > 0 {
			t.Errorf("%v left %d files, %d open", err, len(dir.names), dir.open)
		}
	})
}
