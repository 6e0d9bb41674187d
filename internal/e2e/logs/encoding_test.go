package logs

import (
	"path/filepath"
	"strings"
	"testing"

	"mrx/internal/testkit/mrxtest"
)

func TestUTF16WithoutMarkIsNotIndexedAsBytes(t *testing.T) {
	const line = "2024-03-01 12:00:00 ERROR no disk\n"
	dir := t.TempDir()
	mrxtest.WriteFile(t, filepath.Join(dir, "a.log"), []byte(strings.Join(strings.Split(line, ""), "\x00")+"\x00"))
	if got := mrxtest.Run(t, dir, "", "index", "-o", "idx", "a.log"); got.Status == 0 || !strings.Contains(got.Stderr, "--encoding utf-16le") {
		t.Fatalf("got %+v, want a refusal that names the encoding", got)
	}
	mrxtest.Run(t, dir, "", "index", "-o", "idx", "--encoding", "utf-16le", "a.log")
	mrxtest.SameText(t, "the search", mrxtest.Run(t, dir, "", "search", "idx", "error").Stdout, line)
}
