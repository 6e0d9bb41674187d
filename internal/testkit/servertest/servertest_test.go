//go:build services

package servertest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestHadoopStreamingRunsOnYARN(t *testing.T) {
	s := Shared(t)
	root, words := s.NewDirectory(HDFS), filepath.Join(t.TempDir(), "words")
	if err := os.WriteFile(words, []byte("b\na\nb\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	s.HDFS("-put", words, root+"-in")
	// Only a task that YARN has started is given a CONTAINER_ID.
	s.Run("mapred", "streaming", "-input", root+"-in", "-output", root,
		"-mapper", `bash -c 'cat; echo ${CONTAINER_ID%%_*}'`, "-reducer", "uniq")
	if got := strings.Join(strings.Fields(s.HDFS("-cat", root+"/part-*")), " "); got != "a b container" {
		t.Errorf("got %q", got)
	}
}
