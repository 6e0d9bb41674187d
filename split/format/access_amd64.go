package format

// parseUsualAccess does what accessEntry.parse does, for the leading lines that have
// an IPv4 address, no user, an HTTP request and no escapes. It returns how many those
// are. It may read past a line, but never into another page.
//
//go:noescape
func parseUsualAccess(entries []accessEntry, lines []string) int
