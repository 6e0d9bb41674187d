package main

import (
	"bytes"
	"strings"
	"testing"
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
			command := mrxCommand(t, t.TempDir(), strings.Fields(line+" --memory 32M")...)
			command.Stdin = endlessLine{}
			if got := runToEnd(t, command); got.status <= 0 || !strings.Contains(got.stderr, "longer than 1G") {
				t.Errorf("exit %d: %.400s", got.status, got.stderr)
			}
		})
	}
}
