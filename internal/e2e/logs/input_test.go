package logs

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"mrx/internal/testkit/mrxtest"
)

// madeUp returns the records of a log, one a second from the start of 2026.
func madeUp(count int, record func(at time.Time, word string, n int) string) []string {
	random, words := rand.New(rand.NewPCG(1, uint64(count))), strings.Fields("alpha beta gamma delta")
	records := make([]string, count)
	for i := range records {
		records[i] = record(time.Date(2026, 1, 1, 0, 0, i, 0, time.UTC), words[random.IntN(len(words))], random.IntN(1000))
	}
	return records
}

func webLine(at time.Time, word string, n int) string {
	return fmt.Sprintf(`198.18.0.%d - - [%s] "GET /%s HTTP/1.1" 200 %d "-" "curl/8.5.0"`+"\n", n%256, at.Format("02/Jan/2006:15:04:05 -0700"), word, n)
}

func succeed(t *testing.T, dir string, args ...string) string {
	t.Helper()
	got := mrxtest.Run(t, dir, "", args...)
	if got.Status != 0 {
		t.Fatalf("mrx %s: %s", args, got.Stderr)
	}
	return got.Stdout
}

func TestAJobReadsAnIndexAsItsLogs(t *testing.T) {
	trace := func(at time.Time, word string, n int) string {
		return at.Format(time.RFC3339) + " ERROR failed\n" + strings.Repeat("\tat some.Class.method(Class.java:1)\n", n%3) + fmt.Sprintf("\tat %s %d\n", word, n)
	}
	for _, c := range []struct {
		name, header, indexFlags, job string
		record                        func(time.Time, string, int) string
	}{
		{"web.log", "", "", "--key file(),path --reduce count,sum(bytes)", webLine},
		{"offsets.log", "", "", "--key file() --reduce count,sum(offset())", webLine},
		{"titled.log", "a title\n", "", "--skip-lines 1 --map bytes", webLine},
		{"trace.log", "", `--record-start ^\d`, `--record-start ^\d --map len(line)`, trace},
		{"lines.log", "", `--record-start ^\d`, "--map field(2)", trace},
		{"quoted.csv", "time,word,note\n", `--record-start ^(\d|time)`, "--key word --reduce count,sum(len(note))", func(at time.Time, word string, n int) string {
			return fmt.Sprintf("%s,%s,\"a note of some length that takes\n two lines, and has the number %d\"\n", at.Format(time.RFC3339), word, n)
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			dir, records := t.TempDir(), madeUp(60_000, c.record)
			write := func(records []string, keep string) {
				for name, some := range map[string][]string{"1-" + c.name: records, "2-" + c.name: records[:100]} {
					some = slices.DeleteFunc(slices.Clone(some), func(r string) bool { return !strings.Contains(r, keep) })
					mrxtest.WriteFile(t, filepath.Join(dir, name), []byte(c.header+strings.Join(some, "")))
				}
			}
			files, job := []string{"1-" + c.name, "2-" + c.name}, strings.Fields("run "+c.job)
			write(records, "")
			succeed(t, dir, slices.Concat(strings.Fields("index -o idx "+c.indexFlags), files)...)
			for _, word := range []string{"", "beta"} {
				write(records, word)
				want, onIndex := succeed(t, dir, slices.Concat(job, files)...), append(slices.Clone(job), "idx")
				if word != "" {
					onIndex = append(onIndex, "--search", word)
				}
				for _, how := range []string{"--threads 2 --memory 512M", "--split-size 64K --memory 512M", "--memory 32M", "--local-peers 2 --memory 96M"} {
					mrxtest.SameText(t, word+" with "+how, succeed(t, dir, slices.Concat(onIndex, strings.Fields(how))...), want)
				}
			}
		})
	}
}

func TestABadLineOfAnIndexHasItsNumber(t *testing.T) {
	dir, lines := t.TempDir(), madeUp(60_000, webLine)
	lines[54_320] = "no request\n"
	mrxtest.WriteFile(t, filepath.Join(dir, "web.log"), []byte(strings.Join(lines, "")))
	succeed(t, dir, "index", "-o", "idx", "web.log")
	if got := mrxtest.Run(t, dir, "", "run", "--reduce", "sum(bytes)", "--split-size", "1M", "--memory", "512M", "idx"); !strings.Contains(got.Stderr, "web.log:54321:") {
		t.Errorf("got %+v", got)
	}
}

func TestPeersDecodeAnIndexWhileItIsUpdated(t *testing.T) {
	peers, text := mrxtest.StartPeers(t, 1), strings.Join(madeUp(300_000, webLine), "")
	peers.Write("web.log", text)
	shipped := func(index string, meddle func()) int {
		t.Helper()
		succeed(t, peers.Dir, "index", "-o", index, "web.log")
		job := mrxtest.Command(t, peers.Dir, "run", "--map", "line", "--split-size", "1M", "--stats", "stats.json", index,
			"--peers", peers.Addresses[0], "--secret-file", "secret", "--memory", "48M")
		got := mrxtest.InterruptOutput(t, job, 1, meddle)
		mrxtest.SameText(t, got.Stderr, got.Stdout, text)
		var stats struct {
			Shipped int `json:"input_bytes_shipped"`
		}
		mrxtest.Must(t, json.Unmarshal([]byte(mrxtest.ReadFile(t, filepath.Join(peers.Dir, "stats.json"))), &stats))
		return stats.Shipped
	}
	// The first blocks are decoded by the coordinator, and sent as text.
	inReach, outOfReach := shipped("p0/idx", func() {}), shipped("idx", func() {})
	if max(inReach, outOfReach) > len(text)/3 {
		t.Errorf("of %d bytes of lines, %d and %d were sent", len(text), inReach, outOfReach)
	}
	shipped("p0/idx", func() {
		succeed(t, peers.Dir, "index", "--drop-before", "2026-01-03", "p0/idx")
		mrxtest.Must(t, os.RemoveAll(filepath.Join(peers.Dir, "p0/idx")))
	})
}
