// Package streaming is what is particular to Hadoop Streaming: its command line
// and properties, how it finds, splits and reads its input, and its part files.
package streaming

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"mrx/internal/base/hint"
)

// arity is how many words follow an option.
type arity uint8

const (
	none arity = iota
	once
	repeated // one word, each time
	several  // one word or more, each time
)

func options() map[string]arity {
	return map[string]arity{
		"D": repeated, "files": repeated, "archives": repeated, "libjars": repeated, "conf": repeated, "fs": once, "jt": once,
		"input": several, "output": once, "mapper": once, "reducer": once, "combiner": once, "partitioner": once,
		"numReduceTasks": once, "inputformat": once, "outputformat": once, "inputreader": once, "io": once,
		"mapdebug": once, "reducedebug": once,
		"cmdenv": repeated, "file": several, "jobconf": repeated, "cacheFile": repeated, "cacheArchive": repeated,
		"lazyOutput": none, "verbose": none, "background": none, "debug": none, "info": none, "help": none,
	}
}

// ErrHelp is a command line that asks for help.
var ErrHelp = errors.New("help is wanted")

// commandLine has the values of each option that was given.
type commandLine map[string][]string

func (c commandLine) get(name string) string {
	if values := c[name]; len(values) > 0 {
		return values[0]
	}
	return ""
}

func parseCommandLine(args []string) (commandLine, error) {
	known, given := options(), commandLine{}
	for len(args) > 0 {
		word := args[0]
		name, isOption := strings.CutPrefix(word, "-")
		name, args = strings.TrimPrefix(name, "-"), args[1:]
		if strings.HasPrefix(word, "-D") && strings.Contains(word, "=") {
			name, args = "D", slices.Concat([]string{word[2:]}, args)
		}
		takes, isKnown := known[name]
		switch {
		case !isOption:
			return nil, fmt.Errorf("%s belongs to no option; quote a command that has several words", hint.Value(word))
		case !isKnown:
			return nil, fmt.Errorf("mrx streaming has no option %s%s", word, hint.DidYouMean(name, slices.Sorted(maps.Keys(known))))
		case name == "help" || name == "info":
			return nil, ErrHelp
		case takes == none:
			given[name] = []string{"true"}
			continue
		case len(args) == 0 || args[0] == "":
			return nil, fmt.Errorf("-%s needs a value", name)
		case takes == once && given[name] != nil:
			return nil, fmt.Errorf("-%s is given twice", name)
		}
		n := 1
		for takes == several && n < len(args) && !strings.HasPrefix(args[n], "-") {
			n++
		}
		for _, value := range args[:n] {
			given[name] = append(given[name], unquote(value))
		}
		args = args[n:]
	}
	return given, nil
}

// unquote takes off double quotes that stand around a value and nowhere else, as Hadoop does.
func unquote(value string) string {
	if len(value) > 2 && value[0] == '"' && strings.IndexByte(value[1:], '"') == len(value)-2 {
		return value[1 : len(value)-1]
	}
	return value
}

// splitCommand cuts a command into words as Hadoop does: at spaces, and at every
// quote that opens or closes.
func splitCommand(text string) []string {
	var quote rune
	var words []string
	start := 0
	for at, c := range text {
		switch {
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0 || c != ' ':
			continue
		}
		words, start = append(words, text[start:at]), at+1
	}
	return slices.DeleteFunc(append(words, text[start:]), func(word string) bool { return word == "" })
}

// splitLists cuts values at the commas that stand outside braces.
func splitLists(values []string) (items []string) {
	for _, list := range values {
		depth, start := 0, 0
		for at, c := range list {
			switch {
			case c == '{':
				depth++
			case c == '}':
				depth--
			case c == ',' && depth == 0:
				items, start = append(items, list[start:at]), at+1
			}
		}
		items = append(items, list[start:])
	}
	return slices.DeleteFunc(items, func(item string) bool { return item == "" })
}
