package sort

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"mrx/internal/testkit/drawn"
	"mrx/internal/testkit/mrxtest"
	"mrx/internal/value/gnusort"
	"mrx/internal/value/gnusort/sorttest"
)

var longSortFlags = map[rune]string{
	'b': "ignore-leading-blanks", 'd': "dictionary-order", 'f': "ignore-case", 'g': "general-numeric-sort",
	'h': "human-numeric-sort", 'i': "ignore-nonprinting", 'M': "month-sort", 'n': "numeric-sort", 'r': "reverse", 'V': "version-sort",
	's': "stable", 'u': "unique", 'z': "zero-terminated", 'm': "merge", 'c': "check", 'C': "check=quiet",
	'k': "key", 't': "field-separator", 'o': "output", 'S': "buffer-size", 'T': "temporary-directory",
}

// sortLine spells flags in the many ways that people do: -rnk2, -k 2, --key=2 and so on.
type sortLine struct {
	*rand.Rand
	args []string
	open bool // the last word is short flags, which more may join
}

func (l *sortLine) add(letter rune, value ...string) {
	switch long := "--" + longSortFlags[letter]; {
	case l.IntN(4) == 0:
		l.args, l.open = append(l.args, drawn.Pick(l.Rand, []string{strings.Join(append([]string{long}, value...), "=")}, append([]string{long}, value...))...), false
		return
	case l.open && l.IntN(3) > 0:
		l.args[len(l.args)-1] += string(letter)
	default:
		l.args = append(l.args, "-"+string(letter))
	}
	if l.open = value == nil; !l.open && l.IntN(2) == 0 {
		l.args[len(l.args)-1] += value[0]
	} else {
		l.args = append(l.args, value...)
	}
}

func spellSort(r *rand.Rand, o gnusort.Options, more string) *sortLine {
	l := &sortLine{Rand: r}
	for i, given := range []bool{o.Stable, o.Unique, o.ZeroEnded} {
		if given {
			more += "suz"[i : i+1]
		}
	}
	for _, letter := range o.Flags + more {
		l.add(letter)
	}
	if o.Tab != "" {
		l.add('t', o.Tab)
	}
	for _, key := range o.Keys {
		l.add('k', key)
	}
	return l
}

// TestSortAgainstGNU gives mrx sort and GNU sort the same command lines.
func TestSortAgainstGNU(t *testing.T) {
	peer := sorttest.Find(t)
	drawn.EachSeed(t, func(t *testing.T, seed uint64) {
		r, dir := rand.New(rand.NewPCG(seed, 1)), t.TempDir()
		options, mode, lines, copies := sorttest.Options(r), drawn.Pick(r, "", "", "", "", "m", "c", "C"), r.IntN(1<<r.IntN(10)), 1
		if r.IntN(6) == 0 {
			options = gnusort.Options{Unique: options.Unique}
		}
		if seed%60 == 0 {
			mode, lines, copies = "", 20_000, 12 // which spills
		}
		stdin, files, size := "", []string{}, 0
		for i := range map[string]int{"": 1 + r.IntN(3), "m": 1 + r.IntN(5), "c": 1, "C": 1}[mode] {
			text := strings.Repeat(sorttest.Join(options, sorttest.Lines(r, options, lines/(i+1))), copies)
			if mode != "" && r.IntN(4) > 0 {
				text, _, _ = peer.Run(t, text, sorttest.Args(options)...)
			}
			text = strings.TrimSuffix(text, drawn.Pick(r, "", "", sorttest.LineEnd(options)))
			if size += len(text); i == 0 && r.IntN(3) == 0 {
				stdin, files = text, append(files, "-")
				continue
			}
			files = append(files, fmt.Sprint("in", i))
			for _, tool := range []string{"gnu", "mrx"} {
				mrxtest.WriteFile(t, filepath.Join(dir, tool, files[i]), []byte(text))
			}
		}

		line, output := spellSort(r, options, mode), ""
		if mode != "c" && mode != "C" && r.IntN(3) == 0 {
			if output = drawn.Pick(r, "out", files[len(files)-1]); output == "-" {
				output = "out"
			}
			line.add('o', output)
		}
		var own []string
		if r.IntN(3) == 0 {
			line.add('S', drawn.Pick(r, "1M", "40000", "1G", "5%"))
			line.add('T', ".")
			line.args = append(line.args, "--parallel=2")
		} else if mode == "" {
			own = drawn.Resources(r, size, copies > 1)
		}
		if slices.Equal(files, []string{"-"}) && r.IntN(2) == 0 {
			files = nil
		}
		args := drawn.Pick(r, slices.Concat(line.args, files), slices.Concat(files, line.args), slices.Concat(line.args, []string{"--"}, files))

		gnu := exec.Command(string(peer), args...)
		gnu.Dir, gnu.Env = filepath.Join(dir, "gnu"), []string{"LC_ALL=C"}
		want := runSort(t, gnu, stdin, output)
		got := runSort(t, mrxtest.Command(t, filepath.Join(dir, "mrx"), slices.Concat([]string{"sort"}, own, args)...), stdin, output)
		defer func() {
			if t.Failed() {
				t.Logf("again: go test ./internal/e2e/sort -run TestSortAgainstGNU -seed %d -draws 1\nmrx sort %s", seed, shellquote.Join(slices.Concat(own, args)...))
			}
		}()
		if got.Status != want.Status || disorderAt(got.Stderr) != disorderAt(want.Stderr) {
			t.Fatalf("status %d, %q; want %d, %q", got.Status, got.Stderr, want.Status, want.Stderr)
		}
		mrxtest.SameText(t, "output", got.Stdout, want.Stdout)
	})
}

// runSort gives the output file, if there is one, as more standard output.
func runSort(t *testing.T, command *exec.Cmd, stdin, output string) mrxtest.Outcome {
	mrxtest.WriteFile(t, filepath.Join(command.Dir, "out"), []byte("an old result\n"))
	command.Stdin = strings.NewReader(stdin)
	result := mrxtest.RunToEnd(t, command)
	if output != "" && result.Status == 0 {
		written, err := os.ReadFile(filepath.Join(command.Dir, output))
		if err != nil {
			t.Fatal(err)
		}
		result.Stdout += "\nand in the file:\n" + string(written)
	}
	return result
}

// disorderAt is the FILE:LINE in a message of -c.
func disorderAt(message string) string {
	before, _, found := strings.Cut(message, ": disorder: ")
	if !found {
		return ""
	}
	return before[strings.LastIndexByte(before, ' ')+1:]
}
