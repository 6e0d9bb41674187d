// Package remote lists, reads and writes files in HDFS and S3, named by URL.
//
// A store is found from the environment on first use, and its connections are
// shared. Transient errors are retried, every wait has a deadline, and no error
// holds a credential.
package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"mrx/internal/base/memory"
	"mrx/internal/storage/scratch"
)

// IsURL reports whether name lies in a store.
func IsURL(name string) bool {
	scheme, _, found := strings.Cut(name, "://")
	return found && (scheme == "hdfs" || scheme == "s3" || scheme == "s3a")
}

// Entry is a file or directory as it was when listed.
type Entry struct {
	URL  string // ends in a slash if Dir is set
	Dir  bool
	Size int64
	// Version changes whenever a file's bytes do.
	Version string

	below []Entry // a directory's entries, if they came with its parent's
}

// Name is the last element of the URL. In S3 it may be empty.
func (e Entry) Name() string {
	url := e.URL
	if e.Dir {
		url = url[:len(url)-1]
	}
	return url[strings.LastIndexByte(url, '/')+1:]
}

// Memory is what the entry takes as one of a growing list.
func (e Entry) Memory() memory.Size {
	return memory.Size(unsafe.Sizeof(e)) + memory.OfString(e.URL) + memory.OfString(e.Version)
}

// Same reports whether two entries are one file, however their URLs spell it.
func (e Entry) Same(other Entry) bool {
	if e.Version != other.Version {
		return false
	}
	a, _ := locate(e.URL)
	b, _ := locate(other.URL)
	// An HDFS version holds the file's number; equal S3 objects share theirs.
	return a.hdfs && b.hdfs || a.hdfs == b.hdfs && a.host == b.host && a.path == b.path
}

// store is one HDFS name service or S3 bucket. Its methods retry by themselves,
// except read.
type store interface {
	stat(ctx context.Context, at location) (Entry, error)
	list(ctx context.Context, dir location, wanted Wanted, account *memory.Account) ([]Entry, error)
	// read returns the bytes from offset on, or errChanged unless the file is as listed. It may
	// stop before end, if it gives io.EOF with the last of them.
	read(ctx context.Context, at location, file Entry, offset, end int64) (io.ReadCloser, error)
	create(at location, directory bool, space *scratch.Space) (Output, error)
	fill(ctx context.Context, slot Slot, space *scratch.Space, write func(io.Writer) error) (pieces []string, _ error)
	retries() *retrier
}

// location is a URL taken apart. Nothing in it is escaped.
type location struct {
	url  string
	hdfs bool
	host string // a NameNode, a name service, "" for the default one, or a bucket
	path string // without the first slash
}

// ErrCredentials refuses a URL, which must then not be shown.
var ErrCredentials = errors.New("a store's URL cannot hold a user or a key; " +
	"set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or HADOOP_USER_NAME")

func locate(url string) (location, error) {
	scheme, rest, _ := strings.Cut(url, "://")
	at := location{url: url, hdfs: scheme == "hdfs"}
	at.host, at.path, _ = strings.Cut(rest, "/")
	// A secret may hold a slash, which ends the host before its @.
	if strings.Contains(at.host, "@") || !at.hdfs && strings.Contains(at.host, ":") && strings.Contains(rest, "@") {
		return location{}, ErrCredentials
	}
	return at, nil
}

// asDirectory returns the location with a final slash.
func (at location) asDirectory() location {
	if !strings.HasSuffix(at.url, "/") {
		at.url += "/"
		if at.path != "" {
			at.path += "/"
		}
	}
	return at
}

// blame names the location in an error.
func (at location) blame(err error) error {
	if err == nil || at.url == "" {
		return err
	}
	return &fs.PathError{Op: "read", Path: at.url, Err: err}
}

var stores struct {
	sync.Mutex
	known   map[location]store // by kind and host
	granted Grants
}

// reach returns the store that url lies in, without contacting it.
func reach(url string) (store, location, error) {
	at, err := locate(url)
	if err != nil {
		return nil, at, err
	}
	stores.Lock()
	defer stores.Unlock()
	key := location{hdfs: at.hdfs, host: at.host}
	if s, ok := stores.known[key]; ok {
		return s, at, nil
	}
	var s store
	if at.hdfs {
		s, err = newCluster(at.host, stores.granted)
	} else {
		s, err = newBucket(at.host)
	}
	if err != nil {
		return nil, at, err
	}
	if stores.known == nil {
		stores.known = map[location]store{}
	}
	stores.known[key] = s
	return s, at, nil
}

// errMissing reads as it does for a local file.
var errMissing error = missingError{}

type missingError struct{}

func (missingError) Error() string        { return "no such file or directory" }
func (missingError) Is(target error) bool { return target == fs.ErrNotExist }

// Stat describes what url names. In S3, a directory is a prefix that some key has.
func Stat(ctx context.Context, url string) (Entry, error) {
	s, at, err := reach(url)
	if err != nil {
		return Entry{}, at.blame(err)
	}
	entry, err := s.stat(ctx, at)
	return entry, at.blame(err)
}

// Wanted says what a caller will use of a listing, so that a store can save requests.
type Wanted struct {
	// Deep says that the directories below will be read too.
	Deep bool
	// Prefix starts every name that matters. Others may be left out.
	Prefix string
}

// ReadDir returns a directory's entries in the order of their names.
// The entries are charged to account, and the caller releases them.
func ReadDir(ctx context.Context, dir Entry, wanted Wanted, account *memory.Account) ([]Entry, error) {
	entries := dir.below
	if entries == nil {
		s, at, err := reach(dir.URL)
		if err == nil {
			entries, err = s.list(ctx, at, wanted, account)
		}
		if err != nil {
			return nil, at.blame(err)
		}
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, nil
}

// Output is one file, or a directory of files, that does not show before Publish.
// Release may be called while a write or Flush is under way, and ends it.
type Output interface {
	Handover
	// Next starts a file of the directory, or with name "" the one file.
	// The file before must have been flushed.
	Next(name string) (io.Writer, error)
	// Adopt moves a file of the same HDFS into the directory, in place of Next.
	// It reports false if the file has to be copied.
	Adopt(name, url string) bool
	// Flush ends the current file, if there is one, and waits until the store has it.
	Flush() error
	// Publish makes the files appear: together, or else the last one last.
	Publish() error
	// Release removes whatever was not published, as far as the store can be reached.
	Release()
}

// OutputMemory bounds the memory of an Output, its connections included.
const OutputMemory = 2 << 20

// Create prepares a file, which replaces any old one, or a directory, which must
// be new or empty. Output for S3 passes through files in space.
func Create(url string, directory bool, space *scratch.Space) (Output, error) {
	s, at, err := reach(url)
	if err != nil {
		return nil, err
	}
	return s.create(at, directory, space)
}

var (
	errIsDirectory = errors.New("it is a directory; name a file, or give --parts")
	errIsFile      = errors.New("--parts needs a directory, and this is a file")
)

func errOccupied(name string) error {
	return fmt.Errorf("the directory is not empty (it holds %q); remove it or name another", name)
}
