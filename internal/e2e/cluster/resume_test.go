//go:build services

package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/colinmarc/hdfs/v2"
	"github.com/kballard/go-shellquote"
	"github.com/minio/minio-go/v7"

	"mrx/cluster/launch/sshtest"
	"mrx/internal/testkit/mrxtest"
	"mrx/internal/testkit/servertest"
)

// outputRecord is the piece of a checkpoint that tells of finished output.
var outputRecord = "_" + strings.Repeat("0", 48)

// killWhenKept reports false if the job has ended before any of its output was kept.
func killWhenKept(t *testing.T, job *exec.Cmd, checkpoint string) bool {
	t.Helper()
	var said strings.Builder
	job.Stderr = &said
	mrxtest.Must(t, job.Start())
	ended := make(chan error, 1)
	go func() { ended <- job.Wait() }()
	for {
		select {
		case err := <-ended:
			if err != nil {
				t.Fatalf("%s: %v: %s", job, err, said.String())
			}
			return false
		case <-time.After(time.Millisecond):
			if _, err := os.Stat(filepath.Join(checkpoint, outputRecord)); err == nil {
				_ = job.Process.Kill() // it may just have ended
				return <-ended != nil
			}
		}
	}
}

// withStores has the hosts find the servers as the test does.
func (s *overSSH) withStores() {
	var settings []string
	for _, variable := range os.Environ() {
		if strings.HasPrefix(variable, "AWS_") || strings.HasPrefix(variable, "HADOOP_CONF_DIR=") {
			settings = append(settings, "export "+shellquote.Join(variable)+";")
		}
	}
	script := filepath.Join(s.Dir, "with-stores")
	mrxtest.Must(s.t, os.WriteFile(script, fmt.Appendf(nil, "#!/bin/sh\nexec %s \"$1\" \"%s $2\"\n", s.SSHCommand, strings.Join(settings, " ")), 0o700))
	s.SSHCommand = script
}

// newBucket aborts in the end what a killed job had begun, since MinIO lists that for every bucket.
func newBucket(t *testing.T, servers servertest.Set) string {
	url, client := servers.NewDirectory(servertest.S3), minio.Core{Client: servers.S3Client()}
	t.Cleanup(func() {
		bucket := strings.TrimPrefix(url, "s3://")
		for upload := range client.ListIncompleteUploads(context.Background(), bucket, "", true) {
			_ = client.AbortMultipartUpload(context.Background(), bucket, upload.Key, upload.UploadID) // fails for another's
		}
	})
	return url
}

func TestAKilledSortOverSSHGoesOn(t *testing.T) {
	servers := servertest.Shared(t)
	binary, err := exec.LookPath("mrx")
	mrxtest.Must(t, err)
	s := &overSSH{sshtest.Loopback(t), *startStanding(t, 0), binary}
	s.withStores()
	s.Write("hosts", "host1\nhost1\n")
	s.print("teragen 200000 in")
	s.print("terasort in sorted")
	want := s.print("teravalidate sorted")
	rest()
	namenode, err := hdfs.New(os.Getenv("MRX_NAMENODE"))
	mrxtest.Must(t, err)
	defer namenode.Close()

	for name, newPlace := range map[string]func() string{
		"S3":     func() string { return newBucket(t, servers) },
		"HDFS":   func() string { return servers.NewDirectory(servertest.HDFS) },
		"a disk": t.TempDir,
	} {
		var place string
		kept := filepath.Join(s.Dir, "ck")
		job := func() *exec.Cmd {
			return s.job("@hosts", "terasort", "--parts", "64", "--checkpoint", "ck", "in", place+"/out")
		}
		untilStruck(t, func() bool {
			place = newPlace()
			mrxtest.Must(t, os.RemoveAll(kept))
			return killWhenKept(t, job(), kept)
		})
		shipped := s.succeed(job()).Shipped
		var stats struct {
			Read    int64 `json:"bytes_read"`
			Resumed int64 `json:"tasks_resumed"`
			Peers   []struct {
				Maps int64 `json:"map_tasks"`
			}
		}
		mrxtest.Must(t, json.Unmarshal([]byte(mrxtest.ReadFile(t, filepath.Join(s.Dir, statsFile))), &stats))
		if maps := stats.Peers[0].Maps + stats.Peers[1].Maps; stats.Resumed <= maps || stats.Read > 0 || shipped > 0 {
			t.Errorf("%s: no part was resumed, or work was done again: %+v, and %d bytes crossed the coordinator", name, stats, shipped)
		}
		mrxtest.SameText(t, name, s.print("teravalidate "+place+"/out"), want)
		if name == "HDFS" {
			entries, err := namenode.ReadDir("/" + path.Base(place))
			mrxtest.Must(t, err)
			for _, entry := range entries {
				if strings.HasPrefix(entry.Name(), ".mrx-kept") {
					t.Errorf("HDFS still has %s", entry.Name())
				}
			}
		}
	}
}

func TestAnotherJobDropsKeptUploads(t *testing.T) {
	servers := servertest.Shared(t)
	s := startStanding(t, 0)
	s.print("teragen 200000 in")
	rest()
	kept := filepath.Join(s.Dir, "ck")
	var place string
	untilStruck(t, func() bool {
		place = newBucket(t, servers)
		mrxtest.Must(t, os.RemoveAll(kept))
		return killWhenKept(t, s.mrx("terasort --parts 32 --checkpoint ck in "+place+"/out"), kept)
	})
	hasFirstPart := func() bool {
		found := false
		for range servers.S3Client().ListIncompleteUploads(t.Context(), strings.TrimPrefix(place, "s3://"), "out/part-00000", true) {
			found = true
		}
		return found
	}
	before := hasFirstPart()
	s.print("terasort --checkpoint ck in sorted")
	if after := hasFirstPart(); !before || after {
		t.Errorf("the first part's upload was there before another job: %t, and after it: %t", before, after)
	}
}
