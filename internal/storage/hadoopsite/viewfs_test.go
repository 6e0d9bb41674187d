package hadoopsite

import (
	"fmt"
	"strings"
	"testing"
)

func tables(entries ...string) Conf {
	conf := Conf{}
	for _, entry := range entries {
		name, target, _ := strings.Cut(entry, " ")
		conf[tablePrefix+name] = target
	}
	return conf
}

func TestResolve(t *testing.T) {
	conf := tables("c.link./data hdfs://a/d", "c.link./data/cold/ hdfs://b:9/", "c.link./data-2.0 s3a://bucket/two%20words",
		"c.link./logs/2025 hdfs://a/l", "c.link./logs/2026 file:///l", "c.link./loop viewfs://c/data", "c.link./bare /data",
		"c.link./t/y=1 hdfs://a/t/y=1", "c.link./t/y=2 hdfs://b/old", "c.linkMerge./merged hdfs://a/,hdfs://b/",
		"c.linkNfly.minReplication=2./mirrored hdfs://a/,hdfs://b/", "c.homedir /home",
		"f.link./data hdfs://a/d", "f.linkFallback hdfs://b/rest", "default.linkMergeSlash hdfs://a/all",
		"r.linkRegex.replaceresolveddstpath:_:-#.^/user/(?<name>\\w+) hdfs://a/$name", "r.link./data hdfs://a/d")
	for name, want := range map[string]string{
		"c/data/x":              "hdfs://a/d/x",
		"c/data/hot/":           "hdfs://a/d/hot/",
		"c//data/./y/../x":      "hdfs://a/d/x",
		"c/data/*.csv":          "hdfs://a/d/*.csv",
		"c/data/colder":         "hdfs://a/d/colder",
		"c/data/cold":           "hdfs://b:9/",
		"c/data/cold/**/x":      "hdfs://b:9/**/x",
		"c/data-2.0/x":          "s3a://bucket/two words/x",
		"c/logs/2026/x":         "file:///l/x",
		"c/t/y=1/x":             "hdfs://a/t/y=1/x",
		"f/data/x":              "hdfs://a/d/x",
		"f/database/x":          "hdfs://b/rest/database/x",
		"f/x*":                  "hdfs://b/rest/x*",
		"/":                     "hdfs://a/all/",
		"/*/x":                  "hdfs://a/all/*/x",
		"r/data/x":              "hdfs://a/d/x",
		"c/data":                "!the mount point /data/cold;",
		"c/data/*/x":            "!the mount point /data/cold;",
		"c/data/**/x":           "!the mount point /data/cold;",
		"c/data/{hot/a,cold/b}": "!the mount point /data/cold;",
		"c/logs/202[56]/x":      "!the mount points /logs/2025, /logs/2026;",
		"c":                     "!and 8 more",
		"f/d*/x":                "!the mount point /data;",
		"f/":                    "!the mount point /data;",
		"c/other":               "!viewfs://c/other: the mount table c has no link for it",
		"none/data":             "!no mount table none",
		"c/loop/x":              "!/loop does not lead to a URL",
		"c/bare/x":              "!/bare does not lead to a URL",
		"c/t/y=2":               "!its folder y=2",
		"c/merged/x":            "!linkMerge",
		"c/mirrored/x":          "!linkNfly",
		"r/user/me":             "!linkRegex",
	} {
		host, _, _ := strings.Cut(name, "/")
		got, err := conf.Resolve(host, name[len(host):])
		if refusal, refused := strings.CutPrefix(want, "!"); refused && !strings.Contains(fmt.Sprint(err), refusal) || !refused && (got != want || err != nil) {
			t.Errorf("%s: got %q and %v, want %s", name, got, err, want)
		}
	}
	if conf["fs.defaultFS"] = "viewfs://c"; conf.Home("me") != "/home/me" {
		t.Errorf("the home is %s", conf.Home("me"))
	}
}

func TestOverloadedScheme(t *testing.T) {
	conf := tables("a.link./cold hdfs://b/cold", "a.linkFallback hdfs://a/")
	if err := conf.CheckNotOverloaded("a", "/cold/x"); err != nil {
		t.Errorf("with a plain scheme: %v", err)
	}
	conf["fs.hdfs.impl"] = "org.apache.hadoop.fs.viewfs.ViewFileSystemOverloadScheme"
	if err := conf.CheckNotOverloaded("a", "/cold/x"); !strings.Contains(fmt.Sprint(err), "write viewfs://a/cold/x") {
		t.Errorf("under a link: %v", err)
	}
	for _, host := range []string{"a", "b"} {
		if err := conf.CheckNotOverloaded(host, "/hot/x"); err != nil {
			t.Errorf("where the name means itself: %v", err)
		}
	}
}
