package hadoopsite

import (
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
)

const defaultPort = "8020"

// DefaultFS returns the scheme and the host of fs.defaultFS.
func (c Conf) DefaultFS() (scheme, host string) {
	scheme, rest, _ := strings.Cut(c["fs.defaultFS"], "://")
	host, _, _ = strings.Cut(rest, "/")
	return scheme, host
}

// NameNodes returns the addresses behind the host of an hdfs: URL, which is
// a name service, a NameNode, or "" for the default file system.
func (c Conf) NameNodes(host string) ([]string, error) {
	if host == "" {
		var scheme string
		if scheme, host = c.DefaultFS(); scheme != "hdfs" || host == "" {
			return nil, c.errNoDefault()
		}
	}
	var addresses []string
	for _, id := range strings.FieldsFunc(c["dfs.ha.namenodes."+host], isListSeparator) {
		property := "dfs.namenode.rpc-address." + host + "." + id
		if c[property] == "" {
			return nil, fmt.Errorf("in Hadoop's configuration, the name service %s lacks %s", host, property)
		}
		addresses = append(addresses, c[property])
	}
	if single := c["dfs.namenode.rpc-address."+host]; addresses == nil && single != "" {
		addresses = []string{single}
	} else if addresses == nil {
		addresses = []string{host}
	}
	for i, address := range addresses {
		if err := checkExpanded(address); err != nil {
			return nil, err
		}
		if _, _, err := net.SplitHostPort(address); err != nil {
			addresses[i] += ":" + defaultPort
		}
	}
	return addresses, nil
}

func isListSeparator(r rune) bool { return strings.ContainsRune(", \t\r\n", r) }

func (c Conf) errNoDefault() error {
	if err := checkExpanded(c["fs.defaultFS"]); err != nil {
		return err
	}
	dir := os.Getenv("HADOOP_CONF_DIR")
	switch {
	case dir == "":
		return errors.New("no default HDFS is configured; set HADOOP_CONF_DIR, or write hdfs://HOST:PORT/PATH")
	case len(c) == 0:
		return fmt.Errorf("no default HDFS is configured: HADOOP_CONF_DIR is %s, where no core-site.xml with settings is found", dir)
	}
	return fmt.Errorf("no default HDFS is configured in %s (HADOOP_CONF_DIR); set fs.defaultFS there, or write hdfs://HOST:PORT/PATH", dir)
}

// checkExpanded refuses a value that is about to be used with a reference left in it.
func checkExpanded(value string) error {
	if strings.Contains(value, "${") {
		return fmt.Errorf("in Hadoop's configuration, %s refers to something that is not set, or to itself", value)
	}
	return nil
}
