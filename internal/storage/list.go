package storage

import (
	"context"
	"fmt"
	"slices"
	"strings"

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

// A Lister finds the files that a command's arguments stand for. The zero Lister is ready for use.
type Lister struct {
	// Output is where the job writes. A file there may be named as an input, but
	// not found in a directory or by a glob.
	Output string
	// Report is told what has been passed over, a line for each reason.
	Report func(string)
	// Account is charged for the names that are held while directories are sorted.
	Account *memory.Account
}

// List is Lister.Each for a few files, whose memory does not matter.
func List(args []string, output string, report func(string)) (files []File, _ error) {
	err := Lister{Output: output, Report: report}.Each(args, func(file File) error {
		files = append(files, file)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return files, nil
}

// Survey is Each without fingerprints: it opens no file.
func (options Lister) Survey(args []string, visit func(File) error) error {
	if len(args) == 0 {
		args = []string{Stdin}
	}
	l, output := lister{visit: visit, account: options.Account}, options.Output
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
	l.hidden.tell(options.Report, hiddenReason)
	l.indexes.tell(options.Report, "an index")
	l.loops.tell(options.Report, "a link to a directory above it")
	l.special.tell(options.Report, specialReason)
	return nil
}

// lister is the state of one Survey.
type lister struct {
	visit        func(File) error
	account      *memory.Account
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
		return l.visit(File{Name: Stdin, Stream: true})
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
	return l.visit(s.file(arg))
}

// addFound adds a file that the user did not name.
func (l *lister) addFound(path string, s *status) error {
	if l.output != "" && s.identity().sameInode(l.outputID) {
		return l.outputFound()
	}
	return l.visit(s.file(path))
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
	names, held, err := l.sortedNames(dir)
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := l.addEntry(prefix+name, name); err != nil {
			return err
		}
	}
	l.account.Release(held)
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
	p.count++
	if p.count <= shown {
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
