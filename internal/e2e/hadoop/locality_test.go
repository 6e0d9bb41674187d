//go:build services

package hadoop

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/colinmarc/hdfs/v2"

	"mrx/internal/testkit/mrxtest"
	"mrx/internal/testkit/servertest"
)

// The hosts that have a DataNode and a NodeManager.
const (
	hostA = "127.0.0.2"
	hostB = "127.0.0.3"
)

// spread writes a file with one block on each of the hosts in turn. Every line
// starts with the host and the number of its block.
func spread(t *testing.T, url string, hosts []string) {
	const block, line = 1 << 20, 64
	var written string // the host that has taken the last block
	client, err := hdfs.NewClient(hdfs.ClientOptions{
		Addresses: []string{os.Getenv("MRX_NAMENODE")}, User: "root", UseDatanodeHostname: true,
		DatanodeDialFunc: func(ctx context.Context, network, address string) (net.Conn, error) {
			host, port, _ := net.SplitHostPort(address)
			written = host
			return new(net.Dialer).DialContext(ctx, network, "127.0.0.1:"+port)
		},
	})
	mrxtest.Must(t, err)
	defer client.Close()
	name := strings.TrimPrefix(url, "hdfs://"+os.Getenv("MRX_NAMENODE"))
	mrxtest.Must(t, client.MkdirAll(filepath.Dir(name), 0o777))
	w, err := client.CreateFile(name, 1, block, 0o644)
	mrxtest.Must(t, err)
	mrxtest.Must(t, w.Close())
	for i, host := range hosts {
		var text []byte
		for n := range block / line {
			text = fmt.Appendf(text, "%s %03d %02d %046d\n", host, i, n%97, n*i)
		}
		// HDFS draws the host, so a block is written until it falls on the right one.
		for written = ""; written != host; {
			_, err := client.Truncate(name, int64(i*block))
			mrxtest.Must(t, err)
			w, err := client.Append(name)
			mrxtest.Must(t, err)
			_, err = w.Write(text)
			mrxtest.Must(t, err)
			for err = w.Close(); hdfs.IsErrReplicating(err); {
				err = w.Close()
			}
			mrxtest.Must(t, err)
		}
	}
}

// evenly has runs of blocks on one host, as chance gives them.
func evenly(blocks int) []string {
	return slices.Repeat([]string{hostA, hostA, hostB, hostA, hostB, hostB}, blocks/6)
}

// watched is a job whose mappers note their block's host and their own, which they have as NM_HOST.
type watched struct {
	t        *testing.T
	dir, url string
	then     []string // flags for what follows the mappers
}

type placed struct {
	Local int `json:"local_map_tasks"`
	Peers []struct {
		Maps int `json:"map_tasks"`
		Lost string
	}
	// seenLocal is the number of splits that a mapper on their own host has seen.
	seenLocal int
}

func watch(t *testing.T, directory string, hosts []string) watched {
	w := watched{t, t.TempDir(), directory + "/spread", []string{"--reduce-cmd", "cksum"}}
	spread(t, w.url, hosts)
	return w
}

// run checks the answer. Each mapper first runs the shell commands in before.
func (w watched) run(before string, command func(args ...string) *exec.Cmd, flags ...string) (got placed) {
	job := func(mapper string) []string {
		return append([]string{"run", "--format", "text", "--map-cmd", mapper, w.url}, w.then...)
	}
	mrxtest.WriteFile(w.t, w.dir+"/seen", nil)
	want := mrxtest.Run(w.t, w.dir, "", job("cut -d' ' -f3-")...)
	mapper := fmt.Sprintf(`%s read host block rest; echo "$host $NM_HOST $block $rest" >>%s/seen; echo "$rest"; cut -d' ' -f3-`, before, w.dir)
	outcome := mrxtest.RunToEnd(w.t, command(slices.Concat(job(mapper), flags, []string{"--stats", w.dir + "/stats.json"})...))
	if outcome.Status != 0 || want.Status != 0 {
		w.t.Fatal(outcome.Stderr, want.Stderr)
	}
	mrxtest.SameText(w.t, "the answer", outcome.Stdout, want.Stdout)
	mrxtest.Must(w.t, json.Unmarshal([]byte(mrxtest.ReadFile(w.t, w.dir+"/stats.json")), &got))
	local := map[string]bool{}
	for line := range strings.Lines(mrxtest.ReadFile(w.t, w.dir+"/seen")) {
		if words := strings.Fields(line); len(words) > 2 && words[0] == words[1] {
			local[line] = true
		}
	}
	got.seenLocal = len(local)
	w.t.Logf("%+v", got)
	return got
}

