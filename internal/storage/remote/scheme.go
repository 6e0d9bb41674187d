package remote

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"mrx/internal/storage/hadoopsite"
)

// Respell returns the local path or the URL that a user's name stands for. It
// knows Hadoop's spellings, such as hdfs:/PATH and file://localhost/PATH, and
// follows viewfs: to where the data lies. It refuses a scheme that mrx cannot
// reach, lest it be taken for a directory. No error repeats a password in the name.
func Respell(name string) (string, error) {
	scheme, rest, _ := strings.Cut(name, ":")
	if scheme != "hdfs" && scheme != "viewfs" || !strings.HasPrefix(rest, "/") {
		return respellPlain(name)
	}
	host, path := "", rest
	if afterSlashes, hasHost := strings.CutPrefix(rest, "//"); hasHost {
		host, _, _ = strings.Cut(afterSlashes, "/")
		path = afterSlashes[len(host):]
	}
	if strings.Contains(host, "@") {
		return "", ErrCredentials
	}
	conf, err := loadSite()
	if err != nil {
		return "", err
	}
	return respellIn(conf, scheme, host, path)
}

// respellIn is Respell for the schemes whose meaning depends on Hadoop's configuration.
func respellIn(conf hadoopsite.Conf, scheme, host, path string) (string, error) {
	defaultScheme, defaultHost := conf.DefaultFS()
	if host == "" && defaultScheme == "viewfs" {
		scheme, host = defaultScheme, defaultHost
	}
	if scheme == "hdfs" {
		return "hdfs://" + host + path, conf.CheckNotOverloaded(cmp.Or(host, defaultHost), path)
	}
	resolved, err := conf.Resolve(host, path)
	if err != nil {
		return "", err
	}
	return respellPlain(resolved)
}

func respellPlain(name string) (string, error) {
	scheme, rest, _ := strings.Cut(name, ":")
	if IsURL(name) || !isScheme(scheme) || !strings.HasPrefix(rest, "/") {
		return name, nil
	}
	afterSlashes, hasHost := strings.CutPrefix(rest, "//")
	switch {
	case scheme == "s3n" && hasHost:
		return "s3:" + rest, nil
	case scheme == "file" && !hasHost:
		return rest, nil
	case scheme == "file":
		host, path, _ := strings.Cut(afterSlashes, "/")
		if host != "" && !strings.EqualFold(host, "localhost") {
			return "", errors.New("a file: URL cannot name another host; write file:///PATH")
		}
		return "/" + path, nil
	case !hasHost && isDirectory(scheme+":"):
		return name, nil
	case scheme == "s3" || scheme == "s3a" || scheme == "s3n":
		return "", fmt.Errorf("%s:/ lacks a bucket; write %[1]s://BUCKET/KEY", scheme)
	}
	return "", fmt.Errorf("mrx does not know the scheme %s:, only file:, hdfs: and s3:; "+
		"pipe the data through that store's own tool, or put ./ before a local name", scheme)
}

// isScheme follows RFC 3986.
func isScheme(text string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	return strings.IndexAny(text, letters) == 0 && strings.Trim(text, letters+"0123456789+-.") == ""
}

func isDirectory(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
