package logindex

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"mrx/internal/base/hint"
)

// Globs choose logs by the names that their files had when the lines were indexed. No globs choose all.
//
// A glob may match any run of a name's parts, so a directory chooses all below it. It may also leave out
// a suffix of rotation, since whether a line was indexed before its log's rotation or after is chance.
type Globs []string

// CheckGlob refuses what cannot be one of Globs.
func CheckGlob(glob string) error {
	if glob == "" || !doublestar.ValidatePattern(glob) {
		return fmt.Errorf("%s is not a name or a glob such as access.log or 'nginx/*.log'", hint.Value(glob))
	}
	return nil
}

func globChooses(glob, name string) bool {
	const suffixes = "{,[-._][0-9]*,.gz,.zst,.zstd,.bz2,.xz,.lz4}"
	glob = path.Clean(glob)
	if !path.IsAbs(glob) {
		glob = "**/" + glob
	}
	name = path.Clean(name)
	return doublestar.MatchUnvalidated(glob+suffixes, name) || doublestar.MatchUnvalidated(glob+"/**", name)
}

// nameFilter applies Globs to names that mostly repeat. The zero nameFilter chooses all.
type nameFilter struct {
	globs Globs
	known map[string]bool
}

func (f *nameFilter) chooses(name string) bool {
	const mostKnown = 256
	if len(f.globs) == 0 {
		return true
	}
	chosen, ok := f.known[name]
	if !ok {
		if f.known == nil || len(f.known) == mostKnown {
			f.known = map[string]bool{}
		}
		chosen = slices.ContainsFunc(f.globs, func(glob string) bool { return globChooses(glob, name) })
		f.known[strings.Clone(name)] = chosen
	}
	return chosen
}

// GlobCheck finds a glob that chooses no log in any of some indexes, and so is a mistake.
type GlobCheck struct {
	unmet Globs
	names []string // a few that there are
}

// Check returns a GlobCheck that has seen no index.
func (g Globs) Check() *GlobCheck { return &GlobCheck{unmet: slices.Clone(g)} }

// Add looks through the names in an index, until each glob has chosen one.
func (c *GlobCheck) Add(ctx context.Context, ix *Index) error {
	if len(c.unmet) == 0 {
		return nil
	}
	// Blocks of the same logs nearly always have the same names, so one of them is tried first.
	for _, everyBlock := range []bool{false, true} {
		var reader blockReader
		var last blockEntry
		err := ix.eachCandidate(&request{}, func(b blockRef) error {
			if len(c.unmet) == 0 {
				return errEnough
			}
			if !everyBlock && b.entry.firstLog == last.firstLog && b.entry.lastLog == last.lastLog {
				return nil
			}
			last = b.entry
			reader.turnTo(b.segment, b.entry)
			defer reader.release()
			if err := reader.readLabels(); err != nil {
				return err
			}
			for _, run := range reader.labels {
				c.see(run.name)
			}
			return context.Cause(ctx)
		})
		if err != nil && !errors.Is(err, errEnough) {
			return ix.explain(err)
		}
	}
	return nil
}

func (c *GlobCheck) see(name string) {
	const examples = 3
	c.unmet = slices.DeleteFunc(c.unmet, func(glob string) bool { return globChooses(glob, name) })
	if len(c.names) < examples && !slices.Contains(c.names, name) {
		c.names = append(c.names, strings.Clone(name))
	}
}

// Err is nil if each glob has chosen a log, or there is no log to choose.
func (c *GlobCheck) Err() error {
	if len(c.unmet) == 0 || len(c.names) == 0 {
		return nil
	}
	return fmt.Errorf("--log %s matches no log in the index, which has names such as %s", hint.Value(c.unmet[0]), strings.Join(c.names, ", "))
}
