package remote_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mrx/internal/output/publish"
	"mrx/internal/storage"
	"mrx/internal/storage/remote"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v, want an error with %q", err, text)
	}
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(data)
	return data
}

// start creates a destination and writes its first parts.
func start(t *testing.T, target publish.Target, parts ...[]byte) *publish.Destination {
	t.Helper()
	d, err := publish.Create(target, nil)
	must(t, err)
	t.Cleanup(d.Abort)
	for i, part := range parts {
		w, err := d.Part(i)
		must(t, err)
		_, err = w.Write(part)
		must(t, err)
	}
	return d
}

func write(t *testing.T, url string, data []byte) storage.File {
	t.Helper()
	must(t, start(t, publish.Target{Path: url}, data).Commit())
	return list(t, url)[0]
}

func list(t *testing.T, url string) []storage.File {
	t.Helper()
	files, err := storage.List([]string{url}, "", nil)
	must(t, err)
	return files
}

func read(ctx context.Context, file storage.File, offset int64) ([]byte, error) {
	r, err := file.ReadFrom(ctx, offset)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(r)
	return data, errors.Join(err, r.Close())
}

func wantBytes(t *testing.T, file storage.File, offset int64, want []byte) {
	t.Helper()
	if got, err := read(t.Context(), file, offset); err != nil || !bytes.Equal(got, want) {
		t.Errorf("%s from %d: got %d bytes and %v, want %d other ones", file.Name, offset, len(got), err, len(want))
	}
}

// wantNames checks all that a directory holds, hidden or not.
func wantNames(t *testing.T, url, want string) {
	t.Helper()
	entries, err := remote.ReadDir(t.Context(), remote.Entry{URL: url + "/", Dir: true}, remote.Wanted{}, nil)
	must(t, err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if got := strings.Join(names, " "); got != want {
		t.Errorf("%s holds %q, want %q", url, got, want)
	}
}

// testContract checks what holds for every store, in new places below root.
func testContract(t *testing.T, root string) {
	t.Run("lists as a disk does", func(t *testing.T) { testListing(t, root+"/list") })
	t.Run("reads ranges", func(t *testing.T) { testRanges(t, root+"/ranges") })
	t.Run("notices changes", func(t *testing.T) { testChanges(t, root+"/changes") })
	t.Run("writes a file", func(t *testing.T) { testFile(t, root+"/file") })
	t.Run("writes parts", func(t *testing.T) { testParts(t, root+"/parts") })
}

func testListing(t *testing.T, root string) {
	local := t.TempDir()
	for _, name := range []string{"in/b", "in/a/z", "in/a.csv", "in/a-1/y", "in/B", "in/_SUCCESS", "in/é +%20?#",
		"odd/.x", "odd/_y/a", "odd/_y/b", "odd/.z", "odd/_w", "odd/a", "a[1].csv", "a1.csv",
		"logs/1.log", "logs/2.txt", "logs/_3.log", "logs/.4.log", "logs/old/0.log", "logs/x.idx/mrx-index", "logs/x.idx/segment"} {
		must(t, os.MkdirAll(filepath.Dir(local+"/"+name), 0o777))
		must(t, os.WriteFile(local+"/"+name, []byte(name), 0o666))
		wantBytes(t, write(t, root+"/"+name, []byte(name)), 0, []byte(name))
	}
	outcome := func(root, arg, out string) string {
		var lines []string
		files, err := storage.List([]string{root + "/" + arg}, root+"/"+out, func(s string) { lines = append(lines, s) })
		for _, file := range files {
			lines = append(lines, fmt.Sprint(file.Name, " ", file.Size))
		}
		return strings.ReplaceAll(fmt.Sprint(strings.Join(lines, "\n"), "\n", err), root, "")
	}
	for _, arg := range []string{"", "in", "in/", "in/b", "odd", "odd/.x", "odd/_y", "logs/*.log", "logs/**/*.log", "logs/{2,1}.*",
		"logs/[ox]*", "in/*", "in/a*/", "in/**/*", "in/a/**", "*/b", "*/*/z", "**/z", "a[1].csv", "a[12].csv", "{in,odd}/a",
		"gone", "in/b/c", "gone/*", "in/*.tsv", "in/["} {
		for _, out := range []string{"new", "in/a/z"} {
			want := strings.Replace(outcome(local, arg, out), "not a directory", "no such file or directory", 1)
			if got := outcome(root, arg, out); got != want {
				t.Errorf("%q with -o %s: got\n%s\nwant\n%s", arg, out, got, want)
			}
		}
	}
}

func testRanges(t *testing.T, root string) {
	data := noise(remote.FirstPiece + 12345)
	file := write(t, root+"/large", data)
	for _, offset := range []int64{0, 1, 4<<20 - 1, 4 << 20, file.Size - 1, file.Size} {
		wantBytes(t, file, offset, data[offset:])
	}
	wantBytes(t, write(t, root+"/exact", data[:remote.FirstPiece]), 0, data[:remote.FirstPiece])
	wantBytes(t, write(t, root+"/one", data[:1]), 0, data[:1])
	wantBytes(t, write(t, root+"/empty", nil), 0, nil)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := read(ctx, file, 0); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled read gives %v", err)
	}
}

func testChanges(t *testing.T, root string) {
	file := write(t, root+"/a", []byte("before"))
	for _, text := range []string{"latter", "cut"} {
		write(t, root+"/a", []byte(text))
		_, err := read(t.Context(), file, 4)
		wantError(t, err, root+"/a: it was changed")
	}
	file.Name += "-gone"
	_, err := read(t.Context(), file, 0)
	wantError(t, err, "changed or removed")
}

func testFile(t *testing.T, root string) {
	old := write(t, root+"/out", []byte("old"))
	d := start(t, publish.Target{Path: old.Name}, noise(remote.FirstPiece+1))
	wantBytes(t, old, 0, []byte("old"))
	d.Abort()
	wantError(t, d.Commit(), "closed")
	wantBytes(t, old, 0, []byte("old"))
	wantBytes(t, write(t, old.Name, []byte("new")), 0, []byte("new"))

	for target, want := range map[publish.Target]string{
		{Path: root}:               "is a directory",
		{Path: root + "/new/"}:     "is a directory",
		{Path: root, Parts: 1}:     `not empty (it holds "out")`,
		{Path: old.Name, Parts: 1}: "this is a file",
	} {
		_, err := publish.Create(target, nil)
		wantError(t, err, want)
	}
	wantNames(t, root, "out")
}

func testParts(t *testing.T, root string) {
	write(t, root+"/other", nil)
	target := publish.Target{Path: root + "/out", Parts: 3, Extension: ".csv"}
	parts := [][]byte{[]byte("a"), []byte("b"), nil}
	start(t, target, parts...).Abort()
	wantNames(t, root, "other")

	d, rival := start(t, target, parts[:2]...), start(t, target, []byte("late"))
	_, err := storage.List([]string{target.Path}, "", nil)
	wantError(t, err, "no such file")
	must(t, d.Commit())
	wantError(t, rival.Commit(), "not empty")

	wantNames(t, root, "other out")
	wantNames(t, target.Path, "_SUCCESS part-00000.csv part-00001.csv part-00002.csv")
	for i, file := range list(t, target.Path) {
		wantBytes(t, file, 0, parts[i])
	}
}
