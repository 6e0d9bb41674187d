package remote

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/user"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/colinmarc/hdfs/v2"

	"mrx/internal/storage/hadoopsite"
	"mrx/internal/storage/kerberos"
)

// Hadoop is the user's Hadoop configuration and identity, as a plain value.
type Hadoop struct {
	Conf hadoopsite.Conf
	// User counts only without Kerberos.
	User string
	// Authorities, if set, stand in for the trust store of ssl-client.xml.
	Authorities [][]byte
}

// given stands in for the environment's configuration.
var given *Hadoop

// LoadHadoop returns the configuration with which this process reaches HDFS.
func LoadHadoop() (Hadoop, error) {
	if given != nil {
		return *given, nil
	}
	conf, err := loadSite()
	h := Hadoop{Conf: conf, User: os.Getenv("HADOOP_USER_NAME")}
	if err != nil || h.User != "" || h.Secured() {
		return h, err
	}
	me, err := user.Current()
	if err != nil {
		return h, errors.New("this account has no name; set HADOOP_USER_NAME")
	}
	h.User = me.Username
	return h, nil
}

// site is the configuration that was last read, since every name in HDFS is looked up in it.
var site struct {
	sync.Mutex
	dirs []string
	conf hadoopsite.Conf
	err  error
}

func loadSite() (hadoopsite.Conf, error) {
	site.Lock()
	defer site.Unlock()
	if dirs := hadoopsite.Directories(); !slices.Equal(dirs, site.dirs) {
		site.dirs = dirs
		site.conf, site.err = hadoopsite.Load(dirs...)
	}
	return site.conf, site.err
}

// Use makes h this process's configuration. It must come before any use of HDFS.
func (h Hadoop) Use() { given = &h }

var clientSettings = []string{"dfs.", "fs.default", "fs.permissions.", "hadoop.security.authentication", "hadoop.rpc.protection"}

// ForClients leaves out what a client of HDFS does not read, such as other stores' keys.
func (h Hadoop) ForClients() Hadoop {
	h.Conf = maps.Clone(h.Conf)
	maps.DeleteFunc(h.Conf, func(name, _ string) bool {
		return !slices.ContainsFunc(clientSettings, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	})
	if h.servesHTTPS() || h.Secured() {
		h.Authorities, _ = h.authorities() // a client that needs them will look for its own
	}
	return h
}

// Home returns the URL of the user's home directory, or "" if the default file system is neither HDFS nor viewfs.
func (h Hadoop) Home() (string, error) {
	scheme, host := h.Conf.DefaultFS()
	if scheme != "viewfs" && (scheme != "hdfs" || host == "") {
		return "", nil
	}
	homeOf := func(user string) (string, error) {
		// A name inside it is resolved, since the directory itself may hold other mount points.
		inside, err := respellIn(h.Conf, scheme, host, h.Conf.Home(user)+"/"+stagingPrefix)
		return strings.TrimSuffix(inside, "/"+stagingPrefix), err
	}
	if !h.Secured() {
		return homeOf(h.User)
	}
	// A NameNode has to say what the user is called, and the likely name leads to one.
	likely, err := homeOf(likelyUser())
	if err != nil {
		return "", err
	}
	s, _, err := reach(likely)
	if err != nil {
		return "", err
	}
	c, isHDFS := s.(*cluster)
	if !isHDFS {
		return likely, nil
	}
	user, err := c.userName(context.Background())
	if err != nil {
		return "", err
	}
	return homeOf(user)
}

func likelyUser() string {
	if user, err := kerberos.Find(); err == nil {
		return firstComponent(user.Principal)
	}
	return cmp.Or(os.Getenv("USER"), "nobody")
}

// NewStaging makes a directory below parent, in HDFS, that only the user may
// enter. If the process dies before it calls remove, a later job does that.
func NewStaging(parent string) (url string, remove func(), _ error) {
	s, at, err := reach(parent)
	if err != nil {
		return "", nil, err
	}
	c, isHDFS := s.(*cluster)
	if !isHDFS {
		return "", nil, errors.New("it is not in HDFS")
	}
	name := stagingPrefix + rand.Text()
	a := &hdfsOutput{cluster: c, dir: path.Join(at.hdfsPath(), name)}
	err = a.make(0o700, func(client *hdfs.Client) error { return client.MkdirAll(at.hdfsPath(), 0o777&^c.umask) })
	if err != nil {
		return "", nil, err
	}
	return at.asDirectory().url + name, a.Release, nil
}

// Adopt fails across encryption zones, and where the file is not coded as the directory asks.
func (a *hdfsOutput) Adopt(name, url string) bool {
	s, at, err := reach(url)
	from, isHDFS := s.(*cluster)
	if err != nil || !isHDFS || !a.directory || !slices.Equal(from.options.Addresses, a.cluster.options.Addresses) {
		return false
	}
	err = a.move(at.hdfsPath(), path.Join(a.dir, name), func(client *hdfs.Client) error {
		dir, err := client.Stat(a.dir)
		if err != nil {
			return err
		}
		if file, err := client.Stat(at.hdfsPath()); err != nil {
			return err
		} else if !storedAlike(file, dir) {
			return fs.ErrInvalid
		}
		_ = client.Chown(at.hdfsPath(), "", statusOf(dir).GetGroup()) // as a new file would have, as far as the user may
		return nil
	})
	return err == nil
}
