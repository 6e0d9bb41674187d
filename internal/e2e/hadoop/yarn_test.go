//go:build services

package hadoop

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	mathrand "math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"mrx/internal/storage/remote"
	"mrx/internal/testkit/drawn"
	"mrx/internal/testkit/mrxtest"
	"mrx/internal/testkit/servertest"
)

// useYARN gives the test an HDFS user of its own, and checks at the end that nothing stays in that home.
func useYARN(t *testing.T) (_ servertest.Set, directory string) {
	servers := servertest.Shared(t)
	directory, user := servers.NewDirectory(servertest.HDFS), "u"+strings.ToLower(rand.Text())
	servers.HDFS("-D", "fs.permissions.umask-mode=000", "-mkdir", "-p", directory, "/user/"+user)
	// The history server has made these for itself alone.
	servers.HDFS("-chmod", "1777", "/tmp", "/tmp/hadoop-yarn", "/tmp/hadoop-yarn/staging", "/tmp/hadoop-yarn/staging/history")
	t.Setenv("HADOOP_USER_NAME", user)
	t.Cleanup(func() {
		left, err := remote.ReadDir(context.Background(), remote.Entry{URL: "hdfs://" + os.Getenv("MRX_NAMENODE") + "/user/" + user + "/", Dir: true}, remote.Wanted{}, nil)
		if err != nil || len(left) > 0 {
			t.Errorf("staging has left %v, %v", left, err)
		}
	})
	return servers, directory
}

// yarnInputs have many ties, line ends inside quotes, and every byte in their keys.
func yarnInputs(t *testing.T) map[string][]byte {
	r := mathrand.New(mathrand.NewPCG(7, 7))
	trades, firms := []byte("symbol,price,note\n"), []byte("symbol,firm\n")
	var binary []byte
	for i := range 30000 {
		price := fmt.Sprintf("%d.%d0", r.IntN(40), r.IntN(2))
		if i%9000 == 8999 {
			price = "closed"
		}
		trades = fmt.Appendf(trades, "S%d,%s,\"row\r\n%d,\"\"x\"\"\t\"\n", r.IntN(2000), price, i)
		for range r.IntN(4) {
			binary = append(binary, drawn.Pick[byte](r, 0, 0, 1, '\t', '\r', 0xff, 0xc3, byte(r.IntN(256))|0x10))
		}
		binary = fmt.Appendf(binary, " %d\n", i)
	}
	for i := range 3000 {
		firms = fmt.Appendf(firms, "S%d,firm %d\n", 1000+i/2, i)
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write(firms)
	mrxtest.Must(t, errors.Join(err, w.Close()))
	return map[string][]byte{"trades.csv": trades, "firms.csv.gz": packed.Bytes(), "binary": append([]byte("first\n"), binary...)}
}

func TestHadoopEngineOnYARN(t *testing.T) {
	servers, hdfs := useYARN(t)
	s3, files, dir := servers.NewDirectory(servertest.S3), yarnInputs(t), t.TempDir()
	for _, line := range []string{"run --format csv -o " + hdfs + "/trades.csv", "run --format csv -o " + s3 + "/trades.csv", "teragen 12000 " + hdfs + "/tera"} {
		if got := mrxtest.Run(t, dir, string(files["trades.csv"]), strings.Fields(line)...); got.Status != 0 {
			t.Fatal(got.Stderr)
		}
	}
	for _, c := range []engineCase{
		{
			name: "run", line: "run --key symbol --reduce 'n = count, mean(price), first(note), mid = median(price), list(price)' --counter 'dear = price > 30' " +
				"--skip-bad 3 --rejects rejects " + hdfs + "/trades.csv then --where 'n > 9' --order 'mid desc' --limit 500",
		},
		{
			// One attempt ends its own container's JVM, and Hadoop starts another.
			name: "lost attempt", retries: 1,
			line: `run --format text --map-cmd 'cut -c1-4; case $mapreduce_task_attempt_id in *_m_000001_0) kill -9 $JVM_PID; esac' ` +
				`--reduce-cmd cat --parts 3 -o out ` + hdfs + "/trades.csv",
		},
		{name: "sort", line: "sort -s -t ' ' -k1,1", stdin: string(files["binary"]), only: "--split-size 80K"},
		{
			name: "sort by", line: "sort --by 'num(price) desc' --parts 3 --compress zst -o " + hdfs + "/ENGINE-sorted trades.csv",
			out: hdfs + "/ENGINE-sorted",
		},
		{name: "join", line: "join --on symbol --how full -o out " + s3 + "/trades.csv firms.csv.gz", only: "--split-size 500K"},
		{name: "terasort", line: "terasort --parts 4 " + hdfs + "/tera " + hdfs + "/ENGINE-tera", out: hdfs + "/ENGINE-tera"},
		{name: "bad record", line: "run --key symbol --reduce 'sum(price)' --skip-bad 2 -o out " + hdfs + "/trades.csv", fails: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.only = "--split-size 350K " + c.only; !c.fails {
				c.says = "Launched map tasks"
			}
			got := c.compare(t, files)
			if c.fails {
				return
			}
			if tasks := got.stats.Peers[0]; tasks.Maps < 3 || tasks.Reduces < 3 || got.stats.Retried < c.retries {
				t.Errorf("only %+v, and %d retries", tasks, got.stats.Retried)
			}
			for i, part := range got.parts {
				if len(part) < len(got.parts[0])/2 || len(part) > len(got.parts[0])*2 {
					t.Errorf("part %d has %d bytes, and the first %d", i, len(part), len(got.parts[0]))
				}
			}
		})
	}
}

func TestHadoopEngineKillsItsJobOnInterrupt(t *testing.T) {
	useYARN(t)
	// A shell that starts the tests in the background turns the signal off; a handler here turns it on for children.
	caught := make(chan os.Signal, 1)
	signal.Notify(caught, syscall.SIGINT)
	defer signal.Stop(caught)
	dir := t.TempDir()
	command := mrxtest.Command(t, dir, "run", "--engine", "hadoop", "--map-cmd", "sleep 200", "-o", "out", "--tmp", ".")
	command.Stdin = strings.NewReader("a\n")
	stderr, err := command.StderrPipe()
	mrxtest.Must(t, err)
	mrxtest.Must(t, command.Start())
	var id string
	for lines := bufio.NewScanner(stderr); lines.Scan() && !strings.Contains(lines.Text(), "map 0%"); {
		id = cmp.Or(id, regexp.MustCompile(`application_\d+_\d+`).FindString(lines.Text()))
	}
	if id == "" {
		t.Fatal("no job was submitted")
	}
	mrxtest.Must(t, command.Process.Signal(syscall.SIGINT))
	said, _ := io.ReadAll(stderr)
	_ = command.Wait()
	if status, _ := command.ProcessState.Sys().(syscall.WaitStatus); status.Signal() != syscall.SIGINT {
		t.Errorf("%v: %s", command.ProcessState, said)
	}
	if left, _ := filepath.Glob(dir + "/*"); left != nil {
		t.Errorf("the job has left %q", left)
	}
	// The application master takes a moment to sign off.
	for range 10 {
		killed := mrxtest.RunToEnd(t, exec.CommandContext(t.Context(), "yarn", "application", "-list", "-appStates", "KILLED,FINISHED"))
		if regexp.MustCompile(id + `\s.*\sKILLED\s`).MatchString(killed.Stdout) {
			return
		}
	}
	t.Errorf("%s runs on", id)
}
