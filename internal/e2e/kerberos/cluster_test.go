//go:build services

package kerberos

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/kballard/go-shellquote"

	"mrx/internal/testkit/mrxtest"
	"mrx/internal/testkit/servertest"
)

// cluster is the secured Hadoop. Its own commands run as the superuser, and mrx with no ticket but what it is given.
type cluster struct {
	servertest.Set
	t   *testing.T
	dir string
	// logged is the length of the NameNode's log when the test began.
	logged int
}

func secured(t *testing.T, protection string) *cluster {
	c := &cluster{Set: servertest.Secured(t, protection), t: t, dir: t.TempDir()}
	c.logged = len(c.log("namenode"))
	return c
}

func (c *cluster) log(daemon string) string {
	return mrxtest.ReadFile(c.t, filepath.Join(os.Getenv("MRX_KEYTABS"), "..", daemon+".log"))
}

// openDirectory makes a place where anyone may write.
func (c *cluster) openDirectory() string {
	url := c.NewDirectory(servertest.HDFS)
	c.HDFS("-D", "fs.permissions.umask-mode=000", "-mkdir", url)
	return url
}

// A credential is a variable of the environment, as NAME=VALUE. Several are parted by spaces.
type credential string

func keytabOf(user string) string { return filepath.Join(os.Getenv("MRX_KEYTABS"), user+".keytab") }

func keytab(user string) credential { return credential("KRB5_CLIENT_KTNAME=" + keytabOf(user)) }

func superuser() credential { return credential("KRB5CCNAME=" + os.Getenv("KRB5CCNAME")) }

// kinit returns a new ticket cache.
func (c *cluster) kinit(user string) credential {
	cache := "FILE:" + filepath.Join(c.dir, user+".cache")
	c.Run("kinit", "-c", cache, "-kt", keytabOf(user), user)
	return credential("KRB5CCNAME=" + cache)
}

func (c *cluster) command(as credential, line string) *exec.Cmd {
	args, err := shellquote.Split(line)
	mrxtest.Must(c.t, err)
	command := mrxtest.Command(c.t, c.dir, args...)
	command.Env = append(append(command.Environ(), "KRB5CCNAME="+c.dir+"/no-ticket"), strings.Fields(string(as))...)
	return command
}

func (c *cluster) succeed(as credential, line string) mrxtest.Outcome {
	c.t.Helper()
	got := mrxtest.RunToEnd(c.t, c.command(as, line))
	if got.Status != 0 {
		c.t.Fatalf("mrx %s: status %d:\n%s", line, got.Status, got.Stderr)
	}
	return got
}

// fail expects a job that prints nothing and says all the words, without having tried for long.
func (c *cluster) fail(as credential, line string, words ...string) {
	c.t.Helper()
	got := mrxtest.RunToEnd(c.t, c.command(as, line))
	for _, word := range words {
		if got.Status == 0 || got.Stdout != "" || !strings.Contains(got.Stderr, word) || strings.Contains(got.Stderr, "delegation=") {
			c.t.Errorf("%s mrx %s: want %q, got status %d and %d bytes:\n%s", as, line, word, got.Status, len(got.Stdout), got.Stderr)
		}
	}
}

// hdfsAs runs "hdfs dfs" with a ticket cache.
func (c *cluster) hdfsAs(as credential, args ...string) string {
	c.t.Helper()
	return c.Run("env", append([]string{string(as), "hdfs", "dfs"}, args...)...)
}

func (c *cluster) copyConfiguration() (dir string) {
	dir = c.t.TempDir()
	mrxtest.Must(c.t, os.CopyFS(dir, os.DirFS(os.Getenv("HADOOP_CONF_DIR"))))
	return dir
}

// configured is to follow a credential. It changes one of the cluster's settings for mrx.
func (c *cluster) configured(name, value string) credential {
	const end = "</configuration>"
	dir, property := c.copyConfiguration(), "<property><name>"+name+"</name><value>"+value+"</value></property>"
	mrxtest.WriteFile(c.t, dir+"/hdfs-site.xml", []byte(strings.Replace(mrxtest.ReadFile(c.t, dir+"/hdfs-site.xml"), end, property+end, 1)))
	return credential(" HADOOP_CONF_DIR=" + dir)
}

// lines writes the file "in", which is sorted, and returns its text.
func (c *cluster) lines(size int) string {
	var text []byte
	for i := 0; len(text) < size; i++ {
		text = fmt.Appendf(text, "%09d is a line that nobody else may see\n", i)
	}
	mrxtest.WriteFile(c.t, c.dir+"/in", text)
	return string(text)
}

// expectTokensCancelled waits until the NameNode has cancelled the tokens that it gave out during the test.
func (c *cluster) expectTokensCancelled() {
	c.t.Helper()
	count := func(command string) int {
		return len(regexp.MustCompile(`allowed=true.*cmd=`+command).FindAllString(c.log("namenode")[c.logged:], -1))
	}
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
		given, cancelled := count("getDelegationToken"), count("cancelDelegationToken")
		if given > 0 && cancelled == given {
			return
		}
		if time.Now().After(deadline) {
			c.t.Fatalf("%d tokens were given out, and %d cancelled", given, cancelled)
		}
	}
}

// relay stands between mrx and the NameNode, and keeps what passes.
type relay struct {
	url string

	mu    sync.Mutex
	seen  []byte
	conns []net.Conn
}

func newRelay(t *testing.T) *relay {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	mrxtest.Must(t, err)
	r, nameNode := &relay{url: "hdfs://" + listener.Addr().String()}, os.Getenv("MRX_NAMENODE")
	t.Cleanup(func() {
		listener.Close()
		r.cut()
	})
	pass := func(to, from net.Conn) {
		_, _ = io.Copy(io.MultiWriter(r, to), from)
		to.Close()
	}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial("tcp", nameNode)
			if err != nil {
				client.Close()
				continue
			}
			r.mu.Lock()
			r.conns = append(r.conns, client, server)
			r.mu.Unlock()
			go pass(server, client)
			go pass(client, server)
		}
	}()
	return r
}

// to returns the relay's URL for one of the cluster.
func (r *relay) to(url string) string {
	return r.url + strings.TrimPrefix(url, "hdfs://"+os.Getenv("MRX_NAMENODE"))
}

func (r *relay) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.seen = append(r.seen, p...)
	return len(p), nil
}

func (r *relay) saw(text string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return strings.Contains(string(r.seen), text)
}

// cut breaks the connections that there are.
func (r *relay) cut() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, conn := range r.conns {
		conn.Close()
	}
}
