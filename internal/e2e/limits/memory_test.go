//go:build linux

package limits

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kballard/go-shellquote"

	"mrx/internal/base/memory"
	"mrx/internal/testkit/mrxtest"
)

var (
	memoryLimits = flag.String("memory.limits", "", "run every job under each of these, such as 32M,48M,64M,256M")
	memoryInput  = flag.Int("memory.mb", 20, "the size of each input")
	memoryFiles  = flag.Int("memory.files", 100_000, "the number of files in a directory")
)

const everyCombiner = "count, sum(n), min(n), max(text(pad)), mean(n), variance(n), stddev(n), first(pad), last(pad), argmax(pad, n), argmin(pad, n)"

// A memoryCase is a command line. "<NAME" sends an input through a pipe, and
// OUT is a path that does not exist.
type memoryCase struct {
	name, line string
	// refusable says that the job may ask for more memory, which must then do.
	refusable bool
	// asks is the most that it may ask for under 32M.
	asks memory.Size
	// refused says that it must ask under 32M, and is too costly to run again.
	refused bool
	slow    bool // it runs only under -memory.limits
	stalls  bool // the reader of the output
}

var memoryCases = []memoryCase{
	{name: "sort", line: "sort --format text rows.csv"},
	{name: "sort keys", line: "sort -t, -k3,3V -k4,4gr -u rows.csv"},
	{name: "sort many keys", line: "sort " + mrxtest.Numbered("-k1.#f", " ", 100) + " padded.txt"},
	{name: "sort many keys reversed", line: "sort -r " + mrxtest.Numbered("-k1.#", " ", 100) + " padded.txt"},
	{name: "sort vast key", line: "sort " + mrxtest.Numbered("-k1.#", " ", 2000) + " few.txt", refused: true},
	{name: "check vast key", line: "sort -c " + mrxtest.Numbered("-k1.#", " ", 2000) + " few.txt", refused: true},
	{name: "merge vast key", line: "sort -m " + mrxtest.Numbered("-k1.#", " ", 2000) + " few.txt", refused: true},
	{name: "sort by", line: "sort --by 'few, n desc' rows.csv"},
	{name: "sort short lines", line: "sort -n short.txt"},
	{name: "sort alike lines", line: "sort -r prefix.txt"},
	{name: "sort pipe", line: "sort <sorted.txt"},
	{name: "sort stalled", line: "sort sorted.txt", stalls: true},
	{name: "sort zstd", line: "sort --spill-codec zstd -o OUT.zst <sorted.txt"},
	{name: "sort gzip parts", line: "sort --by id --parts 50 --compress gz -o OUT rows.csv"},
	{name: "sort tiny splits", line: "sort --split-size 1 sorted.txt", slow: true},
	{name: "sort merge", line: "sort -m" + strings.Repeat(" sorted.txt", 3)},
	{name: "sort check", line: "sort -c sorted.txt"},
	{name: "sort check by", line: "sort -c --by hot <rows.csv"},
	{name: "map stalled", line: "run --map 'id, concat(pad, pad, pad), n * 3' --to jsonl rows.csv", stalls: true},
	{name: "map table", line: "run --map 'id, pad' --to table rows.csv"},
	{name: "map rejects", line: "run --map 'id + 1' --skip-bad 1000000000 --rejects OUT.gz rows.csv"},
	{name: "hot combiners", line: "run --key hot --reduce '" + everyCombiner + "' rows.csv"},
	{name: "distinct combiners", line: "run --key id --reduce '" + everyCombiner + "' rows.csv"},
	{name: "hot streamers", line: "run --key hot --reduce 'median(n), quantile(n, 0.9), distinct(id), mode(pad), list(pad), set(id)' rows.csv"},
	{name: "best of each key", line: "run --key few --sort-values 'n desc' --per-key 1000 rows.csv"},
	{name: "best of distinct keys", line: "run --key id --sort-values pad --per-key 2 rows.csv"},
	{name: "distinct streamers", line: "run --key id --reduce 'median(n), distinct(few), mode(pad), list(pad), set(few)' <rows.csv"},
	{name: "list used further", line: "run --key hot --reduce 'len(list(few))' rows.csv", refusable: true},
	{name: "hot values", line: "run --key hot --map pad --sort-values 'n desc' rows.csv"},
	{name: "stages", line: "run --key id --reduce 's = sum(n)' then --key s --reduce 'c = count' --order 'c desc' rows.csv"},
	{name: "words", line: "run --job inverted-index sorted.txt"},
	{name: "json", line: "run --key 'id, each(tags)' --reduce 'sum(req.bytes)' rows.jsonl"},
	{name: "commands", line: "run --map-cmd cat --reduce-cmd cat sorted.txt"},
	{name: "join", line: "join --on id --how full rows.csv - <rows.csv"},
	{name: "join hot", line: "join --on hot one.csv rows.csv"},
	{name: "wide sort", line: "sort --by c9999 --to jsonl wide.csv", refusable: true},
	{name: "wide join", line: "join --on c1 --right-on more --how left wide.csv one.csv", refusable: true},
	{name: "wide sums", line: "run --key c1 --reduce '" + mrxtest.Numbered("sum(c#)", ",", 250) + "' wide.csv", refusable: true},
	{name: "many reducers", line: "run --key k --reduce '" + mrxtest.Numbered("variance(n + #), median(n * #)", ",", 50) + "' narrow.csv", refusable: true},
	{name: "many keys", line: "run --key '" + mrxtest.Numbered("n + #", ",", 300) + "' --reduce count narrow.csv", refusable: true},
	{name: "many pieces", line: "run --map 'words(line()), " + mrxtest.Numbered("concat(line(), #)", ",", 50) + "' --format text narrow.csv", refusable: true},
	{name: "shared text", line: "run --map 'words(line()), line()' --limit 500 --format text long200K.csv"},
	{name: "shared keys", line: "run --key 'matches(line(), \"0{9}\"), line()' --reduce count --limit 9 few.txt"},
	{name: "shared order", line: "run --key 'words(line())' --sort-values 'line()' --reduce count --limit 9 wordy.txt"},
	{name: "text of pieces", line: "run --key 'len(concat(words(line()), line()))' --reduce count wordy.txt"},
	{name: "text of records", line: "run --map 'len(replace(line(), \"0\", \"" + strings.Repeat("b", 100) + "\"))' padded.txt"},
	{name: "text of groups", line: "run --key 'line()' --reduce 'len(concat(" + strings.Repeat("line(), ", 200) + "count))' padded.txt"},
	{name: "text of a row", line: "run --map 'len(upper(replace(line(), \"0\", \"" + strings.Repeat("b", 400) + "\")))' few.txt", refusable: true},
	{name: "many orders", line: "sort --format text --by '" + mrxtest.Numbered("text(substr(line(), #))", ",", 200) + "' padded.txt"},
	{name: "repeated columns", line: "run --map '" + mrxtest.Numbered("c# = pad", ",", 20) + "' --to jsonl --limit 200 long1M.csv"},
	{name: "long pattern", line: "sort --by 'pad ~ \"^(" + wordList(5000) + ")\", id' rows.csv"},
	{name: "longer pattern", line: "run --where 'line() ~ \"" + wordList(10_000) + "\"' one.csv", refusable: true, asks: 48 * memory.MiB},
	{name: "pattern of groups", line: "run --map 'match(line(), \"" + mrxtest.Numbered("(w#)", "|", 3000) + "\")' one.csv"},
	{name: "pattern of repeats", line: "run --reduce 'first(hot) ~ \"k|" + mrxtest.Numbered("w#.{1000}", "|", 120) + "\"' one.csv", refusable: true},
	{name: "reader's patterns", line: "run --record-start '^(0|" + wordList(2000) + ")' --pattern '^(?P<a>0+|" + wordList(2000) + ")' --order a sorted.txt"},
	{name: "reader's long pattern", line: "run --pattern '^(?P<a>0+|" + wordList(10_000) + ")' --limit 1 few.txt", refusable: true},
	{name: "wandering order", line: "sort --split-size 1G --by " + mrxtest.Numbered("c#", ",", 150) + " diagonal.csv"},
	{name: "wandering key", line: "run --split-size 1G --key " + mrxtest.Numbered("c#", ",", 150) + " --reduce count diagonal.csv"},
	{name: "200K sort", line: "sort --by pad long200K.csv"},
	{name: "200K group", line: "run --key id --reduce 'first(pad), max(text(pad)), mode(pad)' long200K.csv"},
	{name: "1M sort", line: "sort --by pad long1M.csv", refusable: true},
	{name: "1M join", line: "join --on id long1M.csv long1M.csv", refusable: true},
	{name: "3M sort pipe", line: "sort -k2 <long3M.csv", refusable: true},
	{name: "3M group", line: "run --key 'upper(pad)' --reduce 'last(pad)' --to jsonl long3M.csv", refusable: true},
	{name: "3M words", line: "run --job wordcount --format text long3M.csv", refusable: true},
	{name: "3M merge", line: "sort -m -k2 long3M.csv long3M.csv", refusable: true},
	{name: "merge out of order", line: "sort -m -k2 long900K.csv long900K.csv", refusable: true},
	{name: "merge unique", line: "sort -m -u -k2 long900K.csv long900K.csv", refusable: true},
	{name: "merge reversed", line: "sort -m -r falling.txt falling.txt", refusable: true},
	{name: "merge at the limit", line: "sort -m rising.txt rising.txt"},
	{name: "12M sum", line: "run --reduce 'sum(n)' long12M.csv", refusable: true, asks: 128 * memory.MiB},
	{name: "12M sort", line: "sort --format text long12M.csv", refusable: true, asks: 128 * memory.MiB},
	{name: "12M key and value", line: "sort --by pad long12M.csv", refusable: true, asks: 384 * memory.MiB},
	{name: "vast sort", line: "sort --by c1 vast.csv"},
	{name: "vast to", line: "run --to jsonl vast.csv", refusable: true, asks: 352 * memory.MiB},
	{name: "vast sort to", line: "sort --by c1 --to jsonl vast.csv", refused: true},
	{name: "vast join", line: "join --on c1 --right-on more vast.csv one.csv", refused: true},
	{name: "vaster group", line: "run --key c1 --reduce count vaster.csv", refusable: true, asks: 128 * memory.MiB},
	{name: "vaster pipe", line: "sort --by c1 --format csv <vaster.csv", refused: true},
	{name: "vast nameless", line: "run --map '$1' nameless.csv", refusable: true, asks: 232 * memory.MiB},
	{name: "vast json", line: "sort --by c1 vast.jsonl", refusable: true, asks: 104 * memory.MiB},
	{name: "vast json to", line: "run --to csv vast.jsonl", refused: true},
	{name: "vast json join", line: "join --on more --right-on c1 one.csv vast.jsonl", refused: true},
	{name: "vast logfmt", line: "run --key c1 --reduce count vast.log", refused: true},
	{name: "files", line: "run --key '$1' --reduce 'sum($2)' many"},
	{name: "files on a peer", line: "run --key '$1' --reduce 'sum($2)' --local-peers 1 many"},
	{name: "files of a peer", line: "run --key '$1' --reduce 'sum($2)' --local-peers 1 --peer-input many"},
	{name: "files sort", line: "sort many", slow: true},
	{name: "files merge", line: "sort -m many", slow: true},
	{name: "files glob", line: "run --reduce count many/*.log"},
	{name: "few files of many", line: "run --reduce count many/*-00001*"},
	{name: "too many files", line: "sort" + strings.Repeat(" many", 5), refused: true, asks: 64 * memory.MiB},
	{name: "files streaming", line: "streaming -input many -output OUT -mapper cat", refused: true, asks: 80 * memory.MiB},
	{name: "files index", line: "index -o OUT many", refused: true, asks: 128 * memory.MiB},
	{name: "too many files index", line: "index -o OUT" + strings.Repeat(" many", 5), refused: true},
	{name: "gzip bomb", line: "run --job uniq bomb.gz"},
	{name: "zstd bomb", line: "run --job uniq bomb.zst", refusable: true},
	{name: "zstd bomb pipe", line: "run --job uniq <bomb.zst", refusable: true},
	{name: "xz bomb", line: "run --job uniq bomb.xz", refusable: true},
	{name: "teragen", line: "teragen 100MB OUT.zst"},
	{name: "terasort", line: "terasort tera OUT"},
	{name: "teravalidate", line: "teravalidate sorted.tera"},
	{name: "bench", line: "bench terasort 50MB"},
	{name: "index", line: "index -o OUT sorted.txt"},
	{name: "peers", line: "sort --local-peers 2 sorted.txt"},
}

