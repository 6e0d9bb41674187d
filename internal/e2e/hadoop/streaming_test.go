//go:build services

package hadoop

import (
	"archive/zip"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"compress/zlib"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"mrx/internal/testkit/mrxtest"
	"mrx/internal/testkit/servertest"
)

const (
	keyFieldPartitioner = " -partitioner org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner"
	keyFieldComparator  = " -D mapreduce.job.output.key.comparator.class=org.apache.hadoop.mapred.lib.KeyFieldBasedComparator"
	dottedKeys          = " -D stream.map.output.field.separator=. -D stream.num.map.output.key.fields=4 -D map.output.key.field.separator=."
	compressedWith      = "-D mapred.output.compress=true -D mapred.output.compression.codec=org.apache.hadoop.io.compress."
)

// streamingJobs have one result, though Hadoop leaves the order of a key's values open.
var streamingJobs = map[string]string{
	"word count": `-files words.awk,sum.awk#add.awk -input text -mapper 'awk -f words.awk' -combiner 'awk -f add.awk' -reducer 'awk -f add.awk' -numReduceTasks 3`,
	"line ends":  `-input ends.txt -mapper cat -reducer cat -numReduceTasks 2`,
	"splits":     `-D fs.local.block.size=61 -input ends.txt,empty.txt -mapper 'sh -c "echo $map_input_start $map_input_length; cat"' -reducer NONE`,
	"a task for each file": `-D my.own-property=x -cmdenv 'A=b c' -input 'te{xt,rm}/*' empty.txt -numReduceTasks 0 ` +
		`-mapper 'sh -c "wc -l; echo $mapreduce_map_input_file $mapred_task_partition $mapreduce_task_ismap $my_own_property $A"'`,
	"compressed input": `-input packed -mapper cat`,
	"empty parts":      `-input one.txt -mapper cat -reducer 'sh -c "wc -l; echo $mapreduce_task_partition $mapreduce_job_reduces"' -numReduceTasks 3`,
	"lazy output":      `-input one.txt -mapper cat -numReduceTasks 5 -lazyOutput`,
	"offsets":          `-D fs.local.block.size=300 -input ends.txt -numReduceTasks 3`,
	"shown offsets":    `-D stream.map.input.ignoreKey=false -D stream.map.input.field.separator=: -input ends.txt -mapper cat -reducer NONE`,
	"key-value input":  `-D key.value.separator.in.input.line=. -inputformat org.apache.hadoop.mapred.KeyValueTextInputFormat -input dotted.txt -mapper cat`,
	"keys only":        `-D stream.map.output=keyonlytext -D stream.reduce.output=keyonlytext -input ends.txt -mapper cat -reducer cat -numReduceTasks 2`,
	"separators": dottedKeys + ` -D stream.reduce.input.field.separator=:: -D stream.reduce.output.field.separator=:: ` +
		`-D mapred.textoutputformat.separator=, -input dotted.txt -mapper cat -reducer cat -numReduceTasks 2`,
	"partition by fields":      dottedKeys + ` -D mapreduce.partition.keypartitioner.options=-k1,2 -input dotted.txt -mapper cat -numReduceTasks 12` + keyFieldPartitioner,
	"partition by characters":  dottedKeys + ` -D 'mapred.text.key.partitioner.options=-k 2.2,3.1 -k4 -k9' -input dotted.txt -mapper cat -numReduceTasks 5` + keyFieldPartitioner,
	"partition by old count":   ` -D num.key.fields.for.partition=1 -D stream.num.map.output.key.fields=2 -input ends.txt -mapper cat -numReduceTasks 4` + keyFieldPartitioner,
	"partition by string hash": `-input ends.txt -mapper cat -numReduceTasks 7` + keyFieldPartitioner,
	"long field separator":     ` -D map.output.key.field.separator=.1 -D mapred.text.key.partitioner.options=-k2,2 -input dotted.txt -mapper cat -numReduceTasks 5` + keyFieldPartitioner,
	"secondary sort": dottedKeys + keyFieldComparator + ` -D 'mapreduce.partition.keycomparator.options=-k2,2nr -k3.2r -k1' ` +
		`-D mapreduce.partition.keypartitioner.options=-k1,1 -input dotted.txt -mapper cat -reducer cat -numReduceTasks 3` + keyFieldPartitioner,
	"numbers":        keyFieldComparator + ` -D mapreduce.partition.keycomparator.options=-nr -input numbers.txt -mapper cat`,
	"unknown -rn":    keyFieldComparator + ` -D mapreduce.partition.keycomparator.options=-rn -input numbers.txt -mapper cat`,
	"aggregate":      `-input values.txt -mapper cat -reducer aggregate -numReduceTasks 2`,
	"deflate":        `-D mapreduce.output.fileoutputformat.compress=true -input one.txt -mapper cat -numReduceTasks 2`,
	"gzip":           compressedWith + `GzipCodec -input text -mapper cat -reducer NONE`,
	"bzip2":          compressedWith + `BZip2Codec -input dotted.txt -mapper cat`,
	"archive":        `-archives tools.zip#t -input one.txt -mapper 'cat - t/data/table.txt'`,
	"script":         `-input one.txt -mapper bin/upper -file bin/upper`,
	"quotes":         `-input one.txt -mapper "sh -c 'cat; printf \"%s|\" \"\$@\"' x a\"b c\"d '' \\n"`,
	"status ignored": `-D stream.non.zero.exit.is.failure=false -input one.txt -mapper 'sh -c "cat; exit 3"'`,

	"fails: status":          `-input one.txt -mapper cat -reducer 'grep one' -numReduceTasks 2`,
	"fails: stops reading":   `-input long.txt -mapper 'head -n 1'`,
	"fails: no mapper":       `-input one.txt -reducer cat`,
	"fails: aggregate":       `-input one.txt -mapper cat -reducer aggregate`,
	"fails: missing input":   `-input nothing -mapper cat`,
	"fails: hidden input":    `-input text/_hidden -mapper cat`,
	"fails: inner directory": `-input nested -mapper cat`,
	"fails: stray word":      `-input one.txt -mapper cat stray`,
}

