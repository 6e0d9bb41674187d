package detect

import (
	"path"
	"strings"

	"mrx/internal/job"
)

// FormatOfName returns the format that a file's name gives, in any letter case
// and before any rotation or compression suffix, or "" if it gives none.
func FormatOfName(name string) job.Format {
	switch extension(name) {
	case ".csv":
		return job.CSV
	case ".tsv":
		return job.TSV
	case ".jsonl", ".ndjson":
		return job.JSONL
	}
	return ""
}

func isLogName(name string) bool { return extension(name) == ".log" }

// extension returns ".csv" for a.CSV, a.csv.1.gz and a.csv-2024-03-01T10.
func extension(name string) string {
	name = strings.ToLower(path.Base(name))
	for {
		ext := path.Ext(name)
		if ext == "" {
			return ""
		}
		name = strings.TrimSuffix(name, ext)
		if i := strings.IndexAny(ext, "-_"); i > 0 && isRotation(ext[i+1:]) {
			ext = ext[:i]
		}
		switch ext {
		case ".gz", ".zst", ".zstd", ".bz2", ".xz", ".lz4":
		default:
			if !isRotation(ext[1:]) {
				return ext
			}
		}
	}
}

// isRotation reports whether s is a number, a date or a time.
func isRotation(s string) bool {
	return s != "" && '0' <= s[0] && s[0] <= '9' && strings.Trim(s, "0123456789-_:tz") == ""
}
