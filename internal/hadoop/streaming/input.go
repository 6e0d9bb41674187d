package streaming

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"mrx/internal/base/memory"
	"mrx/internal/storage"
	"mrx/internal/storage/hadoopsite"
	"mrx/internal/storage/remote"
	"mrx/split/hadooptext"
)

// The block sizes of Hadoop's local file system, which S3 shares, and of HDFS.
const (
	localBlock = 32 << 20
	hdfsBlock  = 128 << 20
)

// respell turns one of Hadoop's names into a path or a URL of mrx. As in Hadoop,
// a URL that has no host takes that of the default file system, if it has that scheme.
func (p *parser) respell(name string) string {
	scheme, host := p.defaultFS()
	if rest, same := strings.CutPrefix(name, scheme+":/"); same && host != "" && (!strings.HasPrefix(rest, "/") || strings.HasPrefix(rest, "//")) {
		name = scheme + "://" + host + "/" + strings.TrimLeft(rest, "/")
	}
	plain, err := remote.Respell(name)
	p.fail(err)
	return strings.TrimPrefix(plain, "file:") // before a relative path
}

func (p *parser) defaultFS() (scheme, host string) { return hadoopsite.Conf(p.values).DefaultFS() }

// locate returns the URL or absolute path that a name stands for.
func (p *parser) locate(name string) string {
	plain := p.respell(name)
	if system := p.values["fs.defaultFS"]; plain == name && !remote.IsURL(name) && strings.Contains(system, ":/") && !strings.HasPrefix(system, "file:") {
		if !path.IsAbs(name) {
			name = path.Join("/user", cmp.Or(os.Getenv("HADOOP_USER_NAME"), os.Getenv("USER")), name)
		}
		plain = p.respell(strings.TrimSuffix(system, "/") + name)
	}
	if remote.IsURL(plain) {
		return plain
	}
	absolute, err := storage.Abs(plain)
	p.fail(err)
	return absolute
}

// Input is where a job reads, and how that is divided among its map tasks.
type Input struct {
	Paths []string
	// A directory inside an input directory is an error, unless one of these is set.
	Recursive, SkipNested bool
	// Maps is the number of tasks that is wished for, and LeastSplit their least size.
	Maps, LeastSplit int64
	// Block is the usual size of a split outside HDFS.
	Block int64
}

func hidden(name string) bool { return strings.IndexAny(path.Base(name), "._") == 0 }

// Each finds the files that Hadoop would read, as storage.Lister does.
func (in Input) Each(account *memory.Account, visit func(storage.File) error) error {
	for _, pattern := range in.Paths {
		pattern = strings.TrimRight(pattern, "/")
		if hidden(pattern) {
			return fmt.Errorf("%s: Hadoop reads no input whose name starts with . or _", pattern)
		}
		var found, visible bool
		var nested string
		err := storage.Lister{Account: account}.Each([]string{cmp.Or(pattern, "/")}, func(file storage.File) error {
			match, depth := matchOf(pattern, file.Name)
			found, visible = true, visible || !hidden(match)
			switch {
			case hidden(match):
			case depth <= 1 || in.Recursive:
				return visit(file)
			case !in.SkipNested && nested == "":
				nested = path.Dir(file.Name)
			}
			return nil
		})
		switch {
		case errors.As(err, new(*memory.ListingError)):
			return err
		case err != nil:
			return fmt.Errorf("the input does not exist or cannot be read: %w", err)
		case nested != "":
			return fmt.Errorf("%s is a directory, not a file; -D mapreduce.input.fileinputformat.input.dir.recursive=true reads it", nested)
		case found && !visible:
			return fmt.Errorf("%s: no file matches but those whose names start with . or _", pattern)
		}
	}
	return nil
}

// matchOf returns the front of a file's name that pattern stands for, and how far below that the file lies.
func matchOf(pattern, name string) (match string, depth int) {
	for match = name; strings.Contains(match, "/"); depth++ {
		if match == pattern || doublestar.MatchUnvalidated(pattern, match) {
			return match, depth
		}
		match = match[:strings.LastIndexByte(match, '/')]
	}
	return name, 0
}

// Split is the input of one map task: the lines that start after Start and not
// after End, and the first line of all if Start is 0.
type Split struct {
	File       int
	Start, End int64
}

// Splits divides files as Hadoop does, and numbers the tasks as it does, the
// largest first. A size above 0 takes the place of Hadoop's.
func (in Input) Splits(files iter.Seq[storage.File], size int64) (splits []Split) {
	var total int64
	for file := range files {
		total += file.Size
	}
	i := 0
	for file := range files {
		block := in.Block
		if strings.HasPrefix(file.Name, "hdfs:") {
			block = hdfsBlock
		}
		step := cmp.Or(size, max(in.LeastSplit, min(total/max(in.Maps, 1), block)))
		step = max(step, total/(MostParts/2)+1)
		var start int64
		for ; !hadooptext.Compressed(file.Name) && float64(file.Size-start)/float64(step) > 1.1; start += step {
			splits = append(splits, Split{i, start, start + step})
		}
		splits = append(splits, Split{i, start, file.Size})
		i++
	}
	slices.SortStableFunc(splits, func(a, b Split) int { return cmp.Compare(b.End-b.Start, a.End-a.Start) })
	return splits
}
