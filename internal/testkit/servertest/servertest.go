// Package servertest gives tests the real HDFS, YARN and S3 of .ci/servers.
package servertest

import (
	"crypto/rand"
	"fmt"
	mathrand "math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// Server is a name that .ci/servers knows.
type Server string

// The servers. YARN needs HDFS.
const (
	S3   Server = "s3"
	HDFS Server = "hdfs"
	YARN Server = "yarn"
)

// DataNode is one of the three that HDFS has, from 1. Stop takes it, and starting HDFS brings it back.
func DataNode(n int) Server { return Server("datanode" + strconv.Itoa(n)) }

// Set is one set of servers. The test's environment points at it, so that mrx,
// hadoop, hdfs, mapred and yarn find it.
type Set struct{ t *testing.T }

// Shared returns the set that .ci/services or ".ci/servers start" has started.
// A test must not stop its servers.
func Shared(t *testing.T) Set {
	t.Helper()
	s := Set{t}
	for variable := range strings.SplitSeq(s.Run("bash", "-ec", `eval "$("$0" env)"; env -0`, script()), "\x00") {
		if name, value, ok := strings.Cut(variable, "="); ok && name != "PWD" && os.Getenv(name) != value {
			t.Setenv(name, value)
		}
	}
	return s
}

// Private starts servers that end with the test, which may stop and restart them.
func Private(t *testing.T, servers ...Server) Set {
	t.Helper()
	t.Setenv("MRX_SERVERS", t.TempDir())
	t.Setenv("MRX_SERVERS_PORT", strconv.Itoa(freePorts()))
	s := Shared(t)
	t.Cleanup(func() { s.Run(script(), "stop") })
	for _, server := range servers {
		s.Start(server)
	}
	return s
}

// Secured returns the shared set's twin, which asks for Kerberos, as its superuser. It starts
// HDFS, or restarts it if it has another level of protection; see .ci/servers.
func Secured(t *testing.T, protection string) Set {
	t.Helper()
	t.Setenv("MRX_SERVERS_PROTECTION", protection)
	s := Shared(t)
	s.Start(HDFS)
	return s
}

// Start returns once the server is ready. It has the data that it had when stopped.
func (s Set) Start(server Server) { s.Run(script(), "start", string(server)) }

// Stop kills the server.
func (s Set) Stop(server Server) { s.Run(script(), "stop", string(server)) }

// NewDirectory returns the URL, without a final slash, of a new place in HDFS or S3.
func (s Set) NewDirectory(server Server) string {
	s.t.Helper()
	name := "test-" + strings.ToLower(rand.Text())
	if server == HDFS {
		return "hdfs://" + os.Getenv("MRX_NAMENODE") + "/" + name
	}
	if err := s.S3Client().MakeBucket(s.t.Context(), name, minio.MakeBucketOptions{}); err != nil {
		s.t.Fatalf("%v; start the servers with .ci/servers start", err)
	}
	return "s3://" + name
}

// NewColdDirectory makes a directory in HDFS, and calls MakeCold.
func (s Set) NewColdDirectory() string {
	s.t.Helper()
	url := s.NewDirectory(HDFS)
	s.HDFS("-mkdir", url)
	s.MakeCold(url)
	return url
}

// MakeCold has a directory's new files erasure-coded, over all three DataNodes.
func (s Set) MakeCold(url string) {
	s.t.Helper()
	s.Run("hdfs", "ec", "-setPolicy", "-path", url)
	s.Run("hdfs", "storagepolicies", "-setStoragePolicy", "-policy", "COLD", "-path", url)
}

// S3Client returns a client that owes nothing to mrx.
func (s Set) S3Client() *minio.Client {
	s.t.Helper()
	client, err := minio.New(strings.TrimPrefix(os.Getenv("AWS_ENDPOINT_URL"), "http://"),
		&minio.Options{Creds: credentials.NewEnvAWS(), Region: os.Getenv("AWS_REGION")})
	if err != nil {
		s.t.Fatal(err)
	}
	return client
}

// HDFS runs "hdfs dfs" and returns its standard output.
func (s Set) HDFS(args ...string) string {
	s.t.Helper()
	return s.Run("hdfs", append([]string{"dfs"}, args...)...)
}

// Run returns the standard output of a program that must succeed.
func (s Set) Run(program string, args ...string) string {
	s.t.Helper()
	var stderr strings.Builder
	command := exec.Command(program, args...)
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		s.t.Fatalf("%s: %v\n%s", command, err, stderr.String())
	}
	return string(out)
}

func script() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "../../../.ci/servers")
}

// freePorts returns the first of twenty free ports, below those that the system hands out.
func freePorts() int {
	for {
		first, free := 20000+20*mathrand.N(500), true
		for port := first; port < first+20 && free; port++ {
			listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
			free = err == nil && listener.Close() == nil
		}
		if free {
			return first
		}
	}
}
