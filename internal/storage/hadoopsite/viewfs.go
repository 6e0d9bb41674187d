package hadoopsite

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

const tablePrefix = "fs.viewfs.mounttable."

// mountTable is the client's own map of a viewfs: name space.
type mountTable struct {
	name   string
	mounts []mount // in the order of their points, so the deepest that fits comes last
	// patterns are those of its linkRegex entries, which come before all others.
	patterns []string
}

type mount struct {
	kind   string // as in the property's name
	point  string // a clean path
	target string
}

func (c Conf) tableName(host string) string {
	if c["fs.viewfs.ignore.port.in.mount.table.name"] == "true" {
		host, _, _ = strings.Cut(host, ":")
	}
	return cmp.Or(host, c[tablePrefix+"default.name.key"], "default")
}

func (c Conf) mountTable(name string) mountTable {
	table := mountTable{name: name}
	for property, target := range c {
		entry, belongs := strings.CutPrefix(property, tablePrefix+name+".")
		if !belongs {
			continue
		}
		switch kind, point, _ := strings.Cut(entry, "."); kind {
		case "link", "linkMerge", "linkFallback", "linkMergeSlash":
			table.mounts = append(table.mounts, mount{kind, path.Clean("/" + point), target})
		case "linkNfly":
			_, point, _ = strings.Cut(point, ".") // after its settings
			table.mounts = append(table.mounts, mount{kind, path.Clean("/" + point), target})
		case "linkRegex":
			if _, pattern, hasSettings := strings.Cut(point, "#."); hasSettings {
				point = pattern
			}
			table.patterns = append(table.patterns, point)
		}
	}
	slices.SortFunc(table.mounts, func(a, b mount) int { return cmp.Or(cmp.Compare(a.point, b.point), cmp.Compare(a.kind, b.kind)) })
	return table
}

// Home returns a user's home directory in the default file system.
func (c Conf) Home(user string) string {
	homes := "/user"
	if scheme, host := c.DefaultFS(); scheme == "viewfs" {
		homes = cmp.Or(c[tablePrefix+c.tableName(host)+".homedir"], homes)
	}
	return path.Join(homes, user)
}

// Resolve returns the URL that viewfs://host/name stands for. The name may be
// a glob. It is refused unless all that it can mean lies under one mount point.
func (c Conf) Resolve(host, name string) (string, error) {
	resolved, err := c.mountTable(c.tableName(host)).resolve(name)
	if err != nil {
		return "", fmt.Errorf("viewfs://%s%s: %w", host, name, err)
	}
	return resolved, nil
}

func (t mountTable) resolve(written string) (string, error) {
	name := path.Clean("/" + written)
	if t.mounts == nil && t.patterns == nil {
		return "", fmt.Errorf("there is no mount table %s in Hadoop's configuration; is HADOOP_CONF_DIR set?", t.name)
	}
	if t.mayMatchPattern(name) {
		return "", errUnfollowed("linkRegex")
	}
	var holder *mount
	var others []string
	for _, m := range t.mounts {
		if m.holds(name) {
			holder = &m
		} else if m.isReachedBy(name) {
			others = append(others, m.point)
		}
	}
	switch {
	case others != nil:
		return "", fmt.Errorf("it takes in %s; give one name for each", listPoints(others))
	case holder == nil:
		return "", fmt.Errorf("the mount table %s has no link for it", t.name)
	}
	resolved, err := holder.follow(name)
	if strings.HasSuffix(written, "/") && !strings.HasSuffix(resolved, "/") {
		resolved += "/"
	}
	return resolved, err
}

// mayMatchPattern errs towards yes, since the patterns are Java's.
func (t mountTable) mayMatchPattern(name string) bool {
	return slices.ContainsFunc(t.patterns, func(pattern string) bool {
		matches, err := regexp.MatchString(pattern, name)
		return matches || err != nil || strings.ContainsAny(name, "*?[{")
	})
}

func listPoints(points []string) string {
	const shown = 3
	switch n := len(points); {
	case n == 1:
		return "the mount point " + points[0]
	case n > shown:
		return fmt.Sprintf("the mount points %s and %d more", strings.Join(points[:shown], ", "), n-shown)
	}
	return "the mount points " + strings.Join(points, ", ")
}

func errUnfollowed(kind string) error {
	return fmt.Errorf("mrx does not follow a mount table's %s; write the hdfs:// URL of the data", kind)
}

func (m mount) holds(name string) bool {
	return m.point == "/" || strings.HasPrefix(name+"/", m.point+"/")
}

// isReachedBy reports whether a directory or a glob may take in files of the mount.
func (m mount) isReachedBy(name string) bool {
	if name == "/" {
		return true
	}
	steps, patterns := strings.Split(m.point, "/"), strings.Split(name, "/")
	for i := range min(len(steps), len(patterns)) {
		// One that is not valid by itself may be the start of {a/b,c}.
		if patterns[i] == "**" || !doublestar.ValidatePattern(patterns[i]) {
			return true
		}
		if patterns[i] != steps[i] && !doublestar.MatchUnvalidated(patterns[i], steps[i]) {
			return false
		}
	}
	return true
}

func (m mount) follow(name string) (string, error) {
	if m.kind == "linkMerge" || m.kind == "linkNfly" {
		return "", errUnfollowed(m.kind)
	}
	if err := checkExpanded(m.target); err != nil {
		return "", err
	}
	target, err := url.Parse(m.target)
	if err != nil || target.User != nil || target.Scheme == "" || target.Scheme == "viewfs" || target.Host == "" && target.Scheme != "file" {
		return "", fmt.Errorf("the mount point %s does not lead to a URL such as hdfs://HOST/PATH", m.point)
	}
	// A folder such as year=2024 is a column, which is read from the resolved name.
	for folder := range strings.SplitSeq(m.point, "/") {
		if strings.Contains(folder, "=") && !strings.Contains(target.Path+"/", "/"+folder+"/") {
			return "", fmt.Errorf("its folder %s is not part of %s, where the mount point leads; write that URL", folder, m.target)
		}
	}
	return target.Scheme + "://" + target.Host + path.Join("/", target.Path, strings.TrimPrefix(name, m.point)), nil
}

// CheckNotOverloaded refuses hdfs://host/name if Hadoop would take it to some other
// place, as it does where the scheme hdfs: is set up to stand for viewfs:.
func (c Conf) CheckNotOverloaded(host, name string) error {
	class := c["fs.hdfs.impl"]
	if !strings.HasSuffix(class, ".ViewFileSystemOverloadScheme") && !strings.HasSuffix(class, ".ViewDistributedFileSystem") {
		return nil
	}
	if c[tablePrefix+"path"] != "" {
		return fmt.Errorf("fs.hdfs.impl sends hdfs:// through the mount table of %spath, which mrx does not read", tablePrefix)
	}
	tableName, _, _ := strings.Cut(host, ":")
	table := c.mountTable(tableName)
	if table.mounts == nil && table.patterns == nil {
		return nil
	}
	if resolved, err := table.resolve(name); err == nil && path.Clean(resolved) == path.Clean("hdfs://"+host+name) {
		return nil
	}
	return fmt.Errorf("fs.hdfs.impl sends hdfs://%s through a mount table; write viewfs://%s%s", host, tableName, name)
}
