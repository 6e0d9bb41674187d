package storage

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func listed(t *testing.T, name string) File {
	files, err := List([]string{name}, "", nil)
	must(t, err)
	return files[0]
}

func TestAnEditToASampleShowsInAFileThatHasGrown(t *testing.T) {
	const large = 3 * bytesPerSample
	for size, places := range map[int64][]int64{
		1:                {0},
		2 * sampleSize:   {0, sampleSize, 2*sampleSize - 1},
		2*sampleSize + 1: {0, sampleSize - 1, sampleSize + 1, 2 * sampleSize},
		large:            {0, large / 4, large / 2, large - sampleSize, large - 1},
	} {
		plant(t, "data")
		opened, err := os.OpenFile("data", os.O_RDWR|os.O_TRUNC, 0)
		must(t, err)
		defer opened.Close()
		put := func(b byte, at int64) {
			_, err := opened.WriteAt([]byte{b}, at)
			must(t, err)
		}
		put(0, size-1)
		file := listed(t, "data")
		put(1, size)
		for _, at := range places {
			must(t, file.Check(opened))
			put(1, at)
			if err := file.Check(opened); !strings.Contains(fmt.Sprint(err), "data was rewritten") {
				t.Errorf("byte %d of %d: got %v", at, size, err)
			}
			put(0, at)
		}
	}
}

func TestAFingerprintGoesWithItsSize(t *testing.T) {
	plant(t, "data")
	var file File
	must(t, Lister{}.Survey([]string{"data"}, func(found File) error { file = found; return nil }))
	must(t, os.WriteFile("data", []byte("new and longer"), 0o644))
	if file.TakeFingerprint(); file != listed(t, "data") {
		t.Errorf("got %+v, want %+v", file, listed(t, "data"))
	}
}

func TestAFileThatCouldNotBeSampledMayNotChange(t *testing.T) {
	plant(t, "data")
	files := []File{listed(t, "data")}
	TakeFingerprints(files, func(string) (int, error) { return 0, os.ErrPermission })
	opened, err := files[0].Open()
	must(t, err)
	defer opened.Close()
	must(t, os.Truncate("data", 100))
	if files[0].Check(opened) == nil {
		t.Error("it passes for a file that has grown")
	}
}