func TestStreamingGivesHadoopsParts(t *testing.T) {
	servertest.Shared(t)
	inputs := streamingInputs()
	for name, line := range streamingJobs {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			for name, content := range inputs {
				path := filepath.Join(dir, name)
				if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
					t.Fatal(err)
				}
				if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
					t.Fatal(err)
				}
			}
			args, err := shellquote.Split(line)
			if err != nil {
				t.Fatal(err)
			}
			local := []string{"streaming", "-fs", "file:///", "-jt", "local", "-D", "mapreduce.task.io.sort.mb=4", "-D", "mapreduce.client.completion.pollinterval=100"}
			hadoop := exec.CommandContext(t.Context(), "mapred", slices.Concat(local, args, []string{"-output", "theirs"})...)
			hadoop.Dir = dir
			theirs := mrxtest.RunToEnd(t, hadoop)
			if fails := strings.HasPrefix(name, "fails"); fails != (theirs.Status != 0) {
				t.Fatalf("Hadoop's status is %d:\n%s", theirs.Status, theirs.Stderr)
			}
			for output, more := range map[string][]string{"ours": nil, "peers": {"--local-peers", "2"}} {
				ours := mrxtest.Run(t, dir, "", slices.Concat(local, args, []string{"-output", output}, more)...)
				if ours.Status != theirs.Status {
					t.Fatalf("status %d, and Hadoop's is %d: %s", ours.Status, theirs.Status, ours.Stderr)
				}
				if ours.Status == 0 {
					compareStreamingParts(t, filepath.Join(dir, output), filepath.Join(dir, "theirs"))
				}
			}
		})
	}
}

func TestStreamingInHDFSAndS3(t *testing.T) {
	servers := servertest.Shared(t)
	for _, server := range []servertest.Server{servertest.HDFS, servertest.S3} {
		url, dir := servers.NewDirectory(server), t.TempDir()
		mrx := func(stdin string, status int, args ...string) string {
			t.Helper()
			got := mrxtest.Run(t, dir, stdin, args...)
			if got.Status != status {
				t.Fatalf("mrx %q: status %d: %s", args, got.Status, got.Stderr)
			}
			return got.Stdout
		}
		mrx("b\na\nc\n", 0, "run", "--map-cmd", "cat", "-o", url+"/in/text")
		mrx("tr a-z A-Z\n", 0, "run", "--map-cmd", "cat", "-o", url+"/script")
		job := []string{
			"streaming", "-cacheFile", url + "/script#upper", "-input", url + "/in", "-output", url + "/out", "-mapper", "upper",
			"-numReduceTasks", "7", "-lazyOutput", "--split-size", "2", "--local-peers", "2",
		}
		mrx("", 0, job...)
		mrx("", 5, job...)
		want := fmt.Sprintf("%s/out/part-00000\tC\n%[1]s/out/part-00005\tA\n%[1]s/out/part-00006\tB\n", url)
		if got := mrx("", 0, "run", "--format", "text", "--map", "file(), field(1)", url+"/out"); got != want {
			t.Errorf("got\n%swant\n%s", got, want)
		}
	}
}

