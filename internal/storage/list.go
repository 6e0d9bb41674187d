package storage

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"mrx/internal/base/memory"
	"mrx/internal/storage/remote"
)

const (
	// IndexMarker is the file that makes the directory holding it an index.
	IndexMarker = "mrx-index"

	successMarker = "_SUCCESS"

	hiddenReason  = "name starts with . or _"
	specialReason = "not a regular file"
)

// List returns the files that args stand for, in the order of args and then of
// names: files, directories with all below them, globs, and standard input for
// "-" or no args at all. An argument is a glob only if no file has that name.
// URLs in HDFS and S3 follow the same rules.
//
// The file at output, if there is one, may be named in args but not found in a
// directory or by a glob. What is passed over is told to report, a line for
// each reason.
func List(args []string, output string, report func(string)) (files []File, err error) {
	err = memory.Listing(func() error {
		return Each(args, output, report, func(file File) {
			if memory.Tally(2*memory.Size(unsafe.Sizeof(file)) + memory.OfString(file.Name)) {
				files = memory.Append(files, file)
			}
		})
	})
	if err != nil {
		return nil, err
	}
	return files, nil
}

// Survey is Each without fingerprints: it reads no file. In a memory.Listing that
// has run out of room, the files come in no order, and may have only their names.
func Survey(args []string, output string, report func(string), visit func(File)) error {
	if len(args) == 0 {
		args = []string{Stdin}
	}
	l := lister{visit: visit}
	if old, err := stat(output); output != "-" && err == nil && old.isRegular() {
		l.output, l.outputID = output, old.identity()
	}
	if remote.IsURL(output) && slices.ContainsFunc(args, remote.IsURL) {
		// Any fault here is for the writing of the output to report.
		if old, err := remote.Stat(context.Background(), output); err == nil && !old.Dir {
			l.output, l.remoteOutput = output, old
		}
	}
	for _, arg := range args {
		if err := l.addArgument(arg); err != nil {
			return err
		}
	}
	l.hidden.tell(report, hiddenReason)
	l.indexes.tell(report, "an index")
	l.loops.tell(report, "a link to a directory above it")
	l.special.tell(report, specialReason)
	return nil
}

type lister struct {
	visit        func(File)
	output       string // "" if there is no old output to watch for
	outputID     Identity
	remoteOutput remote.Entry
	argument     string     // the one being expanded
	above        []Identity // the directories being read, outermost first

	hidden, indexes, loops, special passedOver
}

func (l *lister) addArgument(arg string) error {
	arg, err := remote.Respell(arg)
	if err != nil {
		return err
	}
	l.argument = arg
	if arg == Stdin {
		l.visit(File{Name: Stdin, Stream: true})
		return nil
	}
	if remote.IsURL(arg) {
		return l.addURL(context.Background(), arg)
	}
	s, err := stat(arg)
	switch {
	case err != nil && isGlob(arg):
		return l.addGlob(arg)
	case err != nil:
		return err
	case s.isDir():
		return l.addDirectory(arg, s.identity())
	}
	s = s.asOpened(arg)
	l.visit(s.file(arg))
	return nil
}

// addFound adds a file that the user did not name.
func (l *lister) addFound(path string, s *status) error {
	if l.output != "" && s.identity().sameInode(l.outputID) {
		return l.outputFound()
	}
	if memory.Tally(0) {
		l.visit(s.file(path))
	} else {
		l.count(path)
	}
	return nil
}

// count shows the caller a file of a listing that will be refused, to be measured.
func (l *lister) count(path string) {
	const status = 24 // what a list would keep of it
	memory.Tally(status)
	l.visit(File{Name: path})
}

func (l *lister) outputFound() error {
	return fmt.Errorf("-o %s already lies in the input %s, so it may be input or an old result; "+
		"remove it, write elsewhere, or name the input files one by one", l.output, l.argument)
}

// hides reports whether a directory's entry is passed over for its name, and notes it.
func (l *lister) hides(path, name string) bool {
	hidden := strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_")
	if hidden && name != successMarker {
		l.hidden.add(path)
	}
	return hidden
}

func (l *lister) addDirectory(dir string, id Identity) error {
	if slices.ContainsFunc(l.above, id.sameInode) {
		l.loops.add(dir)
		return nil
	}
	prefix := strings.TrimRight(dir, "/") + "/"
	if marker, err := stat(prefix + IndexMarker); err == nil && marker.isRegular() {
		l.indexes.add(dir)
		return nil
	}
	l.above = append(l.above, id)
	names, held, err := l.sortedNames(dir, prefix)
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := l.addEntry(prefix+name, name); err != nil {
			return err
		}
	}
	memory.Tally(-held)
	l.above = l.above[:len(l.above)-1]
	return nil
}

func (l *lister) addEntry(path, name string) error {
	if l.hides(path, name) {
		return nil
	}
	s, err := stat(path)
	switch {
	case err != nil:
		return err
	case s.isDir():
		return l.addDirectory(path, s.identity())
	case s.isRegular():
		return l.addFound(path, &s)
	}
	// Opening a pipe that nobody asked for could wait for ever.
	l.special.add(path)
	return nil
}

// passedOver counts the paths left out for one reason, and keeps the first few.
type passedOver struct {
	examples []string
	count    int
}

func (p *passedOver) add(path string) {
	const shown = 3
	if p.count++; p.count <= shown {
		p.examples = append(p.examples, fmt.Sprintf("%q", path))
	}
}

func (p *passedOver) tell(report func(string), reason string) {
	if p.count == 0 || report == nil {
		return
	}
	list := strings.Join(p.examples, ", ")
	if more := p.count - len(p.examples); more > 0 {
		list += fmt.Sprintf(" and %d more", more)
	}
	report(fmt.Sprintf("skipped %s (%s)", list, reason))
}
