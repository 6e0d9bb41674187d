package logindex

import (
	"context"
	"encoding/binary"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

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
	var reader blockReader
	must(f, reader.readAll(s, entry))
	must(f, p.load(0))
	encoded := m.encode()
	f.Add(encoded[:len(encoded)-4], reader.encoded, p.page)
	f.Add([]byte(nil), []byte(nil), dir.names[fileName(m.origins, originsSuffix)].data)
	f.Fuzz(func(t *testing.T, manifest, labels, page []byte) {
		forged := dir.clone()
		forged.names[manifestName].data = sealed(manifest[:len(manifest):len(manifest)])
		if _, err := search(forged, find(t, "two")); verify(forged) == nil && err != nil {
			t.Errorf("a verified index gave %v", err)
		}
		if b := (blockReader{entry: entry, encoded: labels}); b.parseLabels() == nil {
			for n := range b.times {
				b.label(n)
			}
		}
		_ = words.Lookup(make([]uint64, 1), page, 1, 200, 3)
		decoderOf(page).entry(new(blockEntry), Version)
		decoderOf(page).origin(newOrigin(), Version)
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
	f.Add(stream[:len(stream)-1])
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

// version2Log is what testdata/version2 holds of web.log, but for its first 101 lines.
func version2Log() (lines []string) {
	for i := range 9000 {
		stamp := time.Unix(1772323200+int64(i), 0).UTC().Format(time.RFC3339)
		switch n := uint32(i) * 2654435761; i % 9 {
		case 0:
			lines = append(lines, fmt.Sprintf("%s request %08x in shard %04X took %dms, which is well within what is allowed\n", stamp, n, n>>16, n%900))
		case 1:
			lines = append(lines, fmt.Sprintf("\tat é.%s(Worker%03d)\r\n", []string{"run", "call", "wait"}[n%3], i%150))
		default:
			lines = append(lines, fmt.Sprintf("%s 198.18.0.%d GET /pages/%c%c with the status %d\n", stamp, n>>26, 'a'+n>>8%9, 'a'+n>>16%9, 200+204*(n>>31)))
		}
	}
	return append(lines, "2026-03-02T00:00:00Z a loose line, \xff\n")
}

// The index in testdata/version2 must never be made anew either. It has lists of words, every kind
// of column, records, lines that were dropped on a full disk, and a tail that was replaced.
func TestVersion2OpensWhole(t *testing.T) {
	dir, lines := Disk("testdata/version2"), version2Log()[101:]
	must(t, verify(dir))
	expect(t, dir, Search{}, strings.Join(lines, "")+"no time\nunfinished line\n")
	expect(t, dir, find(t, fmt.Sprintf("%08x", uint32(900*2654435761%(1<<32))), "worker001"), lines[900-101]+lines[901-101])
	expect(t, dir, Search{Order: Newest, Limit: 1, WithFile: true}, "web.log:"+lines[len(lines)-1])
	address := slices.DeleteFunc(lines, func(line string) bool { return !strings.Contains(line, " 198.18.0.7 ") })
	expect(t, dir, find(t, "198.18.0.7"), strings.Join(address, ""))
}

// smallLog is what testdata/version2-small holds.
func smallLog() (lines []string) {
	for i := range uint64(1500) {
		name := strconv.FormatUint((i+1)*0x9e3779b97f4a7c15>>20, 36)
		lines = append(lines, fmt.Sprintf("user %s logged in\n", name), strings.Repeat("-", int(i%200))+"\n")
	}
	return lines
}

// Nor may the index in testdata/version2-small. It has a filter of grams, and a section in Brotli.
func TestASmallIndexOfVersion2OpensWhole(t *testing.T) {
	dir, lines := Disk("testdata/version2-small"), smallLog()
	must(t, verify(dir))
	expect(t, dir, Search{}, strings.Join(lines, ""))
	for i := 0; i < len(lines); i += 100 {
		expect(t, dir, find(t, "*"+lines[i][6:13]+"*"), lines[i])
	}
}
