package hadoopsite

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// siteValues is what the files in testdata/site say, in siteEnvironment. A test with a real Hadoop checks that too.
var siteValues = map[string]string{
	"plain":                "a",
	"spaced.name":          "b",
	"short":                "c",
	"cdata":                "<d>&",
	"latin":                "é",
	"later.wins":           "hdfs",
	"final.stays":          "core",
	"final.short":          "core",
	"final.in.one.file":    "first",
	"empty.keeps":          "core",
	"fs.defaultFS":         "hdfs://new-by-old-name",
	"ref":                  "a-a",
	"ref.to.later.file":    "hdfs",
	"ref.nested":           "c",
	"ref.unbound":          "a ${nothing} ${plain}",
	"ref.self":             "${plain}${ref.self}",
	"ref.malformed":        "${} ${a b} $plain a",
	"ref.system":           "given",
	"env":                  "set",
	"env.unset":            "${env.SITE_UNSET}",
	"env.defaults":         "set,one,,two,a-b",
	"env.default.is.a.ref": "a",
	"included":             "more",
	"included.nested":      "beside the site files",
	"included.then.set":    "core",
	"fallback.taken":       "fallback",
	"fallback.unused":      "present",
}

func siteEnvironment(t *testing.T) {
	t.Setenv("SITE_SET", "set")
	t.Setenv("SITE_EMPTY", "")
	t.Setenv("HADOOP_CLIENT_OPTS", "-Xmx256m -Dshadowed=given")
}

func TestLoad(t *testing.T) {
	siteEnvironment(t)
	conf, err := Load(t.TempDir(), "testdata/site")
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range siteValues {
		if conf[name] != want {
			t.Errorf("%s is %q, want %q", name, conf[name], want)
		}
	}
	for _, name := range []string{"final.without.value", "fallback.only"} {
		if value, set := conf[name]; set {
			t.Errorf("%s is %q", name, value)
		}
	}
	if conf["trimmed"] != "e" || conf["ring.one"] != "${ring.two}" {
		t.Errorf("got %q and %q", conf["trimmed"], conf["ring.one"])
	}
}

func TestFaultyFiles(t *testing.T) {
	for text, want := range map[string]string{
		`<configuration><xi:include href="gone.xml"/></configuration>`:                             "gone.xml, which does not exist, and has no fallback",
		`<configuration><include href="core-site.xml"/></configuration>`:                           "include itself",
		`<configuration><include href="http://me:pw@host/a"><fallback/></include></configuration>`: "http://me:xxxxx@host/a, and mrx includes only local files",
		"<configuration>\n<property></configuration>":                                              "line 2",
		`<?xml version="1.0" encoding="EBCDIC"?><configuration/>`:                                  "UTF-8",
		"": "holds no XML",
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "core-site.xml"), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(dir); !strings.Contains(fmt.Sprint(err), want) || !strings.Contains(fmt.Sprint(err), "core-site.xml") {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestNameNodes(t *testing.T) {
	paired := Conf{
		"fs.defaultFS": "hdfs://pair/", "dfs.ha.namenodes.pair": "one,\n two", "dfs.ha.namenodes.half": "one",
		"dfs.namenode.rpc-address.pair.one": "a:1", "dfs.namenode.rpc-address.pair.two": "b", "dfs.namenode.rpc-address.lone": "e:5",
	}
	for _, c := range []struct {
		conf       Conf
		host, want string
	}{
		{paired, "", "[a:1 b:8020]"},
		{paired, "pair", "[a:1 b:8020]"},
		{paired, "lone", "[e:5]"},
		{paired, "half", "lacks dfs.namenode.rpc-address.half.one"},
		{paired, "c:3", "[c:3]"},
		{nil, "c", "[c:8020]"},
		{Conf{"fs.defaultFS": "hdfs://d"}, "", "[d:8020]"},
		{Conf{"fs.defaultFS": "hdfs://${env.NAMENODE}"}, "", "${env.NAMENODE} refers to something that is not set"},
		{Conf{"fs.defaultFS": "${store}"}, "", "${store} refers to something that is not set"},
		{Conf{"fs.defaultFS": "s3a://bucket"}, "", "HADOOP_CONF_DIR"},
		{nil, "", "HADOOP_CONF_DIR"},
	} {
		if got := fmt.Sprint(c.conf.NameNodes(c.host)); !strings.Contains(got, c.want) {
			t.Errorf("%q in %v: got %s, want %s", c.host, c.conf, got, c.want)
		}
	}
}
