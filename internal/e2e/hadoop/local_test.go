//go:build services

package hadoop

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"mrx/internal/testkit/drawn"
	"mrx/internal/testkit/mrxtest"
	"mrx/internal/testkit/oracle"
	"mrx/internal/testkit/servertest"
)

var hadoopDraws = flag.Uint64("hadoop-draws", 12, "how many drawn jobs go through Hadoop's local runner")

// useLocalRunner configures a Hadoop without servers, which starts a job several times sooner than YARN.
func useLocalRunner(t *testing.T) {
	servertest.Shared(t)
	conf := t.TempDir()
	mrxtest.WriteFile(t, conf+"/log4j.properties", []byte(mrxtest.ReadFile(t, mrxtest.Source(".ci/hadoop/log4j.properties"))))
	mrxtest.WriteFile(t, conf+"/core-site.xml", []byte(`<configuration>
<property><name>hadoop.tmp.dir</name><value>`+conf+`</value></property>
<property><name>mapreduce.task.io.sort.mb</name><value>4</value></property>
<property><name>mapreduce.client.progressmonitor.pollinterval</name><value>100</value></property>
<property><name>mapreduce.client.completion.pollinterval</name><value>100</value></property>
</configuration>`))
	t.Setenv("HADOOP_CONF_DIR", conf)
}

func TestHadoopEngineGivesTheOraclesAnswer(t *testing.T) {
	useLocalRunner(t)
	for seed := *drawn.FirstSeed; seed < *drawn.FirstSeed+*hadoopDraws; seed++ {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			c, r := oracle.Draw(seed, drawn.SizeOf(seed)), rand.New(rand.NewPCG(seed, 0))
			dir, size := t.TempDir(), len(c.Stdin)
			drawn.WriteInput(t, dir, c)
			for _, content := range c.Files {
				size += len(content)
			}
			args := slices.Concat(c.Args, []string{
				"--stats", drawn.StatsFile, "--engine", "hadoop", "--progress", "off",
				"--split-size", strconv.Itoa(1 + size/drawn.Pick(r, 1, 3, 7)), "--hadoop-reducers", drawn.Pick(r, "1", "3", "5"),
			})
			t.Logf("mrx %q", args)
			got := drawn.Run(t, dir, c, args)
			got.Check(t, c)
		})
	}
}

// misleadingTable has cells that hold whole rows, so that a split which starts in one guesses wrongly.
func misleadingTable() []byte {
	table := []byte("k,v\n")
	for i, rows := range []int{10, 22000, 10, 14000, 1000} {
		table = fmt.Appendf(table, "k%d,%d\nquoted,\"%s\"\n", i%4, i, strings.Repeat("inner,1\n", rows))
	}
	return table
}

func TestHadoopEngineSettlesWhatTasksCannotKnow(t *testing.T) {
	useLocalRunner(t)
	var events []byte
	for i := range 6000 {
		switch {
		case i%1400 == 1399:
			events = append(events, "{broken\n"...)
		case i == 5900:
			events = append(events, `{"n":0,"late":1}`+"\n"...)
		default:
			events = fmt.Appendf(events, `{"n":%d,"user":"u%d"}`+"\n", i, i*i%17)
		}
	}
	files := map[string][]byte{
		"misleading.csv": misleadingTable(), "events.jsonl": events, "empty.csv": nil,
		"bad.csv":  append(misleadingTable(), "one,too,many\n"...),
		"long.txt": []byte("b\n" + strings.Repeat("a", 6<<20) + "\nc\n"),
		"names":    []byte(mrxtest.Numbered("c#\n", "", 1001)),
		"array":    []byte("[" + mrxtest.Numbered("{\n \"n\": #,\n \"in\": [{\"n\": 1}]\n}", ",", 5000) + "]"),
		"upper":    []byte("tr a-z A-Z\n"),
	}
	for _, c := range []engineCase{
		{name: "wrong guess before a shuffle", line: "sort --by k misleading.csv", says: "runs again"},
		{name: "wrong guess without one", line: "run --map 'k, len(v), offset()' misleading.csv"},
		{name: "line after a wrong guess", line: "run --key k --reduce count bad.csv", fails: true},
		{name: "limit in a later task", line: "run --map n --skip-bad 3 --limit 3000 --rejects rejects events.jsonl"},
		{name: "one bad record too many", line: "run --key user --reduce count --skip-bad 3 events.jsonl", fails: true},
		{name: "name past the limit", line: "run --map 'n, late' --limit 2 events.jsonl"},
		{name: "mistyped name", line: "run --map usr --limit 2 events.jsonl", fails: true},
		{name: "hashed parts", line: "run --key user --reduce 'sum(n)' --skip-bad 9 --parts 4 --partition-by user -o out events.jsonl", sameParts: true},
		{name: "array to array", line: "sort --by 'n desc' --to json array"},
		{name: "arrays in compressed parts", line: "run --map n --to json --parts 2 --partition-by n --compress gz -o out array", sameParts: true},
		{name: "no input", line: "run --reduce count --format csv --no-header empty.csv then --where '$1 > 0' then --reduce count"},
		{name: "long record", line: "sort long.txt", only: "--split-size 4M"},
		{name: "commands", line: `run --map-cmd 'sh upper | cut -d: -f3' --file upper --reduce-cmd 'uniq -c' --format text events.jsonl`},
		{name: "too many counters in all", line: `run --map-cmd "sed 's/.*/reporter:counter:g,&,1/' >&2" --split-size 2K names`, only: "--split-size 2K", fails: true},
		{name: "failing command", line: `run --map-cmd 'cat >/dev/null; exit 3' upper`, fails: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			c.only = cmp.Or(c.only, "--split-size 50K")
			c.compare(t, files)
		})
	}
}

func TestHadoopEngineTellsWhyAJobFailed(t *testing.T) {
	useLocalRunner(t)
	dir := t.TempDir()
	mrxtest.WriteFile(t, dir+"/foreign", []byte("\x7fELF for another processor"))
	mrxtest.WriteFile(t, dir+"/long.txt", []byte(strings.Repeat("a", 8<<20)))
	for line, want := range map[string]string{
		"--hadoop-binary foreign foreign":                       "give --hadoop-binary an mrx built for it",
		"--hadoop-property mapreduce.map.memory.mb=64 long.txt": "raise mapreduce.map.memory.mb",
	} {
		got := mrxtest.Run(t, dir, "", append(strings.Fields("sort --engine hadoop -o out"), strings.Fields(line)...)...)
		if left, _ := filepath.Glob(dir + "/*out*"); got.Status != 1 || !strings.Contains(got.Stderr, want) || left != nil {
			t.Errorf("%s: status %d, files %q, %s; want %q", line, got.Status, left, got.Stderr, want)
		}
	}
}

func TestHadoopEngineNeedsNoMapredCommand(t *testing.T) {
	useLocalRunner(t)
	home, release := t.TempDir(), os.Getenv("HADOOP_HOME")
	mrxtest.Must(t, os.Mkdir(home+"/bin", 0o700))
	mrxtest.Must(t, os.Symlink(release+"/bin/hadoop", home+"/bin/hadoop"))
	mrxtest.Must(t, os.Symlink(release+"/share", home+"/share"))
	t.Setenv("HADOOP_HOME", home)
	t.Setenv("PATH", strings.ReplaceAll(os.Getenv("PATH"), release, home))
	engineCase{line: "sort -r", stdin: "a\nc\nb\n"}.compare(t, nil)
}
