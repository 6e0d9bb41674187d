package remote

import (
	"fmt"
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
