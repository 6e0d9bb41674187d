package remote

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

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
