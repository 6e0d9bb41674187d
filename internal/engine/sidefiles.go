package engine

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"mrx/internal/logindex"
	"mrx/internal/output/publish"
	"mrx/internal/storage"
	"mrx/internal/storage/remote"
	"mrx/split"
)

// written is a file or directory that a job writes.
type written struct {
	flag, name string
	place      string // the same for all its names
}

// writes lists the outputs of a job. The name is empty for one that was not asked for.
func (e *Engine) writes() []written {
	return []written{
		{flag: "-o", name: cmp.Or(e.Output, "-")}, {flag: "--rejects", name: e.Rejects},
		{flag: "--stats", name: e.Watch.Stats}, {flag: "--report", name: e.Watch.Report},
	}
}

// checkSideFiles refuses a report that would take the place of data or of
// another report, or would stand in the way of the result.
func (e *Engine) checkSideFiles(inputs ...split.List) error {
	var earlier []written
	for _, w := range e.writes() {
		file := w.name
		if file == "-" {
			file = "/dev/stdout"
		}
		info, err := os.Stat(file)
		if file == "" || err == nil && !info.Mode().IsRegular() && !info.IsDir() {
			continue
		}
		if err == nil && w.flag != "-o" && w.name != "-" && isInput(info, inputs) {
			return fmt.Errorf("%s would replace %s, which is an input", w.flag, w.name)
		}
		if remote.IsURL(file) {
			w.place = path.Clean(file)
		} else {
			w.place = storage.Resolve(file)
		}
		for _, other := range earlier {
			if err := e.checkApart(other, w); err != nil {
				return err
			}
		}
		earlier = append(earlier, w)
	}
	return nil
}

func (e *Engine) checkApart(first, side written) error {
	names := []string{first.name, side.name}
	inside, isInside := strings.CutPrefix(side.place, first.place+"/")
	switch {
	case first.flag == "-o" && isInside && e.resultClaims(inside):
		return fmt.Errorf("%s %s lies in -o %s, which the result needs for itself; name a file outside it", side.flag, side.name, first.name)
	case first.place != side.place:
		return nil
	case !slices.Contains(names, "-"):
		return fmt.Errorf("%s and %s name the same file, %s; give each its own", first.flag, side.flag, side.name)
	}
	for _, w := range []written{first, side} {
		if !publish.IsInherited(w.name) {
			return fmt.Errorf("%s would replace %s, to which standard output goes; name another file", w.flag, w.name)
		}
	}
	return nil
}

// resultClaims reports whether a file of this name inside -o would harm the result.
func (e *Engine) resultClaims(name string) bool {
	switch {
	case e.Job.Index != nil:
		return logindex.Owns(name)
	case remote.IsURL(e.Output) && strings.HasPrefix(e.Output, "s3"):
		// S3 has no directory to put in place, only the parts.
		return strings.HasPrefix(name, "part-") || name == "_SUCCESS"
	}
	return e.Job.Writing.Directory() || e.Job.Streaming != nil
}

func isInput(info os.FileInfo, inputs []split.List) bool {
	for _, files := range inputs {
		for _, file := range files.All() {
			if file.Peer == 0 && file.Is(info) {
				return true
			}
		}
	}
	return false
}
