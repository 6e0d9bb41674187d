package hadoop

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mrx/internal/testkit/mrxtest"
)

// TestEngineRefusesBeforeSubmitting has a mapred that would only leave a mark.
func TestEngineRefusesBeforeSubmitting(t *testing.T) {
	const site = "<configuration><property><name>%s</name><value>%s</value></property></configuration>"
	dir := t.TempDir()
	mrxtest.WriteFile(t, dir+"/in.csv", []byte("a,b\n1,2\n"))
	mrxtest.WriteFile(t, dir+"/darwin", []byte("\xcf\xfa\xed\xfe"))
	mrxtest.WriteFile(t, dir+"/full/old", nil)
	mrxtest.WriteFile(t, dir+"/local/core-site.xml", []byte("<configuration/>"))
	mrxtest.WriteFile(t, dir+"/hdfs/core-site.xml", fmt.Appendf(nil, site, "fs.defaultFS", "hdfs://127.0.0.1:1"))
	mrxtest.WriteFile(t, dir+"/bin/mapred", []byte("#!/bin/sh\n: >'"+dir+"/submitted'\n"))
	if err := errors.Join(os.Chmod(dir+"/bin/mapred", 0o700), os.Mkdir(dir+"/tmp", 0o700), os.Mkdir(dir+"/a,b", 0o700)); err != nil {
		t.Fatal(err)
	}
	const onYARN = " --hadoop-property mapreduce.framework.name=yarn"
	for _, c := range []struct {
		line, env, want string
		status          int
	}{
		{"sort --local-peers 2", "", "leave out --local-peers", 2},
		{"sort --status 0", "", "leave out --status", 2},
		{"sort -c", "", "--engine", 2},
		{"sort --engine mrx --hadoop-reducers 3", "", "need --engine hadoop", 2},
		{"sort --hadoop-property stream.map.output=text", "", "is for mrx to set", 2},
		{"sort --hadoop-property -files=x", "", "is not NAME=VALUE", 2},
		{"run --key nope(a)", "", "nope", 2},
		{"sort", "PATH=/nowhere", "needs Hadoop's mapred or hadoop command", 1},
		{"sort" + onYARN, "", "needs HDFS", 1},
		{"sort --hadoop-binary darwin" + onYARN, "HADOOP_CONF_DIR=hdfs", "not a program for Linux", 1},
		{"sort --tmp a,b", "", "Hadoop would misread", 1},
		{"sort --by c", "", `"c"`, 1},
		{"sort --parts 2 -o full", "", "not empty", 1},
	} {
		words := strings.Fields(c.line)
		command := mrxtest.Command(t, dir, slices.Concat(words[:1], []string{"--engine", "hadoop", "in.csv"}, words[1:])...)
		command.Env = append([]string{"PATH=" + dir + "/bin", "HADOOP_CONF_DIR=local", "HADOOP_USER_NAME=me", "TMPDIR=tmp"}, strings.Fields(c.env)...)
		if got := mrxtest.RunToEnd(t, command); got.Status != c.status || !strings.Contains(got.Stderr, c.want) {
			t.Errorf("mrx %s: status %d, %q; want %d, %q", c.line, got.Status, got.Stderr, c.status, c.want)
		}
	}
	for _, pattern := range []string{"/submitted", "/tmp/*", "/a,b/*"} {
		if left, _ := filepath.Glob(dir + pattern); left != nil {
			t.Errorf("found %q", left)
		}
	}
}
