package remote

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/colinmarc/hdfs/v2/hadoopconf"
)

func TestNameNodes(t *testing.T) {
	paired := hadoopconf.HadoopConf{
		"fs.defaultFS": "hdfs://pair/", "dfs.nameservices": "pair", "dfs.ha.namenodes.pair": "one,two",
		"dfs.namenode.rpc-address.pair.one": "a:1", "dfs.namenode.rpc-address.pair.two": "b:2",
	}
	for _, c := range []struct {
		conf       hadoopconf.HadoopConf
		host, want string
	}{
		{paired, "", "[a:1 b:2]"},
		{paired, "pair", "[a:1 b:2]"},
		{paired, "c:3", "[c:3]"},
		{nil, "c", "[c:8020]"},
		{hadoopconf.HadoopConf{"fs.defaultFS": "hdfs://d"}, "", "[d:8020]"},
		{hadoopconf.HadoopConf{"fs.defaultFS": "s3a://bucket"}, "", "HADOOP_CONF_DIR"},
		{nil, "", "HADOOP_CONF_DIR"},
	} {
		if got := fmt.Sprint(nameNodes(c.conf, c.host)); !strings.Contains(got, c.want) {
			t.Errorf("%q in %v: got %s, want %s", c.host, c.conf, got, c.want)
		}
	}
}

func TestKerberosIsRefused(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("HADOOP_CONF_DIR", dir)
	const site = "<configuration><property><name>hadoop.security.authentication</name><value>kerberos</value></property></configuration>"
	if err := os.WriteFile(dir+"/core-site.xml", []byte(site), 0o666); err != nil {
		t.Fatal(err)
	}
	if _, err := newCluster("127.0.0.1"); !strings.Contains(fmt.Sprint(err), "Kerberos") {
		t.Errorf("got %v", err)
	}
}
