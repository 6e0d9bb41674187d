package format

import "mrx/internal/base/processor"

// parseUsualAccess does what accessEntry.parse does, for those of 1 to 64 lines that have an
// IPv4 address, no user, an HTTP request and no escapes. It returns a bit for each of the others.
// It may read past a line, but never into another page.
//
// Each value starts where the one before ends, so a line is one long wait. In four
// passes the waits are short enough for the processor to overlap those of several lines.
func parseUsualAccess(entries []accessEntry, lines []string) (unusual uint64) {
	if !processor.HasVectors {
		return allLines(lines)
	}
	unusual = parseAccessRequests(entries, lines, 0)
	unusual = parseAccessCounts(entries, lines, unusual)
	unusual = parseAccessReferers(entries, lines, unusual)
	return parseAccessAgents(entries, lines, unusual)
}

//go:noescape
func parseAccessRequests(entries []accessEntry, lines []string, before uint64) (unusual uint64)

//go:noescape
func parseAccessCounts(entries []accessEntry, lines []string, before uint64) (unusual uint64)

//go:noescape
func parseAccessReferers(entries []accessEntry, lines []string, before uint64) (unusual uint64)

//go:noescape
func parseAccessAgents(entries []accessEntry, lines []string, before uint64) (unusual uint64)