// newHardDirectory has the program that measures mrx.
func newHardDirectory(t *testing.T) *hardDirectory {
	dir := &hardDirectory{path: t.TempDir(), size: *memoryInput * 1e6, files: *memoryFiles}
	mrxtest.Must(t, mrxtest.Install("internal/testkit/peak", dir.path))
	return dir
}

var askedMemory = regexp.MustCompile(`needs --memory (\w+)`)

func TestMemoryLimit(t *testing.T) {
	dir := newHardDirectory(t)
	t.Run("a smaller peer", func(t *testing.T) { testSmallerPeer(t, dir) })
	for _, c := range memoryCases {
		if c.slow && *memoryLimits == "" {
			continue
		}
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			if c.refused {
				if got := c.runWithin(t, dir, "32M"); c.asked(t, got, "32M") == "" && !strings.Contains(got.Stderr, "more --memory") {
					t.Errorf("exit %d: %.600s", got.Status, got.Stderr)
				}
				return
			}
			var sums []string
			for limit := range strings.SplitSeq(cmp.Or(*memoryLimits, "32M"), ",") {
				got := c.runWithin(t, dir, limit)
				if asked := c.asked(t, got, limit); asked != "" && c.refusable {
					got = c.runWithin(t, dir, asked)
				}
				if got.Status != 0 {
					t.Fatalf("from %s on: exit %d: %.600s", limit, got.Status, got.Stderr)
				}
				sums = append(sums, got.Stdout)
			}
			if len(slices.Compact(sums)) > 1 && c.name != "bench" {
				t.Error("the output depends on the limit")
			}
		})
	}
}

