package limits

import (
	"bytes"
	"strings"
	"testing"

	"mrx/internal/testkit/mrxtest"
)

var someLine = bytes.Repeat([]byte{'y'}, 64<<10)

type endlessLine struct{}

func (endlessLine) Read(p []byte) (int, error) {
	return copy(p, someLine), nil
}

func TestAnEndlessRecordIsRefused(t *testing.T) {
	for _, line := range []string{"sort", "sort -c", "sort -m"} {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			command := mrxtest.Command(t, t.TempDir(), strings.Fields(line+" --memory 32M")...)
			command.Stdin = endlessLine{}
			if got := mrxtest.RunToEnd(t, command); got.Status <= 0 || !strings.Contains(got.Stderr, "longer than 1G") {
				t.Errorf("exit %d: %.400s", got.Status, got.Stderr)
			}
		})
	}
}
