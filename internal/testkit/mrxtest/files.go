package mrxtest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Must ends the test at an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// ReadFile ends the test if the file cannot be read.
func ReadFile(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	Must(t, err)
	return string(text)
}

// WriteFile also makes the directories above the file.
func WriteFile(t testing.TB, path string, content []byte) {
	t.Helper()
	Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	Must(t, os.WriteFile(path, content, 0o600))
}

// SameText fails with the first line that differs.
func SameText(t testing.TB, what, got, want string) {
	t.Helper()
	if got == want {
		return
	}
	at := 0
	for at < min(len(got), len(want)) && got[at] == want[at] {
		at++
	}
	start := max(strings.LastIndexByte(got[:at], '\n')+1, at-150)
	t.Fatalf("the %s differs in line %d:\n got %.300q\nwant %.300q", what, 1+strings.Count(got[:at], "\n"), got[start:], want[start:])
}

// Numbered joins n copies of a pattern, each with its number for every #.
func Numbered(pattern, separator string, n int) string {
	items := make([]string, n)
	for i := range items {
		items[i] = strings.ReplaceAll(pattern, "#", fmt.Sprint(i+1))
	}
	return strings.Join(items, separator)
}
