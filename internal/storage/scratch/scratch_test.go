package scratch

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFilesArePrivateAndNameless(t *testing.T) {
	dir := t.TempDir()
	for _, create := range []func() (*File, error){
		New([]string{dir}).Create,
		func() (*File, error) {
			file, err := createAndUnlink(dir)
			return &File{File: file}, err
		},
	} {
		file, err := create()
		if err != nil {
			t.Fatal(err)
		}
		if _, err := file.WriteString("run"); err != nil {
			t.Fatal(err)
		}
		got := make([]byte, 3)
		if _, err := file.ReadAt(got, 0); err != nil || string(got) != "run" {
			t.Errorf("read %q, %v", got, err)
		}
		if info, err := file.Stat(); err != nil || info.Mode() != 0o600 {
			t.Errorf("stat gives %v, %v", info, err)
		}
		if names, err := os.ReadDir(dir); err != nil || len(names) > 0 {
			t.Errorf("the directory holds %v, %v", names, err)
		}
		if err := file.Close(); err != nil {
			t.Error(err)
		}
	}
}

func TestDirectoriesTakeTurnsAndABadOneIsNamed(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing")
	space := New([]string{t.TempDir(), missing})
	for range 2 {
		file, err := space.Create()
		if err != nil {
			t.Fatal(err)
		}
		_ = file.Close()
		_, err = space.Create()
		if !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), missing+":") || !strings.Contains(err.Error(), "--tmp") {
			t.Errorf("got %v", err)
		}
	}
}

func TestTheDefaultIsTMPDIR(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing")
	t.Setenv("TMPDIR", missing)
	if _, err := New(nil).Create(); err == nil || !strings.Contains(err.Error(), missing) {
		t.Errorf("got %v", err)
	}
}
