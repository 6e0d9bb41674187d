// Package sorttest draws awkward jobs for sort and asks GNU sort for the answers.
package sorttest

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"

	"mrx/internal/value/gnusort"
)

// Peer is the path of GNU sort.
type Peer string

// Find returns GNU sort 9.1 or later. Without one it skips the test, or fails it
// if MRX_REQUIRE_PEERS is 1.
func Find(t testing.TB) Peer {
	t.Helper()
	for _, name := range []string{"sort", "gsort"} {
		var major, minor int
		version, _ := exec.Command(name, "--version").Output()
		if _, err := fmt.Sscanf(string(version), "sort (GNU coreutils) %d.%d", &major, &minor); err == nil && major*100+minor >= 901 {
			return Peer(name)
		}
	}
	if os.Getenv("MRX_REQUIRE_PEERS") == "1" {
		t.Fatal("GNU sort 9.1 or later is not installed")
	}
	t.Skip("GNU sort 9.1 or later is not installed")
	return ""
}

// Run runs the peer under LC_ALL=C.
func (p Peer) Run(t testing.TB, input string, args ...string) (stdout, stderr string, status int) {
	t.Helper()
	var out, messages bytes.Buffer
	cmd := exec.Command(string(p), args...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = []string{"LC_ALL=C"}, strings.NewReader(input), &out, &messages
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return out.String(), messages.String(), cmd.ProcessState.ExitCode()
}

// Args spells options as a command line.
func Args(o gnusort.Options) (args []string) {
	add := func(given bool, words ...string) {
		if given {
			args = append(args, words...)
		}
	}
	add(o.Flags != "", "-"+o.Flags)
	add(o.Tab != "", "-t", o.Tab)
	add(o.Stable, "-s")
	add(o.Unique, "-u")
	add(o.ZeroEnded, "-z")
	for _, key := range o.Keys {
		args = append(args, "-k", key)
	}
	return args
}

// LineEnd is what ends a line under the options.
func LineEnd(o gnusort.Options) string {
	if o.ZeroEnded {
		return "\x00"
	}
	return "\n"
}

// Join gives each line its end.
func Join(o gnusort.Options, lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, LineEnd(o)) + LineEnd(o)
}

func oneOf(r *rand.Rand, choices ...string) string { return choices[r.IntN(len(choices))] }

// Options draws flags, of which a few combinations are incompatible.
func Options(r *rand.Rand) gnusort.Options {
	letters := func() string {
		return oneOf(r, "", "", "", "n", "g", "h", "M", "V", "d", "i") +
			oneOf(r, "", "", "", "", "", "", "b", "b", "f", "f", "r", "r", "fr", "i", "V")
	}
	position := func(chars ...string) string {
		return oneOf(r, "1", "1", "2", "2", "3", "5") + oneOf(r, "", "", "", oneOf(r, chars...))
	}
	o := gnusort.Options{
		Flags: letters(), Tab: oneOf(r, "", "", "", "", " ", ":", "\t", ".", `\0`),
		Stable: r.IntN(3) == 0, Unique: r.IntN(4) == 0, ZeroEnded: r.IntN(5) == 0,
	}
	for range r.IntN(4) {
		key := position(".1", ".2", ".4", ".30") + oneOf(r, "", letters())
		if r.IntN(3) > 0 {
			key += "," + position(".0", ".1", ".3", ".30") + oneOf(r, "", "", "", "b", "r")
		}
		o.Keys = append(o.Keys, key)
	}
	return o
}

// themeLetters are the flags that the first themes are meant for.
const themeLetters = "nhgMV"

// The pieces of a field, by theme. They leave out what differs between releases
// and builds of GNU sort: NaNs, the units R and Q, the byte 0x80 in a number, and
// the width of a long double.
var themes = [][]string{
	{"0", "00", "1", "2", "9", "10", "007", "-", "-", "+", ".", ".", ",", "50", " "},
	{"0", "1", "2", "1024", "-", ".", "5", "K", "k", "M", "m", "G", "T", "P", "E", "Z", "Y", "y"},
	{"0", "1", "25", "-", "+", ".", "e", "E1", "e-2", "0x", "0X", "f", "A", "p", "p-1", "inf", "INFINITY", "\v", "\r"},
	{"jan", "JAN", "Feb", "february", "ma", "MAR", "may", "dEc", "ANF", " ", "1"},
	{".", ".", "~", "a", "b", "Z", "0", "00", "1", "10", "-", "_", ".tar", ".gz", "rc", "123456789"},
	{"a", "A", "b", "B", "z", "_", "[", "{", "@", "-", "1", " ", "\t", "\n", "\r", "\x00", "\x01", "\x02", "\x7f", "é", "\xff"},
}

// Lines draws n lines, without their ends, that are apt to tie under the options.
func Lines(r *rand.Rand, o gnusort.Options, n int) []string {
	tab := strings.Replace(o.Tab, `\0`, "\x00", 1)
	favourite := themes[r.IntN(len(themes))]
	letters := strings.Join(o.Keys, "") + o.Flags
	if i := strings.IndexAny(letters, themeLetters); i >= 0 {
		favourite = themes[strings.IndexByte(themeLetters, letters[i])]
	}
	lines := make([]string, n)
	for i := range lines {
		var line strings.Builder
		for range 1 + r.IntN(6) {
			theme := favourite
			if r.IntN(5) == 0 {
				theme = themes[r.IntN(len(themes))]
			}
			for range r.IntN(5) {
				line.WriteString(oneOf(r, theme...))
			}
			line.WriteString(oneOf(r, tab, tab, tab, tab+tab, tab+" ", " ", "\t", "  "))
		}
		text := strings.TrimSuffix(line.String(), oneOf(r, tab, " "))
		lines[i] = strings.ReplaceAll(text, LineEnd(o), "")
	}
	return lines
}
