package parquet

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
	"github.com/parquet-go/parquet-go"

	"mrx/internal/testkit/mrxtest"
)

// encoded returns rows as a Parquet file.
func encoded[T any](t *testing.T, rows []T, options ...parquet.WriterOption) []byte {
	t.Helper()
	var file bytes.Buffer
	mrxtest.Must(t, parquet.Write(&file, rows, options...))
	return file.Bytes()
}

func put[T any](t *testing.T, dir, name string, rows []T, options ...parquet.WriterOption) {
	t.Helper()
	mrxtest.WriteFile(t, filepath.Join(dir, name), encoded(t, rows, options...))
}

func run(t *testing.T, dir, stdin, command string) mrxtest.Outcome {
	t.Helper()
	args, err := shellquote.Split(command)
	mrxtest.Must(t, err)
	return mrxtest.Run(t, dir, stdin, args...)
}

func output(t *testing.T, dir, stdin, command string) string {
	t.Helper()
	outcome := run(t, dir, stdin, command)
	if outcome.Status != 0 {
		t.Fatalf("mrx %s: %s", command, outcome.Stderr)
	}
	return outcome.Stdout
}

func gives(t *testing.T, dir, want, command string) {
	t.Helper()
	mrxtest.SameText(t, "output of mrx "+command, output(t, dir, "", command), want)
}

func refuses(t *testing.T, dir, want, command string) {
	t.Helper()
	if outcome := run(t, dir, "", command); outcome.Status == 0 || !strings.Contains(outcome.Stderr, want) {
		t.Errorf("mrx %s: status %d and %q, want a refusal with %q", command, outcome.Status, outcome.Stderr, want)
	}
}

// bytesRead returns that figure of the --stats file s.json.
func bytesRead(t *testing.T, dir string) int {
	t.Helper()
	var stats struct {
		BytesRead int `json:"bytes_read"`
	}
	mrxtest.Must(t, json.Unmarshal([]byte(mrxtest.ReadFile(t, filepath.Join(dir, "s.json"))), &stats))
	return stats.BytesRead
}

type trade struct {
	ID     int64  `parquet:"id,delta"`
	Symbol string `parquet:"symbol,dict"`
	Side   string `parquet:"side,dict"`
	Day    int32  `parquet:"day,date"`
	Price  int32  `parquet:"price,decimal(2:9)"`
	Volume *int32 `parquet:"volume,optional"`
	Note   string `parquet:"note"`
}

// trades returns n rows whose id, day and note rise, and the same as CSV.
func trades(n int) (rows []trade, csv string) {
	var text strings.Builder
	text.WriteString("id,symbol,side,day,price,volume,note\n")
	for i := range n {
		day, volume := 1+i*28/n, ""
		r := trade{int64(i), fmt.Sprint("S", i*i%37), []string{"buy", "sell"}[i%7%2], int32(day - 1), int32(i * 7919 % 10000), nil, fmt.Sprintf("n%07d", i)}
		if i%11 != 0 {
			r.Volume, volume = new(int32(i%1000)), fmt.Sprint(i%1000)
		}
		rows = append(rows, r)
		fmt.Fprintf(&text, "%d,%s,%s,1970-01-%02d,%d.%02d,%s,%s\n", i, r.Symbol, r.Side, day, r.Price/100, r.Price%100, volume, r.Note)
	}
	return rows, text.String()
}
