//go:build services

package hadoop

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"mrx/internal/testkit/mrxtest"
)

func TestHadoopEngineWithViewFSAsDefault(t *testing.T) {
	servers, directory := useYARN(t)
	conf, root := t.TempDir(), "hdfs://"+os.Getenv("MRX_NAMENODE")
	mrxtest.Must(t, os.CopyFS(conf, os.DirFS(os.Getenv("HADOOP_CONF_DIR"))))
	mrxtest.Must(t, os.Rename(conf+"/core-site.xml", conf+"/plain.xml"))
	site := []byte(`<configuration xmlns:xi="http://www.w3.org/2001/XInclude"><xi:include href="plain.xml"/>`)
	for name, value := range map[string]string{
		"fs.defaultFS":                         "viewfs://corp",
		"fs.viewfs.mounttable.corp.link./data": directory, "fs.viewfs.mounttable.corp.link./user": root + "/user", "fs.viewfs.mounttable.corp.link./tmp": root + "/tmp",
	} {
		site = fmt.Appendf(site, "<property><name>%s</name><value>%s</value></property>", name, value)
	}
	mrxtest.WriteFile(t, conf+"/core-site.xml", append(site, "</configuration>"...))
	t.Setenv("HADOOP_CONF_DIR", conf)

	for _, line := range []string{"run -o viewfs://corp/data/in", "run --format text --map upper(line()) --engine hadoop -o viewfs:///data/out hdfs:///data/in"} {
		if got := mrxtest.Run(t, t.TempDir(), "b\na\n", strings.Fields(line)...); got.Status != 0 {
			t.Fatal(got.Stderr)
		}
	}
	mrxtest.SameText(t, "what Hadoop finds", servers.HDFS("-cat", "/data/out"), "B\nA\n")
}
