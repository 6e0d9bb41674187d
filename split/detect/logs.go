package detect

import (
	"slices"
	"strings"

	"mrx/internal/base/memory"
	"mrx/internal/base/word"
	"mrx/internal/job"
	"mrx/internal/value/jsonscan"
	"mrx/split/format"
)

// fewLines is enough to tell one kind of log from another.
const fewLines = 10

// logFormat returns JSONL, Access or Logfmt if the first line or most of the
// first few are of that format, or else "".
func (in *input) logFormat() job.Format { return in.fittingFormat(job.JSONL, job.Access, job.Logfmt) }

func (in *input) fittingFormat(formats ...job.Format) job.Format {
	lines := slices.Collect(in.lines(fewLines))
	for _, f := range formats {
		fitting := 0
		for i, line := range lines {
			if !in.fits(f, line) {
				continue
			}
			if fitting++; i == 0 || 2*fitting > len(lines) {
				return f
			}
		}
	}
	return ""
}

func (in *input) fits(f job.Format, line string) bool {
	switch f {
	case job.JSONL:
		return startsJSON(line)
	case job.Access:
		return format.LooksLikeAccess(word.Bytes(line))
	case job.Syslog:
		return format.LooksLikeSyslog(line)
	case job.CRI:
		return format.LooksLikeCRI(line)
	}
	return format.IsLogfmt(line)
}

// startsJSON reports whether s starts as only JSON does. The rest may be
// broken: that makes a bad record, not another format.
func startsJSON(s string) bool {
	s = strings.TrimSpace(s)
	if s == "" || s[0] != '{' && s[0] != '[' {
		return false
	}
	rest := strings.TrimSpace(s[1:])
	if s[0] == '[' {
		// Log lines start with brackets too.
		return rest == "" || rest[0] == '{' || jsonscan.Valid(s)
	}
	return rest == "" || rest[0] == '"' || rest[0] == '}'
}

// hasNamedKey reports whether one of the first lines has a key=value that the job names.
func (in *input) hasNamedKey() bool { return slices.ContainsFunc(in.needs.Names, in.hasKey) }

func (in *input) hasKey(name string) bool {
	for line := range in.lines(sampleRows) {
		if !strings.Contains(line, name+"=") {
			continue
		}
		for key := range format.LogfmtKeys(line) {
			if key == name {
				return true
			}
		}
	}
	return false
}

// findKeys returns the keys of the first JSON or logfmt records, and for JSON
// their paths too.
func (in *input) findKeys(f job.Format) (names, paths []string, err error) {
	if in.first != nil && in.first.Format == f && len(in.first.Names) > 0 {
		return in.first.Names, in.first.Paths, nil // which the job was planned for
	}
	if in.reading.EveryLine && len(in.needs.Optional) == 0 {
		return nil, nil, nil // an index only looks keys up
	}
	found := keySet{isKey: map[string]bool{}, withPaths: f != job.Logfmt}
	// Each key is followed by a colon or an equals sign, unless it is a flag of logfmt.
	most := strings.Count(in.text, ":") + strings.Count(in.text, "=")
	seen := false
	for line := range in.lines(len(in.text)) {
		seen = true
		if f == job.Logfmt {
			for key := range format.LogfmtKeys(line) {
				found.add(key, true)
				if !in.holds(len(found.keys), max(most, len(found.keys)), keyMemory) {
					return nil, nil, in.refusal
				}
			}
			continue
		}
		for path, isKey := range jsonscan.Paths(line) {
			found.add(path, isKey)
			if !in.holds(len(found.keys), most, jsonKeyMemory) {
				return nil, nil, in.refusal
			}
		}
	}
	if !seen && !in.whole {
		return nil, nil, ErrShortHead
	}
	return found.keys, found.paths, nil
}

// keySet keeps copies of the records' keys, and of all their paths, each once and in
// order of appearance. The two share a map and their text, since there may be very many.
type keySet struct {
	keys, paths []string
	isKey       map[string]bool
	withPaths   bool
}

func (s *keySet) add(path string, isKey bool) {
	wasKey, known := s.isKey[path]
	if known && (wasKey || !isKey) {
		return
	}
	path = strings.Clone(path)
	s.isKey[path] = isKey
	if isKey {
		s.keys = memory.Append(s.keys, path)
	}
	if s.withPaths && !known {
		s.paths = memory.Append(s.paths, path)
	}
}
