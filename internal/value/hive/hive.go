// Package hive reads and spells the folders name=value, in which Hive, Spark and
// DuckDB keep the rows that have one value in a column.
package hive

import (
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// Missing stands in a folder's name for an empty value.
	Missing = "__HIVE_DEFAULT_PARTITION__"
	// LongestName is the most bytes in a folder's name, on the usual disks and in HDFS.
	LongestName = 255
	// FileStem is the name of the one file that mrx writes in a folder, less its extension.
	FileStem = "part-00000"
)

// Column is what one folder says of the files below it.
type Column struct{ Name, Value string }

// Columns returns what the folders on a file's path say, the innermost first.
func Columns(file string) (columns []Column) {
	if !strings.Contains(file, "=") {
		return nil
	}
	for _, folder := range slices.Backward(strings.Split(path.Dir(file), "/")) {
		name, value, found := strings.Cut(folder, "=")
		if value == Missing {
			value = ""
		}
		if found && name != "" {
			columns = append(columns, Column{unescape(name), unescape(value)})
		}
	}
	return columns
}

// Find returns the first of the columns that has a name, in any letter case.
func Find(columns []Column, name string) (Column, bool) {
	at := slices.IndexFunc(columns, func(c Column) bool { return SameName(c.Name, name) })
	if at < 0 {
		return Column{}, false
	}
	return columns[at], true
}

// SameName reports whether two names are those of one column.
func SameName(a, b string) bool { return strings.EqualFold(strings.TrimSpace(a), strings.TrimSpace(b)) }

// unescape takes a name that is not well encoded, such as 5%, for one that a person made.
func unescape(s string) string {
	if text, err := url.PathUnescape(s); err == nil {
		return text
	}
	return s
}

// unreserved marks the ASCII that stands for itself in a URL, and so in a folder's name.
var unreserved = func() (set [256]bool) {
	for _, b := range []byte("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~") {
		set[b] = true
	}
	return set
}()

// IsPlain reports whether a value is sure to be its own spelling.
func IsPlain(value string) bool {
	for i := range len(value) {
		if !unreserved[value[i]] {
			return false
		}
	}
	return value != "" && value != Missing
}

// AppendValue appends a value as it stands behind the = of a folder.
func AppendValue(dst []byte, value string) []byte {
	switch value {
	case "":
		return append(dst, Missing...)
	case Missing:
		return appendEscaped(appendPercents(dst, value[:1]), value[1:])
	}
	return appendEscaped(dst, value)
}

// Prefix returns what the folders of a column start with, up to the =.
func Prefix(name string) string {
	// Readers pass over a folder that starts with . or _.
	hiding := 0
	if strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") {
		hiding = 1
	}
	return string(appendEscaped(appendPercents(nil, name[:hiding]), name[hiding:])) + "="
}

// Respell returns another name for a folder, which reads the same and is unlike that of
// any other value even to a disk that ignores letter case or the composition of accents.
func Respell(folder string) string {
	name, value, _ := strings.Cut(folder, "=")
	if value == Missing {
		return name + "="
	}
	return string(appendPercents([]byte(name+"="), unescape(value)))
}

// appendEscaped leaves the letters of other scripts as they are, as Hive and Spark
// do: those would decode each byte of an escaped letter as a letter of Latin-1.
func appendEscaped(dst []byte, s string) []byte {
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		if unreserved[s[0]] || size > 1 && unicode.IsGraphic(r) {
			dst = append(dst, s[:size]...)
		} else {
			dst = appendPercents(dst, s[:size])
		}
		s = s[size:]
	}
	return dst
}

func appendPercents(dst []byte, s string) []byte {
	const digits = "0123456789ABCDEF"
	for i := range len(s) {
		dst = append(dst, '%', digits[s[i]>>4], digits[s[i]&15])
	}
	return dst
}

// Lists reports whether one of the names is that of the column.
func Lists(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return SameName(other, name) })
}
