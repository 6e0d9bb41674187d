//go:build services

package cluster

import (
	"context"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/colinmarc/hdfs/v2"
	"github.com/minio/minio-go/v7"

	"mrx/internal/testkit/mrxtest"
	"mrx/internal/testkit/servertest"
)

// A store is seen through a client that owes nothing to mrx.
type store struct {
	// begun reports whether peers have written some parts for the directory out.
	begun func() bool
	// files counts all that a place holds, unfinished files too.
	files func() int
}

func TestPeersWriteToS3(t *testing.T) {
	servers := servertest.Shared(t)
	client, began := servers.S3Client(), time.Now()
	testPeersWrite(t, servers, servertest.S3, func(url string) store {
		bucket := strings.TrimPrefix(url, "s3://")
		unfinished := func() (n int) {
			for upload := range client.ListIncompleteUploads(context.Background(), bucket, "", true) {
				if upload.Initiated.After(began) { // MinIO lists those of other buckets too
					n++
				}
			}
			return n
		}
		return store{func() bool { return unfinished() > 10 }, func() int {
			n := unfinished()
			for range client.ListObjects(t.Context(), bucket, minio.ListObjectsOptions{Recursive: true}) {
				n++
			}
			return n
		}}
	})
}

func TestPeersWriteToHDFS(t *testing.T) {
	servers := servertest.Shared(t)
	client, err := hdfs.New(os.Getenv("MRX_NAMENODE"))
	mrxtest.Must(t, err)
	defer client.Close()
	testPeersWrite(t, servers, servertest.HDFS, func(url string) store {
		files := func() int {
			summary, err := client.GetContentSummary(url[strings.LastIndexByte(url, '/'):])
			if err != nil {
				return 0
			}
			return summary.FileCount()
		}
		return store{func() bool { return files() > 10 }, files}
	})
}

func testPeersWrite(t *testing.T, servers servertest.Set, server servertest.Server, look func(url string) store) {
	shuffled, sorted := numberedLines(200_000)
	const parts = 60
	check := func(s *standing, url string, parts int) {
		t.Helper()
		mrxtest.SameText(t, "result", s.print("run --format text --map line() "+url+"/out"), sorted)
		if n, shipped := look(url).files(), s.stats().Shipped; n != parts+1 || shipped != 0 {
			t.Errorf("the store has %d files for %d parts, and %d bytes crossed the coordinator", n, parts, shipped)
		}
	}
	s, url := startStanding(t, 2, "--threads", "1"), servers.NewDirectory(server)
	s.Write("in", shuffled)
	s.succeed(s.Job("sort", "in", "--parts", "2", "-o", url+"/out")) // each is more than one piece
	check(s, url, 2)

	url = servers.NewDirectory(server)
	s.succeed(s.mrx("run --map l=line() --order l --partition-by a=substr(l,3,1),b=substr(l,4,1) --to parquet --local-peers 2 in -o " + url + "/out"))
	mrxtest.SameText(t, "folders", s.print("run --map l --bare "+url+"/out"), sorted)
	if n, shipped := look(url).files(), s.stats().Shipped; n != 20+1 || shipped != 0 {
		t.Errorf("the store has %d files for 20 folders, and %d bytes crossed the coordinator", n, shipped)
	}

	url = servers.NewDirectory(server)
	s.expect(mrxtest.RunToEnd(t, s.Job("run", "--reduce", "sum(line())", "in", "--parts", "2", "-o", url+"/out")), "", "")
	if n := look(url).files(); n != 0 {
		t.Errorf("a failed job has left %d files", n)
	}

	untilStruck(t, func() bool {
		s, url := startStanding(t, 3, "--threads", "1"), servers.NewDirectory(server)
		s.Write("in", shuffled)
		struck := s.strikeWhen(look(url).begun, syscall.SIGKILL, "sort", "in", "--parts", fmt.Sprint(parts), "-o", url+"/out")
		check(s, url, parts)
		return struck
	})
}
