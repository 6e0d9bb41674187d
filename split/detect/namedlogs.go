package detect

import (
	"slices"
	"strings"

	"mrx/internal/job"
	"mrx/internal/value/logline"
	"mrx/split/format"
)

// Syslog, CRI and W3C logs are text to a job that does not use their names.

func fixedNames(f job.Format) []string {
	if f == job.CRI {
		return format.CRINames()
	}
	return format.SyslogNames()
}

// countNamed returns how many of the job's names are among names.
func (in *input) countNamed(names []string) (n int) {
	for _, name := range in.needs.Names {
		if _, err := format.FindName(names, name); err == nil {
			n++
		}
	}
	return n
}

func (in *input) firstIs(f job.Format) bool { return in.first != nil && in.first.Format == f }

// envelope returns CRI or Syslog if the lines are of that format, or else "".
func (in *input) envelope() job.Format { return in.fittingFormat(job.CRI, job.Syslog) }

// chosenEnvelope is envelope, unless the job may mean the names of log, which is
// the format of the messages, or those of a table.
func (in *input) chosenEnvelope(log job.Format, mayBeTable bool) job.Format {
	f, named := in.envelope(), len(in.needs.Names)
	switch {
	case f == "" || in.firstIs(job.Syslog) || in.firstIs(job.CRI):
		return f
	case in.firstIs(job.Access) || in.firstIs(job.Logfmt) || in.firstIs(job.JSONL):
		return ""
	case in.needs.Describes && log != job.Access && named == 0:
	case named == 0 || in.countNamed(fixedNames(f)) < named:
		return ""
	case log == job.Access && in.countNamed(format.AccessNames()) == named:
		return ""
	case !slices.ContainsFunc(in.needs.Names, func(name string) bool { return !in.hasKey(name) }):
		return ""
	}
	if mayBeTable {
		if t, _ := in.bestTable(job.TSV); len(t.rows) > 0 {
			if _, hits := t.namedRow(); hits > 0 {
				return ""
			}
		}
	}
	return f
}

// w3cLayout returns the layout of a W3C log, if the input is to be read as one.
func (in *input) w3cLayout(known job.Format, mayBeTable bool) (l job.Layout, found bool, err error) {
	named := len(in.needs.Names) > 0
	if known != job.W3C && (known != "" || !named && !in.needs.Describes) {
		return l, false, nil
	}
	var names []string
	tabbed, start := false, in.start
	for start < len(in.text) {
		line, complete := in.lineAt(start)
		if !complete || line[0] != '#' && strings.TrimSpace(line) != "" {
			break
		}
		if listed := logline.W3CNames(line); listed != nil {
			names, tabbed = listed, strings.Contains(line, "\t")
		}
		start += len(line)
	}
	if _, complete := in.lineAt(start); !complete && names == nil && known == job.W3C && in.worthWaiting() {
		return l, true, ErrShortHead
	}
	switch {
	case known == job.W3C:
	case names == nil || slices.ContainsFunc(names, func(name string) bool { return strings.Contains(name, ",") }):
		return l, false, nil
	case in.firstIs(job.W3C):
	case tabbed && mayBeTable && in.countNamed(names[:1]) == 0:
		return l, false, nil // the line is a table's header too
	case named && in.countNamed(in.allDeclared(names)) == 0 && (in.hasNamedKey() || !hasWebField(names)):
		return l, false, nil
	}
	in.start = start
	l = in.layoutFrom(job.W3C, start)
	l.Declared, l.Names = names, in.allDeclared(names)
	if !in.needs.Sorts {
		l.Titles, l.Preamble = "", 0
	}
	return l, true, nil
}

// allDeclared adds to names those of the head's other #Fields lines.
func (in *input) allDeclared(names []string) []string {
	all := keySet{isKey: map[string]bool{}}
	for _, name := range names {
		all.add(name, true)
	}
	for at := in.start; at < len(in.text); {
		line, complete := in.lineAt(at)
		if !complete {
			break
		}
		at += len(line)
		for _, name := range logline.W3CNames(line) {
			all.add(name, true)
		}
	}
	return all.keys
}

// hasWebField reports whether any of names has a prefix that says who sent the value to whom.
func hasWebField(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		return strings.HasPrefix(name, "cs-") || strings.HasPrefix(name, "sc-") || strings.HasPrefix(name, "c-")
	})
}
