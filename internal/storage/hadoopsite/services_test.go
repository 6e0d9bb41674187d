//go:build services

package hadoopsite

import (
	"encoding/xml"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"mrx/internal/testkit/servertest"
)

// expandProperties prints the named properties as Hadoop's client of HDFS sees them.
const expandProperties = `public class Expand {
  public static void main(String[] names) throws Exception {
    var conf = new org.apache.hadoop.hdfs.HdfsConfiguration();
    var expanded = new org.apache.hadoop.conf.Configuration(false);
    for (var name : names) expanded.set(name, conf.get(name, "unset"));
    expanded.writeXml(System.out);
  }
}`

func TestHadoopReadsTheSiteAlike(t *testing.T) {
	servertest.Shared(t)
	siteEnvironment(t)
	t.Setenv("HADOOP_CONF_DIR", "testdata/site")
	program := filepath.Join(t.TempDir(), "Expand.java")
	if err := os.WriteFile(program, []byte(expandProperties), 0o666); err != nil {
		t.Fatal(err)
	}
	classPath, err := exec.Command("hadoop", "classpath").Output()
	if err != nil {
		t.Fatal(err)
	}
	args := append(strings.Fields(os.Getenv("HADOOP_CLIENT_OPTS")), "-cp", strings.TrimSpace(string(classPath)), program)
	want := map[string]string{"final.without.value": "unset", "fallback.only": "unset"}
	for name, value := range siteValues {
		want[name] = value
	}
	for name := range want {
		args = append(args, name)
	}
	printed, err := exec.Command("java", args...).Output()
	var got element
	if err != nil || xml.Unmarshal(printed, &got) != nil {
		t.Fatalf("%v: %s", err, printed)
	}
	for _, property := range got.Children {
		if value, asked := want[property.Name]; asked && property.Value == value {
			delete(want, property.Name)
		} else if asked {
			t.Logf("Hadoop has %s = %q", property.Name, property.Value)
		}
	}
	if len(want) > 0 {
		t.Errorf("Hadoop does not agree on %v", want)
	}
}