func compareStreamingParts(t *testing.T, ourDir, theirDir string) {
	t.Helper()
	ours, theirs := readStreamingParts(t, ourDir), readStreamingParts(t, theirDir)
	if got, want := slices.Sorted(maps.Keys(ours)), slices.Sorted(maps.Keys(theirs)); !slices.Equal(got, want) {
		t.Fatalf("the files are %q, and Hadoop's %q", got, want)
	}
	for name := range ours {
		got, want := strings.SplitAfter(ours[name], "\n"), strings.SplitAfter(theirs[name], "\n")
		for len(got) > 0 && len(want) > 0 && got[0] == want[0] {
			got, want = got[1:], want[1:]
		}
		if len(got)+len(want) > 0 {
			t.Errorf("%s goes on with %q, and Hadoop's with %q", name, got[:min(4, len(got))], want[:min(4, len(want))])
		}
	}
}

func readStreamingParts(t *testing.T, dir string) map[string]string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(dir, "[^.]*"))
	parts := map[string]string{}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		var text io.Reader = bytes.NewReader(content)
		switch filepath.Ext(path) {
		case ".gz":
			text, err = gzip.NewReader(text)
		case ".deflate":
			text, err = zlib.NewReader(text)
		case ".bz2":
			text = bzip2.NewReader(text)
		}
		if err == nil {
			content, err = io.ReadAll(text)
		}
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		parts[filepath.Base(path)] = string(content)
	}
	return parts
}

func streamingInputs() map[string]string {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	lines := func(n int, line func(i int) string) string {
		var b strings.Builder
		for i := range n {
			b.WriteString(line(i))
		}
		return b.String()
	}
	words := func(int) string {
		return fmt.Sprintf("w%d w%d  é%d\n", random.IntN(500), random.IntN(9), random.IntN(50))
	}
	var gzipped, deflated, zipped bytes.Buffer
	archive := zip.NewWriter(&zipped)
	entry, _ := archive.Create("data/table.txt")
	fmt.Fprint(entry, "from\tthe archive\n")
	archive.Close()
	for i, w := range []io.WriteCloser{gzip.NewWriter(&gzipped), zlib.NewWriter(&deflated)} {
		fmt.Fprint(w, lines(100+i, words))
		w.Close()
	}
	return map[string]string{
		"words.awk": `{ for (i = 1; i <= NF; i++) print $i "\t1" }`,
		"sum.awk":   `$1 != key { if (NR > 1) print key "\t" n; key = $1; n = 0 } { n += $2 } END { if (NR) print key "\t" n }`,
		"bin/upper": "tr a-z A-Z\n",
		"tools.zip": zipped.String(),

		"text/a.txt": lines(2000, words), "text/b.txt": lines(5000, words), "text/_hidden": "x\n", "text/.hidden": "x\n",
		"packed/a.gz": gzipped.String(), "packed/b.deflate": deflated.String(),
		"nested/a.txt": "a\n", "nested/inner/b.txt": "b\n",
		"one.txt": "one\t1\n", "empty.txt": "", "long.txt": lines(200000, words),
		"ends.txt": "\xef\xbb\xbf" + lines(300, func(i int) string {
			key := pick("a", "é", "\xff", "\xe2\x82", "😀", "\x00", " ") + fmt.Sprint(i)
			return pick("", key, key+"\t", key+"\tx\ty") + pick("\n", "\r\n", "\r")
		}) + "last",
		"dotted.txt": lines(500, func(i int) string {
			return fmt.Sprintf("%d.%d.%d.%d%s\n", 1000+i, random.IntN(30)-5, 10+random.IntN(200), i%3, pick("", ".value", ".a.b"))
		}),
		"numbers.txt": lines(300, func(i int) string {
			return pick("", "-") + pick("", "00") + fmt.Sprint(7*i+1) + pick("", ".5", ".250", "000000000000000000001") + "\n"
		}) + "0\n0.001\n-0.5\n0000013\n13\n",
		"values.txt": lines(3000, func(int) string {
			id, n := pick("a", "b:c", "é", ""), random.IntN(2000)-1000
			return pick(
				fmt.Sprintf("%s:%s\t%d", pick("LongValueSum", "longvaluemax", "LongValueMin"), id, n),
				fmt.Sprintf("DoubleValueSum:%s\t %d.25", id, n),
				fmt.Sprintf("%s:%s\t%s%d", pick("StringValueMax", "StringValueMin", "UniqValueCount"), id, pick("a", "\uffee", "😀"), n/20),
				fmt.Sprintf("ValueHistogram:%s\titem%d%s", id, n/100, pick("", "\t3")),
			) + "\n"
		}) + "DoubleValueSum:big\t1e7\nDoubleValueSum:small\t0.00025\nLongValueSum:wraps\t9223372036854775807\nLongValueSum:wraps\t+2\n",
	}
}
