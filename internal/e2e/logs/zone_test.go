package logs

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mrx/internal/testkit/mrxtest"
)

func TestLocalTimesThatAreReadAsUTCAreNamed(t *testing.T) {
	t.Setenv("TZ", "America/New_York")
	dir, written := t.TempDir(), time.Date(2026, 1, 5, 15, 0, 0, 0, time.UTC)
	for name, stamp := range map[string]string{"local.log": "10:00:00", "utc.log": "15:00:00", "zoned.log": "10:00:00-05:00"} {
		mrxtest.WriteFile(t, filepath.Join(dir, name), []byte("2026-01-05T"+stamp+" started\n"))
		mrxtest.Must(t, os.Chtimes(filepath.Join(dir, name), written, written))
	}
	if got := mrxtest.Run(t, dir, "", "index", "-o", "idx", "local.log", "utc.log", "zoned.log"); !strings.Contains(got.Stderr, "the times in local.log were read as UTC") {
		t.Errorf("got %+v", got)
	}
	if got := mrxtest.Run(t, dir, "", "index", "-o", "idx", "--zone", "America/New_York", "local.log"); strings.Contains(got.Stderr, "UTC") {
		t.Errorf("with --zone: %+v", got)
	}
}
