//go:build services

package remote_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mrx/internal/output/publish"
	"mrx/internal/storage/remote"
	"mrx/internal/testkit/servertest"
)

// coldSize ends in the middle of a stripe of the second block group.
const coldSize = 9<<20 + 12345

func TestErasureCodedContract(t *testing.T) {
	testContract(t, servertest.Shared(t).NewColdDirectory())
}

func TestErasureCodingAgreesWithHadoop(t *testing.T) {
	servers := servertest.Shared(t)
	cold, data := servers.NewColdDirectory(), noise(coldSize)
	write(t, cold+"/ours", data)
	if servers.HDFS("-cat", cold+"/ours") != string(data) {
		t.Error("Hadoop reads other bytes")
	}
	local := filepath.Join(t.TempDir(), "theirs")
	must(t, os.WriteFile(local, data, 0o666))
	servers.HDFS("-put", local, cold)
	for _, offset := range []int64{0, 1<<20 - 1, 4 << 20, 8<<20 + 1} {
		wantBytes(t, list(t, cold+"/theirs")[0], offset, data[offset:])
	}
	const awkward = "/a +;%20?#=é&b"
	wantBytes(t, write(t, cold+awkward, data[:9]), 0, data[:9])

	// A replicated file may not be moved in, since it would stay so.
	parts := publish.NewFramed(start(t, publish.Target{Path: cold + "/parts", Parts: 1}), publish.Frame{Parts: 1, Packed: true})
	if moved, err := parts.Adopt(0, write(t, servers.NewDirectory(servertest.HDFS)+"/warm", data[:9]).Name); moved || err != nil {
		t.Errorf("moved is %t, with %v", moved, err)
	}
	must(t, parts.Commit())
	listing := servers.HDFS("-ls", "-R", "-e", cold)
	if strings.Count(listing, "XOR-2-1") != strings.Count(listing, "\n") || !strings.Contains(listing, awkward+"\n") {
		t.Errorf("Hadoop lists:\n%s", listing)
	}
}

func TestErasureCodingIsNotReplaced(t *testing.T) {
	_, err := publish.Create(publish.Target{Path: servertest.Shared(t).NewColdDirectory(), Parts: 2}, nil)
	wantError(t, err, "erasure coding of its own")
}

func TestErasureCodedFilesOutliveADataNode(t *testing.T) {
	servers := servertest.Private(t, servertest.HDFS)
	cold, data := servers.NewColdDirectory(), noise(coldSize)
	file := write(t, cold+"/in", data)
	// One has the parity, and to one the NameNode sends every reader.
	for node := 1; node <= 3; node++ {
		servers.Start(servertest.HDFS)
		servers.Stop(servertest.DataNode(node))
		wantBytes(t, file, 0, data)
		wantBytes(t, file, 1<<20+1, data[1<<20+1:])
	}
	wantBytes(t, write(t, cold+"/out", data), 0, data)

	servers.Stop(servertest.DataNode(2))
	remote.SetPatience(t, time.Second)
	got, err := read(t.Context(), file, 0)
	if wantError(t, err, "erasure-coded"); !strings.HasPrefix(string(data), string(got)) {
		t.Error("wrong bytes came before the error")
	}
}
