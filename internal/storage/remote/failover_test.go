//go:build services

package remote_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/colinmarc/hdfs/v2"
	"golang.org/x/sync/errgroup"

	"mrx/internal/output/publish"
	"mrx/internal/storage"
	"mrx/internal/storage/remote"
	"mrx/internal/testkit/servertest"
)

const haBlock = 1 << 20

// nameService is hdfs://trio: three real NameNodes a, b and c that share their edits, and a DataNode.
type nameService struct {
	t         *testing.T
	dir       string
	addresses map[string]string
	daemons   map[string]*os.Process
}

func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

// useSite puts properties in the place of the shared servers' own.
func useSite(t *testing.T, dir string, properties map[string]string) {
	site := []byte("<configuration>")
	for name, value := range properties {
		site = fmt.Appendf(site, "<property><name>%s</name><value>%s</value></property>", name, value)
	}
	must(t, os.CopyFS(dir, os.DirFS(os.Getenv("HADOOP_CONF_DIR"))))
	site = append(site, "</configuration>"...)
	must(t, errors.Join(os.WriteFile(dir+"/core-site.xml", site, 0o666), os.WriteFile(dir+"/hdfs-site.xml", site, 0o666)))
	t.Setenv("HADOOP_CONF_DIR", dir)
}

// startNameService starts a as an observer, and b and c as standbys.
func startNameService(t *testing.T) *nameService {
	servertest.Shared(t)
	s := &nameService{t, t.TempDir(), map[string]string{}, map[string]*os.Process{}}
	properties := map[string]string{
		"fs.defaultFS": "hdfs://trio", "dfs.nameservices": "trio", "dfs.ha.namenodes.trio": "a,b,c",
		"hadoop.tmp.dir": s.dir, "dfs.namenode.name.dir": "${hadoop.tmp.dir}/${dfs.ha.namenode.id}", "dfs.namenode.shared.edits.dir": "file://" + s.dir + "/edits",
		"dfs.replication": "1", "dfs.blocksize": fmt.Sprint(haBlock), "dfs.heartbeat.interval": "1", "dfs.namenode.safemode.extension": "0",
		"dfs.datanode.address": "127.0.0.1:0", "dfs.datanode.http.address": "127.0.0.1:0", "dfs.datanode.ipc.address": "127.0.0.1:0",
		// The observer stays behind, and without access times it has no cause to turn a reader away.
		"dfs.ha.tail-edits.period": "1h", "dfs.ha.standby.checkpoints": "false", "dfs.namenode.accesstime.precision": "0",
	}
	for _, id := range []string{"a", "b", "c"} {
		s.addresses[id] = freeAddress(t)
		properties["dfs.namenode.rpc-address.trio."+id], properties["dfs.namenode.http-address.trio."+id] = s.addresses[id], freeAddress(t)
	}
	useSite(t, s.dir+"/conf", properties)
	t.Setenv("HADOOP_CLIENT_OPTS", "-Xmx256m")

	s.run("namenode", "-D", "dfs.ha.namenode.id=a", "-format")
	for _, id := range []string{"b", "c"} {
		must(t, os.CopyFS(filepath.Join(s.dir, id), os.DirFS(s.dir+"/a")))
	}
	s.launch("a", "namenode", "-D", "dfs.ha.namenode.id=a", "-observer")
	s.launch("b", "namenode", "-D", "dfs.ha.namenode.id=b")
	s.launch("c", "namenode", "-D", "dfs.ha.namenode.id=c")
	s.launch("data", "datanode")
	for id := range s.addresses {
		s.await(id, "Processing first storage report")
	}
	return s
}

func (s *nameService) run(args ...string) {
	s.t.Helper()
	if said, err := exec.Command("hdfs", args...).CombinedOutput(); err != nil {
		s.t.Fatalf("hdfs %s: %v\n%s", args, err, said)
	}
}

func (s *nameService) launch(id string, args ...string) {
	log, err := os.Create(filepath.Join(s.dir, id+".log"))
	must(s.t, err)
	defer log.Close()
	command := exec.CommandContext(s.t.Context(), "hdfs", args...)
	command.Stdout, command.Stderr = log, log
	must(s.t, command.Start())
	s.t.Cleanup(func() {
		_ = command.Wait() // it is killed
		if said, _ := os.ReadFile(log.Name()); s.t.Failed() {
			s.t.Logf("the log of %s ends:\n%s", id, said[max(0, len(said)-1500):])
		}
	})
	s.daemons[id] = command.Process
}

