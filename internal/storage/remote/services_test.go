//go:build services

package remote_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"

	"mrx/internal/output/publish"
	"mrx/internal/storage"
	"mrx/internal/storage/remote"
	"mrx/internal/testkit/servertest"
)

func TestS3Contract(t *testing.T) {
	servers := servertest.Shared(t)
	root := servers.NewDirectory(servertest.S3)
	testContract(t, root)
	for upload := range servers.S3Client().ListIncompleteUploads(t.Context(), strings.TrimPrefix(root, "s3://"), "", true) {
		t.Errorf("unfinished: %+v", upload)
	}
}

func TestHDFSContract(t *testing.T) {
	testContract(t, servertest.Shared(t).NewDirectory(servertest.HDFS))
}

func TestS3AgreesWithAnotherClient(t *testing.T) {
	servers := servertest.Shared(t)
	root, client, data := servers.NewDirectory(servertest.S3), servers.S3Client(), noise(20<<20)
	bucket := strings.TrimPrefix(root, "s3://")
	_, err := client.PutObject(t.Context(), bucket, "theirs", bytes.NewReader(data), int64(len(data)), minio.PutObjectOptions{})
	must(t, err)
	wantBytes(t, list(t, root)[0], 0, data)

	write(t, root+"/ours", data)
	object, err := client.GetObject(t.Context(), bucket, "ours", minio.GetObjectOptions{})
	must(t, err)
	if got, err := io.ReadAll(object); err != nil || !bytes.Equal(got, data) {
		t.Errorf("got %d bytes and %v", len(got), err)
	}
}

func TestHDFSAgreesWithHadoop(t *testing.T) {
	servers := servertest.Shared(t)
	root, data := servers.NewDirectory(servertest.HDFS), noise(20<<20)
	write(t, root+"/ours", data)
	if servers.HDFS("-cat", root+"/ours") != string(data) {
		t.Error("Hadoop reads other bytes")
	}
	local := filepath.Join(t.TempDir(), "theirs")
	must(t, os.WriteFile(local, data, 0o666))
	servers.HDFS("-put", local, root)
	byDefault := "hdfs:///" + filepath.Base(root)
	wantBytes(t, list(t, byDefault+"/theirs")[0], 0, data)
	_, err := storage.List([]string{byDefault}, root+"/ours", nil)
	wantError(t, err, "already lies")
}

func TestHDFSKeepsModesAndSweeps(t *testing.T) {
	servers := servertest.Shared(t)
	root := servers.NewDirectory(servertest.HDFS)
	write(t, root+"/file", nil)
	servers.HDFS("-mkdir", root+"/empty", root+"/.mrx-unfinished-dead", root+"/.mrx-unfinished-live")
	servers.HDFS("-touch", "-t", "20200101:000000", root+"/.mrx-unfinished-dead")
	servers.HDFS("-chmod", "750", root+"/file", root+"/empty")
	write(t, root+"/file", nil)
	must(t, start(t, publish.Target{Path: root + "/empty", Parts: 1}).Commit())
	wantNames(t, root, ".mrx-unfinished-live empty file")
	if modes := servers.HDFS("-stat", "%a", root+"/file", root+"/empty"); modes != "750\n750\n" {
		t.Errorf("the modes are %q", modes)
	}
}

func TestS3ListsManyObjects(t *testing.T) { testMany(t, servertest.S3) }
func TestHDFSListsManyFiles(t *testing.T) { testMany(t, servertest.HDFS) }

func testMany(t *testing.T, server servertest.Server) {
	root := servertest.Shared(t).NewDirectory(server) + "/many"
	parts := make([][]byte, 1100)
	for i := range parts {
		parts[i] = fmt.Append(nil, i)
	}
	must(t, start(t, publish.Target{Path: root, Parts: len(parts)}, parts...).Commit())
	files, matches := list(t, root), list(t, root+"/part-*")
	if len(files) != len(parts) || len(matches) != len(parts) {
		t.Fatalf("%d files and %d matches", len(files), len(matches))
	}
	for i, file := range files {
		if wantBytes(t, file, 0, parts[i]); matches[i] != file {
			t.Errorf("%+v is matched as %+v", file, matches[i])
		}
	}
}

func TestS3Stopped(t *testing.T)   { testStopped(t, servertest.S3) }
func TestHDFSStopped(t *testing.T) { testStopped(t, servertest.HDFS) }

func testStopped(t *testing.T, server servertest.Server) {
	servers := servertest.Private(t, server)
	root := servers.NewDirectory(server)
	data := noise(64 << 20) // more than sockets hold
	file := write(t, root+"/in", data)

	const head = 1 << 20
	begin := func() io.Reader {
		r, err := file.ReadFrom(t.Context(), 0)
		must(t, err)
		t.Cleanup(func() { must(t, r.Close()) })
		_, err = io.CopyN(io.Discard, r, head)
		must(t, err)
		return r
	}
	impatient, patient := begin(), begin()
	parts := start(t, publish.Target{Path: root + "/parts", Parts: 2}, data[:head])
	w, err := parts.Part(1)
	must(t, err)
	_, err = w.Write(data[:head])
	must(t, err)
	replacement := start(t, publish.Target{Path: file.Name}, data[:head])

	servers.Stop(server)
	remote.SetPatience(t, time.Second)
	_, err = io.Copy(io.Discard, impatient)
	wantError(t, err, "tried for")
	_, err = w.Write(data)
	wantError(t, err, "cannot write "+root+"/parts")
	wantError(t, replacement.Commit(), "cannot write "+file.Name)

	remote.SetPatience(t, 3*time.Minute)
	var rest []byte
	done := make(chan error)
	go func() {
		var err error
		rest, err = io.ReadAll(patient)
		done <- err
	}()
	servers.Start(server)
	if err := <-done; err != nil || !bytes.Equal(rest, data[head:]) {
		t.Errorf("after the restart: %d bytes and %v", len(rest), err)
	}
	wantError(t, parts.Commit(), "cannot write")
	if files := list(t, root); len(files) != 1 || files[0] != file {
		t.Errorf("the failed writes left %+v", files)
	}
}

func TestHDFSStagesPrivatelyAndMovesParts(t *testing.T) {
	servers := servertest.Shared(t)
	root := servers.NewDirectory(servertest.HDFS)
	staging, remove, err := remote.NewStaging(root)
	must(t, err)
	if mode := servers.HDFS("-stat", "%a", staging); mode != "700\n" {
		t.Errorf("the mode is %q", mode)
	}
	write(t, staging+"/made", []byte("head\nrow\n"))
	made := list(t, staging+"/made")[0]

	byDefault := "hdfs:///" + filepath.Base(root) + "/out"
	parts := publish.NewFramed(start(t, publish.Target{Path: byDefault, Parts: 3}), publish.Frame{Preamble: "head\n", Parts: 3, Packed: true})
	for _, c := range []struct {
		url  string
		want bool
	}{{staging + "/missing", false}, {made.Name, true}} {
		if moved, err := parts.Adopt(1, c.url); moved != c.want || err != nil {
			t.Fatalf("%s: moved is %t, with %v", c.url, moved, err)
		}
	}
	must(t, parts.Commit())
	remove()
	wantNames(t, root, "out")
	files := list(t, root+"/out")
	for i, want := range []string{"head\n", "head\nrow\n", "head\n"} {
		wantBytes(t, files[i], 0, []byte(want))
	}
	if files[1].Version != made.Version {
		t.Error("the part was copied")
	}
}
