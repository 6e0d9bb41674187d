//go:build !amd64

package format

func parseUsualAccess(_ []accessEntry, lines []string) (unusual uint64) { return allLines(lines) }
