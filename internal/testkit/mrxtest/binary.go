// Package mrxtest gives the tests in internal/e2e the real mrx binary, and ways to run it.
package mrxtest

import (
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// Main is the TestMain of a folder in internal/e2e. It puts mrx on PATH.
func Main(m *testing.M) {
	bin, err := os.MkdirTemp("", "mrxtest")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(bin)
	if err := os.Setenv("PATH", bin+string(filepath.ListSeparator)+os.Getenv("PATH")); err != nil {
		log.Panic(err)
	}
	if err := Install(".", bin); err != nil {
		log.Panic(err)
	}
	m.Run()
}

// Source is the path of a file of the repository, which is three levels above a test's folder.
func Source(name string) string { return filepath.Join("../../..", name) }

// Install copies the program in a folder of the repository to dir. Unlike go build, go run
// keeps what it links in the build cache, so all tests share one link until the source changes.
func Install(folder, dir string) error {
	// Folders that are tested side by side wait for the first, instead of linking too.
	lock, err := os.Open(Source("main.go"))
	if err != nil {
		return err
	}
	defer lock.Close()
	_ = syscall.Flock(int(lock.Fd()), syscall.LOCK_EX) // without it, only time is lost
	if said, err := exec.Command("go", "run", "-exec", "cp", Source(folder), dir).CombinedOutput(); err != nil {
		return fmt.Errorf("building %s: %w\n%s", folder, err, said)
	}
	return nil
}

// dependOnSource keeps go test from reusing a result after mrx has changed. These tests do not
// import mrx, but go test also watches the directories that a running test has listed.
var dependOnSource = sync.OnceValue(func() error {
	return filepath.WalkDir(Source("."), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != Source(".") && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		return err
	})
})
