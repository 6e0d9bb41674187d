//go:build services

package remote_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"mrx/internal/storage"
	"mrx/internal/testkit/servertest"
)

// binary is a built mrx.
type binary string

func build(t *testing.T) binary {
	path := filepath.Join(t.TempDir(), "mrx")
	if out, err := exec.Command("go", "build", "-o", path, "mrx").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return binary(path)
}

func (b binary) command(t *testing.T, line string) (*exec.Cmd, *strings.Builder) {
	command, stderr := exec.CommandContext(t.Context(), string(b), strings.Fields(line)...), new(strings.Builder)
	command.Stderr = stderr
	return command, stderr
}

func (b binary) run(t *testing.T, line string) []byte {
	t.Helper()
	command, stderr := b.command(t, line)
	out, err := command.Output()
	if err != nil {
		t.Fatalf("mrx %s: %v\n%s", line, err, stderr)
	}
	return out
}

// trades is a table with line ends inside quotes, which splits must not cut.
func trades(rows int) []byte {
	random := rand.New(rand.NewPCG(1, 2))
	table := []byte("symbol,price,note\n")
	for i := range rows {
		table = fmt.Appendf(table, "S%d,%d.%02d,\"row\n%d,x\"\n", random.IntN(500), random.IntN(9999), random.IntN(100), i)
	}
	return table
}

// contents returns the files of a directory, or one file, on a disk or in a store.
func contents(t *testing.T, name string) (all [][]byte) {
	for _, file := range list(t, name) {
		data, err := os.ReadFile(file.Name)
		if file.Remote() {
			data, err = read(t.Context(), file, 0)
		}
		must(t, err)
		// Where compressed frames are cut may vary.
		if strings.HasSuffix(name, ".gz") {
			plain, err := gzip.NewReader(bytes.NewReader(data))
			must(t, err)
			data, err = io.ReadAll(plain)
			must(t, err)
		}
		all = append(all, data)
	}
	return all
}

func TestJobsGiveTheSameBytesWithS3(t *testing.T)   { testSameBytes(t, servertest.S3) }
func TestJobsGiveTheSameBytesWithHDFS(t *testing.T) { testSameBytes(t, servertest.HDFS) }

func testSameBytes(t *testing.T, server servertest.Server) {
	mrx, local, root := build(t), t.TempDir(), servertest.Shared(t).NewDirectory(server)
	table := trades(400_000)
	must(t, os.WriteFile(local+"/in.csv", table, 0o666))
	write(t, root+"/in.csv", table)

	// A job may read what an earlier one wrote.
	for _, job := range []struct{ line, out string }{
		{"run --key symbol --reduce max(price),count --split-size 300K @/in.csv", "max.csv"},
		{"run --key symbol --reduce max(price),count --local-peers 2 @/in.csv", "peers.csv"},
		{"sort --by price --memory 32M @/in.csv", "sorted.csv.gz"},
		{"run --map note --where price>5000 @/sorted.csv.gz", "notes.csv"},
		{"sort -t, -k2,2n @/max.csv", "lines"},
		{"join --on symbol @/max.csv @/in.csv", "joined.csv"},
		{"run --key price --reduce count --partition-by price --parts 1100 @/in.csv", "many"},
		{"sort --by count,price @/many", "gathered.csv"},
		{"run --reduce sum(count) @/many/part-00[1-9]*", "some.csv"},
		{"teragen 100000", "records"},
		{"terasort @/records", "ordered"},
	} {
		var results [2][][]byte
		for i, place := range []string{local, root} {
			flag := " -o "
			if strings.HasPrefix(job.line, "tera") {
				flag = " "
			}
			mrx.run(t, strings.ReplaceAll(job.line+flag+"@/"+job.out, "@", place))
			results[i] = contents(t, place+"/"+job.out)
		}
		if want := bytes.Join(results[0], []byte{0}); len(want) == 0 || !bytes.Equal(bytes.Join(results[1], []byte{0}), want) {
			t.Errorf("%s: the results differ", job.line)
		}
	}
	if got, want := mrx.run(t, "teravalidate "+root+"/ordered"), mrx.run(t, "teravalidate "+local+"/ordered"); !bytes.Equal(got, want) {
		t.Errorf("teravalidate says %s, want %s", got, want)
	}
}

func TestJobsWithS3Stopped(t *testing.T)   { testJobsStopped(t, servertest.S3) }
func TestJobsWithHDFSStopped(t *testing.T) { testJobsStopped(t, servertest.HDFS) }

// testJobsStopped holds two jobs up at a pipe, so that the server stops in the middle of both.
func testJobsStopped(t *testing.T, server servertest.Server) {
	mrx, servers := build(t), servertest.Private(t, server)
	root, table := servers.NewDirectory(server), trades(3_000_000)
	input := write(t, root+"/in.csv", table)
	const job = "run --format csv --where price>=0 --memory 64M --split-size 1M "

	reading, readingErrors := mrx.command(t, job+input.Name)
	rows, err := reading.StdoutPipe()
	must(t, err)
	must(t, reading.Start())
	head := make([]byte, 1<<20)
	_, err = io.ReadFull(rows, head)
	must(t, err)

	writing, writingErrors := mrx.command(t, job+"--parts 2 -o "+root+"/out")
	feed, err := writing.StdinPipe()
	must(t, err)
	must(t, writing.Start())
	_, err = feed.Write(table[:len(table)/2])
	must(t, err)

	servers.Stop(server)
	_, _ = feed.Write(table[len(table)/2:]) // the job may have failed by now
	must(t, feed.Close())
	if err := writing.Wait(); writing.ProcessState.ExitCode() != 1 || !strings.Contains(writingErrors.String(), "cannot write "+root+"/out") {
		t.Errorf("the writing job: %v\n%s", err, writingErrors)
	}

	servers.Start(server)
	rest, err := io.ReadAll(rows)
	must(t, err)
	if err := reading.Wait(); err != nil || !bytes.Equal(append(head, rest...), table) {
		t.Errorf("the reading job: %v\n%s", err, readingErrors)
	}
	_, err = storage.List([]string{root + "/out"}, "", nil)
	wantError(t, err, "no such file")
}
