package publish

import (
	"io/fs"
	"strings"
	"testing"

	"mrx/internal/output/encode"
)

// folderRun is a task's run, from pairs of a folder and its bytes.
func folderRun(pairs ...string) (run []byte) {
	for ; len(pairs) > 0; pairs = pairs[2:] {
		run = append(encode.AppendBytesHead(encode.AppendFolder(run, pairs[0]), len(pairs[1])), pairs[1]...)
	}
	return run
}

func TestAFolderGoesOnAcrossRunsAndWrites(t *testing.T) {
	t.Chdir(t.TempDir())
	f := NewFramed(start(t, Target{Path: "out", Folders: true, Extension: ".json"}), Frame{Packed: true, Array: true})
	for _, run := range [][]byte{folderRun("a=1/b=1", "1", "a=1/b=2", "2"), folderRun("a=1/b=2", "3", "a=2/b=2", "4")} {
		w, err := f.Part(0)
		must(t, err)
		for i := range run {
			must(t, writeText(w, string(run[i:i+1])))
		}
	}
	must(t, f.Commit())
	wantTree(t, tree{
		"out": "/", "out/_SUCCESS": "", "out/a=1": "/", "out/a=1/b=1": "/", "out/a=1/b=2": "/", "out/a=2": "/", "out/a=2/b=2": "/",
		"out/a=1/b=1/part-00000.json": "[\n1\n]\n", "out/a=1/b=2/part-00000.json": "[\n2,\n3\n]\n", "out/a=2/b=2/part-00000.json": "[\n4\n]\n",
	})
}

func TestARunThatIsCutShortIsNotPublished(t *testing.T) {
	t.Chdir(t.TempDir())
	d, run := start(t, Target{Path: "out", Folders: true}), folderRun("a=1", "rows")
	f := NewFramed(d, Frame{Packed: true})
	w, err := f.Part(0)
	must(t, err)
	must(t, writeText(w, string(run[:len(run)-1])))
	if f.Commit() == nil {
		t.Error("it was committed")
	}
	d.Abort()
	wantTree(t, tree{})
}

// caseBlindDisk refuses a directory that differs from an earlier one only in letter case.
type caseBlindDisk struct {
	System
	made map[string]bool
}

func (d caseBlindDisk) Mkdir(path string) error {
	if d.made[strings.ToLower(path)] {
		return fs.ErrExist
	}
	d.made[strings.ToLower(path)] = true
	return d.System.Mkdir(path)
}

func TestValuesStayApartOnADiskThatIgnoresCase(t *testing.T) {
	t.Chdir(t.TempDir())
	f := NewFramed(start(t, Target{Path: "out", Folders: true, Disk: caseBlindDisk{made: map[string]bool{}}}), Frame{Packed: true})
	w, err := f.Part(0)
	must(t, err)
	must(t, writeText(w, string(folderRun("k=AB", "1", "k=Ab", "2", "k=ab", "3"))))
	must(t, f.Commit())
	wantTree(t, tree{
		"out": "/", "out/_SUCCESS": "", "out/k=AB": "/", "out/k=%41%62": "/", "out/k=%61%62": "/",
		"out/k=AB/part-00000": "1", "out/k=%41%62/part-00000": "2", "out/k=%61%62/part-00000": "3",
	})
}