func (p placed) wantNineInTen(t *testing.T, blocks int) {
	t.Helper()
	maps := 0
	for _, peer := range p.Peers {
		maps += peer.Maps
	}
	// A backup may have seen a split and then lost.
	if maps < blocks || 10*p.Local < 9*maps || p.Local > p.seenLocal {
		t.Errorf("for %d blocks: %+v", blocks, p)
	}
}

func TestLocalityOnYARN(t *testing.T) {
	_, directory := useYARN(t)
	const blocks = 12
	w := watch(t, directory, evenly(blocks))
	command := func(args ...string) *exec.Cmd { return mrxtest.Command(t, w.dir, args...) }
	w.run("", command, "--engine", "hadoop").wantNineInTen(t, blocks)
}

// startDataNodePeers starts a peer on each host.
func startDataNodePeers(t *testing.T) *mrxtest.Peers {
	var all *mrxtest.Peers
	for _, host := range []string{hostA, hostB} {
		t.Setenv("NM_HOST", host)
		peers := mrxtest.StartPeers(t, 1, "--listen", host+":0", "--threads", "1", "--allow-commands")
		if all != nil {
			peers.Addresses = append(all.Addresses, peers.Addresses...)
		}
		all = peers
	}
	t.Setenv("NM_HOST", "")
	return all
}

func TestLocalityOnPeers(t *testing.T) {
	const blocks = 30
	w := watch(t, servertest.Shared(t).NewDirectory(servertest.HDFS), evenly(blocks))
	peers := startDataNodePeers(t)
	w.run("", peers.Job).wantNineInTen(t, blocks)

	// Without a shuffle, output is written in order, and waits in the coordinator's memory.
	w.then = nil
	w.run("", func(args ...string) *exec.Cmd {
		command := peers.Job(args...)
		command.Args = append(command.Args, "--memory", "1G")
		return command
	}).wantNineInTen(t, blocks)
}

func TestLocalityGivesWayToABusyPeer(t *testing.T) {
	const blocks = 12
	w := watch(t, servertest.Shared(t).NewDirectory(servertest.HDFS), slices.Repeat([]string{hostA}, blocks))
	// The host of all the blocks is stuck until the other has taken most of them.
	stuck := fmt.Sprintf(`while [ $NM_HOST = %s ] && [ $(wc -l <%s/seen) -lt %d ]; do sleep 0.1; done;`, hostA, w.dir, blocks-2)
	if got := w.run(stuck, startDataNodePeers(t).Job, "--split-size", "1M"); got.Peers[1].Maps < blocks-2 || got.Local != got.Peers[0].Maps {
		t.Errorf("%+v", got)
	}
}

func TestLocalityGivesWayToALostPeer(t *testing.T) {
	const blocks = 12
	w := watch(t, servertest.Shared(t).NewDirectory(servertest.HDFS), evenly(blocks))
	peers := startDataNodePeers(t)
	die := fmt.Sprintf(`[ $NM_HOST != %s ] || kill -9 %d;`, hostB, peers.Processes[0].Pid)
	if got := w.run(die, peers.Job, "--split-size", "1M"); got.Peers[1].Lost == "" || got.Peers[0].Maps != blocks || got.Local != blocks/2 {
		t.Errorf("%+v", got)
	}
}

// The compiled input format is part of mrx's source, and must be what its Java says.
func TestLocalityClassIsUpToDate(t *testing.T) {
	servertest.Shared(t)
	output := func(program string, args ...string) string {
		outcome := mrxtest.RunToEnd(t, exec.CommandContext(t.Context(), program, args...))
		if outcome.Status != 0 {
			t.Fatal(outcome.Stderr)
		}
		return strings.TrimSpace(outcome.Stdout)
	}
	// Compilers number their constants differently.
	code := func(class string) string {
		return regexp.MustCompile(`#\d+ *`).ReplaceAllString(output("javap", "-c", "-p", class), "")
	}
	dir, source := t.TempDir(), mrxtest.Source("internal/hadoop/java/mrx/PlacedLines")
	output("javac", "--release", "8", "-proc:none", "-g:none", "-cp", output("hadoop", "classpath"), "-d", dir, source+".java")
	mrxtest.SameText(t, "the class, which go generate makes", code(source+".class"), code(dir+"/mrx/PlacedLines.class"))
}
