package streaming

import "testing"

func TestPathsUnderADefaultFileSystem(t *testing.T) {
	t.Setenv("HADOOP_USER_NAME", "me")
	for name, want := range map[string]string{
		"/a": "hdfs://nn:9000/a", "a:b": "hdfs://nn:9000/user/me/a:b",
		"hdfs:/a": "hdfs://nn:9000/a", "hdfs:///a": "hdfs://nn:9000/a", "hdfs://other/a": "hdfs://other/a",
		"file:/a": "/a", "file:///a": "/a", "file://localhost/a": "/a", "s3n://b/a": "s3://b/a",
	} {
		j, err := Parse([]string{"-fs", "hdfs://nn:9000/", "-input", name, "-output", name, "-mapper", "cat"})
		if err != nil || j.Input.Paths[0] != want || j.Output.Path != want {
			t.Errorf("%s: got %q and %q, %v; want %s", name, j.Input.Paths, j.Output.Path, err, want)
		}
	}
}
