package publish

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"mrx/internal/output/encode"
)

func TestPlacesMayBeFilledInAnyOrder(t *testing.T) {
	t.Chdir(t.TempDir())
	large := strings.Repeat("b", writeBackStep+1)
	f := NewFramed(start(t, Target{Path: "out", Parts: 3}), Frame{Preamble: "h", Parts: 3, Packed: true})
	runs, parts := []string{"a", large, "x", "c", "d", large, "e", "f"}, []int{0, 0, 0, 0, 0, 0, 0, 2}
	var places []io.Writer
	for i, run := range runs {
		place, err := f.Reserve(parts[i], int64(len(run)))
		must(t, err)
		places = append(places, place)
	}
	for i, place := range slices.Backward(places) {
		must(t, writeText(place, runs[i]))
		must(t, place.(*Extent).Close())
	}
	must(t, f.Commit())
	wantTree(t, tree{"out": "/", "out/part-00000": "ha" + large + "xcd" + large + "e", "out/part-00001": "h", "out/part-00002": "hf", "out/_SUCCESS": ""})
}

func TestAPlaceTakesJustItsSize(t *testing.T) {
	t.Chdir(t.TempDir())
	place, err := NewFramed(start(t, Target{Path: "out"}), Frame{Packed: true}).Reserve(0, 2)
	must(t, err)
	if writeText(place, "abc") == nil {
		t.Error("it took too much")
	}
	if writeText(place, "a") != nil || place.(*Extent).Close() == nil {
		t.Error("it was closed half full")
	}
}

func TestRedirectedOutputKeepsItsPosition(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2 * mostCoresToWrite))
	t.Chdir(t.TempDir())
	for _, flag := range []int{os.O_TRUNC, os.O_APPEND} {
		must(t, os.WriteFile("out", nil, 0o600))
		stdout, err := os.OpenFile("out", os.O_WRONLY|flag, 0)
		must(t, err)
		must(t, writeText(stdout, "before"))
		d, err := Create(Target{Stdout: stdout}, stdout)
		must(t, err)
		f, want := NewFramed(d, Frame{Packed: true}), "before"
		var later []func()
		for i, letter := range "abcdefghijkl" {
			run := strings.Repeat(string(letter), 1+i%3*leastPreallocated)
			want += run
			w, err := f.Reserve(0, int64(len(run)))
			must(t, err)
			if e, ok := w.(*Extent); ok {
				later = append(later, func() { must(t, cmp.Or(writeText(e, run), e.Close())) })
			} else {
				must(t, writeText(w, run))
			}
		}
		if sideBySide := flag != os.O_APPEND && runtime.GOOS == "linux"; sideBySide != (later != nil) {
			t.Errorf("with flag %#x, there are %d extents", flag, len(later))
		}
		for _, write := range slices.Backward(later) {
			write()
		}
		must(t, cmp.Or(f.Commit(), writeText(stdout, "after"), stdout.Close()))
		wantTree(t, tree{"out": want + "after"})
	}
}

func TestEachPartIsOneCompressedArray(t *testing.T) {
	t.Chdir(t.TempDir())
	f := NewFramed(start(t, Target{Path: "out", Parts: 2}), Frame{Parts: 2, Codec: encode.Gzip, Packed: true, Array: true})
	for _, lines := range []string{"1\n2\n", "3\n"} {
		var run bytes.Buffer
		member := gzip.NewWriter(&run)
		must(t, writeText(&encode.ElementWriter{W: member}, lines))
		must(t, member.Close())
		place, err := f.Reserve(1, int64(run.Len()))
		must(t, err)
		must(t, writeText(place, run.String()))
		must(t, place.(*Extent).Close())
	}
	must(t, f.Commit())
	for name, want := range map[string]string{"out/part-00000": "[]\n", "out/part-00001": "[\n1,\n2,\n3\n]\n"} {
		data, err := os.ReadFile(name)
		must(t, err)
		text, err := gzip.NewReader(bytes.NewReader(data))
		must(t, err)
		if got, err := io.ReadAll(text); err != nil || string(got) != want {
			t.Errorf("%s has %q, %v", name, got, err)
		}
	}
}
