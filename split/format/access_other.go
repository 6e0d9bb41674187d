//go:build !amd64

package format

func parseUsualAccess([]accessEntry, []string) int { return 0 }
