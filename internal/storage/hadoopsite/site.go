// Package hadoopsite reads Hadoop's *-site.xml files by the rules of its
// Configuration class, and finds NameNodes and viewfs mounts in them.
package hadoopsite

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/charmap"
)

// Conf has each property's value, expanded and trimmed.
type Conf map[string]string

// siteFiles are in the order in which a job's client reads them. Later values win.
var siteFiles = []string{"core-site.xml", "mapred-site.xml", "yarn-site.xml", "hdfs-site.xml"}

// renamed has the deprecated names of the properties that mrx reads.
var renamed = map[string]string{
	"fs.default.name":             "fs.defaultFS",
	"dfs.federation.nameservices": "dfs.nameservices",
	"mapred.job.map.memory.mb":    "mapreduce.map.memory.mb",
}

// deepestInclude stops files that include each other.
const deepestInclude = 16

// Directories lists where the environment says to look for the files, in order. Nothing stands in
// for HADOOP_CONF_DIR: if that is mistyped, the usual places would lead to another cluster.
func Directories() (dirs []string) {
	if dir := os.Getenv("HADOOP_CONF_DIR"); dir != "" {
		return []string{dir}
	}
	if home := os.Getenv("HADOOP_HOME"); home != "" {
		dirs = append(dirs, filepath.Join(home, "etc/hadoop"), filepath.Join(home, "conf"))
	}
	return append(dirs, "/etc/hadoop/conf")
}

// Load reads the first of dirs that has any of the files. If none does, the Conf is empty.
func Load(dirs ...string) (Conf, error) { return load(siteFiles, dirs) }

// LoadFile is Load for one other file, such as ssl-client.xml.
func LoadFile(name string, dirs ...string) (Conf, error) { return load([]string{name}, dirs) }

func load(files, dirs []string) (Conf, error) {
	for _, dir := range dirs {
		l := loader{dir: dir, values: map[string]string{}, final: map[string]bool{}}
		found := false
		for _, name := range files {
			exists, err := l.addFile(filepath.Join(dir, name), 0)
			if err != nil {
				return nil, fmt.Errorf("in Hadoop's configuration, %w", err)
			}
			found = found || exists
		}
		if found {
			return expandAll(l.values), nil
		}
	}
	return Conf{}, nil
}

// element is a configuration, a property, an include or a fallback. Like Hadoop,
// it pays no heed to namespaces.
type element struct {
	XMLName xml.Name

	Name  string `xml:"name"`
	Value string `xml:"value"`
	Final string `xml:"final"`
	// A property may have attributes instead.
	ShortName  string  `xml:"name,attr"`
	ShortValue *string `xml:"value,attr"`
	ShortFinal string  `xml:"final,attr"`

	Href     string    `xml:"href,attr"`
	Fallback *element  `xml:"fallback"`
	Children []element `xml:",any"`
}

type loader struct {
	dir    string
	values map[string]string
	final  map[string]bool
}

func (l *loader) addFile(path string, depth int) (exists bool, _ error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	defer file.Close()
	decoder := xml.NewDecoder(file)
	decoder.CharsetReader = decodeLatin1
	var root element
	if err := decoder.Decode(&root); err == io.EOF {
		return true, fmt.Errorf("%s holds no XML", path)
	} else if err != nil {
		return true, fmt.Errorf("%s: %w", path, err)
	}
	return true, l.add(root, path, depth)
}

func decodeLatin1(charset string, text io.Reader) (io.Reader, error) {
	if !strings.EqualFold(charset, "ISO-8859-1") && !strings.EqualFold(charset, "US-ASCII") {
		return nil, errors.New("save the file as UTF-8")
	}
	return charmap.ISO8859_1.NewDecoder().Reader(text), nil
}

func (l *loader) add(e element, file string, depth int) error {
	switch e.XMLName.Local {
	case "property":
		l.set(e)
		return nil
	case "include":
		return l.include(e, file, depth)
	}
	for _, child := range e.Children {
		if err := l.add(child, file, depth); err != nil {
			return err
		}
	}
	return nil
}

// set leaves the earlier value if that is final, or if the property has an empty <value>.
func (l *loader) set(property element) {
	name := cmp.Or(strings.TrimSpace(property.Name), property.ShortName)
	name = cmp.Or(renamed[name], name)
	switch {
	case l.final[name]:
		return
	case property.Value != "":
		l.values[name] = property.Value
	case property.ShortValue != nil:
		l.values[name] = *property.ShortValue
	}
	l.final[name] = cmp.Or(property.Final, property.ShortFinal) == "true"
}

// include takes a relative name from the configuration's directory, wherever
// the including file lies: Hadoop looks for it on the class path.
func (l *loader) include(e element, file string, depth int) error {
	path := e.Href
	switch target, err := url.Parse(e.Href); {
	case e.Href == "":
		return nil
	case depth == deepestInclude:
		return fmt.Errorf("%s: includes are nested more than %d deep; does a file include itself?", file, deepestInclude)
	case err == nil && target.Scheme == "file":
		path = cmp.Or(target.Path, target.Opaque)
	case err == nil && target.Scheme != "":
		return fmt.Errorf("%s includes %s, and mrx includes only local files", file, target.Redacted())
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(l.dir, path)
	}
	switch exists, err := l.addFile(path, depth+1); {
	case exists || err != nil:
		return err
	case e.Fallback == nil:
		return fmt.Errorf("%s includes %s, which does not exist, and has no fallback", file, path)
	}
	return l.add(*e.Fallback, file, depth)
}