func (s *nameService) await(id, text string) {
	for deadline := time.Now().Add(3 * time.Minute); ; time.Sleep(200 * time.Millisecond) {
		log, err := os.ReadFile(filepath.Join(s.dir, id+".log"))
		must(s.t, err)
		if bytes.Contains(log, []byte(text)) {
			return
		}
		if time.Now().After(deadline) {
			s.t.Fatalf("%s did not start", id)
		}
	}
}

func (s *nameService) become(id, state string, flags ...string) {
	s.t.Helper()
	s.run(append([]string{"haadmin", "-transitionTo" + state, id}, flags...)...)
}

// across has reads, writes, a listing and a rename under way when depose is
// called, and lets each go on before appoint has made another NameNode active.
func (s *nameService) across(root string, depose, appoint func()) {
	t, data := s.t, noise(5*haBlock+7)
	file := write(t, root+"/in", data)
	var goOn []func() error
	// A writer next needs the NameNode for a new block, for its first, or to close the file.
	stops := map[string]int{"middle": haBlock * 3 / 2, "edge": 2 * haBlock, "start": 0, "end": len(data)}
	for name, stop := range stops {
		output := start(t, publish.Target{Path: root + "/" + name})
		w, err := output.Part(0)
		must(t, err)
		_, err = w.Write(data[:stop])
		must(t, err)
		goOn = append(goOn, func() error {
			_, err := w.Write(data[stop:])
			return errors.Join(err, output.Commit())
		})
	}
	begun, err := file.ReadFrom(t.Context(), 0)
	must(t, err)
	defer begun.Close()
	_, err = io.CopyN(io.Discard, begun, haBlock/2)
	must(t, err)
	var rest, whole []byte
	var listed []storage.File
	goOn = append(goOn,
		func() (err error) { rest, err = io.ReadAll(begun); return err },
		func() (err error) { whole, err = read(t.Context(), file, 0); return err },
		func() (err error) {
			listed, err = storage.List([]string{root + "/i*"}, "", func(string) {})
			return err
		})

	depose()
	var group errgroup.Group
	for _, work := range goOn {
		group.Go(work)
	}
	appoint()
	must(t, group.Wait())
	if !bytes.Equal(rest, data[haBlock/2:]) || !bytes.Equal(whole, data) || len(listed) != 1 || listed[0] != file {
		t.Errorf("read %d and %d of %d bytes, and listed %+v", len(rest), len(whole), len(data), listed)
	}
	wantNames(t, root, "edge end in middle start")
	for name := range stops {
		wantBytes(t, list(t, root+"/"+name)[0], 0, data)
	}
}

func TestHDFSFailoverPassesANameNodeThatHangs(t *testing.T) {
	servertest.Shared(t)
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer silent.Close()
	useSite(t, t.TempDir(), map[string]string{
		"dfs.ha.namenodes.hanging":           "a,b",
		"dfs.namenode.rpc-address.hanging.a": silent.Addr().String(), "dfs.namenode.rpc-address.hanging.b": os.Getenv("MRX_NAMENODE"),
	})
	// This ends before a connection counts as stalled.
	ctx, cancel := context.WithTimeout(t.Context(), 25*time.Second)
	defer cancel()
	_, err = remote.Stat(ctx, "hdfs://hanging/")
	must(t, err)
}

func TestHDFSFailoverAndObservers(t *testing.T) {
	s := startNameService(t)

	// A job may start while no NameNode is active.
	var early errgroup.Group
	early.Go(func() error {
		_, err := storage.List([]string{"hdfs://trio/"}, "", func(string) {})
		return err
	})
	s.become("b", "Active")
	must(t, early.Wait())

	// The observer comes first in the configuration, and answers as if nothing had been written.
	file := write(t, "hdfs://trio/fresh/file", []byte("new"))
	observer, err := hdfs.New(s.addresses["a"])
	must(t, err)
	defer observer.Close()
	if _, err := observer.Stat("/fresh"); !errors.Is(err, fs.ErrNotExist) {
		t.Fatalf("the observer is not behind: %v", err)
	}
	wantBytes(t, file, 0, []byte("new"))
	_, err = storage.List([]string{"hdfs://" + s.addresses["a"] + "/"}, "", func(string) {})
	wantError(t, err, "state observer")

	// The NameNode to which all sessions lead steps down, and goes on answering with old news.
	s.across("hdfs://trio/handed-over", func() {
		s.become("b", "Standby")
		s.become("b", "Observer")
	}, func() { s.become("c", "Active") })

	s.become("b", "Standby")
	s.across("hdfs://trio/killed", func() { must(t, s.daemons["c"].Kill()) }, func() { s.become("b", "Active", "--forceactive") })
}
