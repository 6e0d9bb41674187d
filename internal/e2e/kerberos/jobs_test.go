//go:build services

package kerberos

import (
	"encoding/json"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/kballard/go-shellquote"

	"mrx/cluster/launch/sshtest"
	"mrx/internal/testkit/mrxtest"
	"mrx/internal/testkit/servertest"
)

// shipped returns the bytes that crossed the coordinator in the last job.
func (c *cluster) shipped() (in, out int) {
	var stats struct {
		In  int `json:"input_bytes_shipped"`
		Out int `json:"output_bytes_shipped"`
	}
	mrxtest.Must(c.t, json.Unmarshal([]byte(mrxtest.ReadFile(c.t, c.dir+"/stats")), &stats))
	return stats.In, stats.Out
}

func TestKerberosOnYARN(t *testing.T) {
	c := secured(t, "privacy")
	c.Start(servertest.YARN)
	t.Cleanup(func() { c.Stop(servertest.YARN) })
	c.HDFS("-D", "fs.permissions.umask-mode=000", "-mkdir", "-p", "/user/bob", "/user/alice")
	c.HDFS("-chmod", "1777", "/tmp", "/tmp/hadoop-yarn", "/tmp/hadoop-yarn/staging", "/tmp/hadoop-yarn/staging/history")
	root, cold, text := c.openDirectory(), c.NewColdDirectory(), c.lines(200_000)
	c.succeed(superuser(), "sort in -o "+cold+"/in")
	zone := c.newZone("shared")
	c.succeed(keytab("alice"), "sort in -o "+zone+"/in")

	// Bob@STAFF.TEST is of another realm, and the cluster calls him bob.
	c.succeed(keytab("staff"), "sort -u --engine hadoop --parts 2 --split-size 250K --stats stats "+cold+"/in "+zone+"/in -o "+root+"/out")
	if in, _ := c.shipped(); in != 0 {
		t.Errorf("%d bytes were copied for the tasks", in)
	}
	mrxtest.SameText(t, "result", c.HDFS("-cat", root+"/out/part-*"), text)

	// A task has its container's tokens, and no variable leads it to the user's ticket.
	const look = `cat >/dev/null; test -s "$HADOOP_TOKEN_FILE_LOCATION" && echo token; env | grep -c alice.cache || true`
	got := c.succeed(c.kinit("alice"), "run --engine hadoop --format text --map-cmd "+shellquote.Join(look)+" "+zone+"/in")
	mrxtest.SameText(t, "the task's view", got.Stdout, "token\n0\n")
	mrxtest.SameText(t, "what is left", c.HDFS("-ls", "-C", "/user/bob", "/user/alice"), "")
	c.expectTokensCancelled()
}

func TestKerberosOnSSHPeers(t *testing.T) {
	c := secured(t, "privacy")
	root, cold, zone, text := c.openDirectory(), c.openDirectory(), c.newZone("shared"), c.lines(300_000)
	c.MakeCold(cold)
	alice := keytab("alice")
	c.succeed(alice, "sort in -o "+cold+"/in")
	c.succeed(alice, "sort in -o "+root+"/in")
	c.succeed(alice, "sort in -o "+zone+"/in")
	// The peers have neither a ticket nor Hadoop's configuration.
	peers := " --ssh host1,host1 --ssh-command " + shellquote.Join(sshtest.Loopback(t).SSHCommand) + " --threads 1 --split-size 200K --stats stats "

	c.succeed(alice, "sort -u"+peers+root+"/in "+cold+"/in --parts 2 -o "+cold+"/out")
	if in, out := c.shipped(); in != 0 || out != 0 {
		t.Errorf("%d bytes of input and %d of output crossed the coordinator", in, out)
	}
	mrxtest.SameText(t, "result", c.HDFS("-cat", cold+"/out/part-*"), text)

	// A zone's keys stay with the coordinator.
	c.succeed(alice, "sort"+peers+zone+"/in --parts 2 -o "+zone+"/out")
	if in, out := c.shipped(); in < len(text) || out == 0 {
		t.Errorf("only %d bytes of input and %d of output crossed the coordinator", in, out)
	}
	mrxtest.SameText(t, "result", c.succeed(alice, "sort "+zone+"/out").Stdout, text)

	// No token is sent in the clear.
	mrxtest.SameText(t, "result", c.succeed(alice, "sort --plaintext"+peers+root+"/in").Stdout, text)
	if in, _ := c.shipped(); in < len(text) {
		t.Errorf("only %d bytes were shipped", in)
	}
	c.expectTokensCancelled()

	c.logged = len(c.log("namenode"))
	slow := c.command(alice, "run --format text --map-cmd 'sleep 100'"+peers+root+"/in")
	slow.Stderr = os.Stderr
	mrxtest.Must(t, slow.Start())
	for deadline := time.Now().Add(time.Minute); !strings.Contains(c.log("namenode")[c.logged:], "cmd=renewDelegationToken"); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the token is not renewed")
		}
	}
	mrxtest.Must(t, slow.Process.Signal(syscall.SIGTERM))
	_ = slow.Wait()
	c.expectTokensCancelled()
}