// asked checks and returns the limit that a refusal asks for, if there was one.
func (c memoryCase) asked(t *testing.T, got mrxtest.Outcome, limit string) string {
	found := askedMemory.FindStringSubmatch(got.Stderr)
	if found == nil {
		return ""
	}
	var size memory.Size
	if mrxtest.Must(t, size.Set(found[1])); limit == "32M" && c.asks != 0 && size > c.asks {
		t.Errorf("it asks for %s, where %s would do", size, c.asks)
	}
	return found[1]
}

// runWithin checks the job's peak memory. The outcome has a checksum for its output.
func (c memoryCase) runWithin(t *testing.T, dir *hardDirectory, limit string) mrxtest.Outcome {
	own := t.TempDir()
	words, err := shellquote.Split(strings.Replace(c.line, "OUT", own+"/out", 1))
	mrxtest.Must(t, err)
	command := exec.CommandContext(t.Context(), "./peak", own+"/peak", "mrx", words[0], "--memory", limit, "--threads", "64")
	command.Dir, command.Env = dir.path, append(os.Environ(), "GOMAXPROCS=64")
	for _, word := range words[1:] {
		name, piped := strings.CutPrefix(word, "<")
		if dir.provide(t, name); !piped {
			command.Args = append(command.Args, word)
			continue
		}
		file, err := os.Open(filepath.Join(dir.path, name))
		mrxtest.Must(t, err)
		defer file.Close()
		command.Stdin = struct{ io.Reader }{file}
	}
	var stderr bytes.Buffer
	command.Stderr = &stderr
	stdout, err := command.StdoutPipe()
	mrxtest.Must(t, err)
	mrxtest.Must(t, command.Start())
	sum := crc32.NewIEEE()
	if _, _ = io.CopyN(sum, stdout, 1); c.stalls {
		time.Sleep(time.Second)
	}
	_, err = io.Copy(sum, stdout)
	mrxtest.Must(t, err)
	_ = command.Wait() // its state tells

	var allowed, peak memory.Size
	report, err := os.ReadFile(own + "/peak")
	mrxtest.Must(t, err)
	mrxtest.Must(t, peak.Set(string(report)+"K"))
	mrxtest.Must(t, allowed.Set(limit))
	t.Logf("%s of %s in %.1fs, exit %d", peak, limit, command.ProcessState.UserTime().Seconds(), command.ProcessState.ExitCode())
	if peak > allowed {
		t.Errorf("the peak is %s with --memory %s", peak, limit)
	}
	return mrxtest.Outcome{Stdout: fmt.Sprint(sum.Sum32()), Stderr: stderr.String(), Status: command.ProcessState.ExitCode()}
}
