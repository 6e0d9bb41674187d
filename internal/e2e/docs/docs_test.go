package docs

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"mrx/internal/lang/agg"
	"mrx/internal/lang/expr"
	"mrx/internal/testkit/mrxtest"
)

// A docExample is one command of a fenced block, and the lines below it.
type docExample struct {
	line            int
	command, output string
}

// eachPage runs check on the examples of README.md and docs/*.md that stand in
// blocks of the given language, and whose commands start with prompt.
func eachPage(t *testing.T, language, prompt string, check func(t *testing.T, page string, examples []docExample)) {
	for _, pattern := range []string{"README.md", "docs/*.md"} {
		pages, _ := filepath.Glob(mrxtest.Source(pattern))
		if len(pages) == 0 {
			t.Fatalf("no page is %s", pattern)
		}
		for _, page := range pages {
			t.Run(filepath.Base(page), func(t *testing.T) {
				t.Parallel()
				check(t, page, docExamples(t, page, language, prompt))
			})
		}
	}
}

// docExamples joins to its command each line that follows a backslash.
func docExamples(t *testing.T, page, language, prompt string) (examples []docExample) {
	var inside, continued bool
	var blockStart int
	for i, line := range strings.SplitAfter(mrxtest.ReadFile(t, page), "\n") {
		command, prompted := strings.CutPrefix(line, prompt)
		switch fence, isFence := strings.CutPrefix(strings.TrimSpace(line), "```"); {
		case isFence:
			inside, blockStart = fence == language, len(examples)
		case !inside:
		case continued:
			examples[len(examples)-1].command += line
		case prompted:
			examples = append(examples, docExample{line: i + 1, command: command})
		case len(examples) == blockStart:
			t.Fatalf("%s:%d: a %s block must start with %q", page, i+1, language, prompt)
		default:
			examples[len(examples)-1].output += line
		}
		continued = inside && (continued || prompted) && strings.HasSuffix(line, "\\\n")
	}
	return examples
}

// TestDocsConsole runs each "$ command" of a page's console blocks with sh, in
// order, in one copy of testdata/samples. The lines below a command are all that
// it prints, on standard output and error; its exit status is not checked.
func TestDocsConsole(t *testing.T) {
	eachPage(t, "console", "$ ", func(t *testing.T, page string, examples []docExample) {
		dir := t.TempDir()
		if err := os.CopyFS(dir, os.DirFS(mrxtest.Source("testdata/samples"))); err != nil {
			t.Fatal(err)
		}
		for _, e := range examples {
			sh := exec.CommandContext(t.Context(), "sh", "-c", "exec 2>&1\n"+e.command)
			sh.Dir, sh.Env = dir, append(os.Environ(), "LC_ALL=C")
			if got := mrxtest.RunToEnd(t, sh).Stdout; got != e.output {
				t.Errorf("%s:%d: %s-- got:\n%s-- want:\n%s", page, e.line, e.command, got, e.output)
			}
		}
	})
}

// TestDocsShell checks that the commands and flags exist in the sh blocks, which
// need hosts, servers or huge files to run.
func TestDocsShell(t *testing.T) {
	eachPage(t, "sh", "", func(t *testing.T, page string, examples []docExample) {
		checked := map[string]bool{}
		for _, e := range examples {
			for _, call := range mrxCalls(e.command) {
				for _, word := range call {
					flag, _, _ := strings.Cut(word, "=")
					if key := call[0] + " " + flag; !checked[key] && (word == call[0] || flagPattern.MatchString(flag)) {
						checked[key] = true
						if !knowsWord(t, call[0], flag) {
							t.Errorf("%s:%d: mrx %s does not know %s", page, e.line, call[0], flag)
						}
					}
				}
			}
		}
	})
}

var (
	flagPattern    = regexp.MustCompile(`^--?[A-Za-z]\S*$`)
	commentPattern = regexp.MustCompile(`(^|\s)#[^\n]*`)
	// callPattern finds mrx where a command starts, and its words up to the next operator.
	callPattern = regexp.MustCompile(`(?:^|[|&;(]|\w=\S*|\bssh \S+|\btime|\bsudo)\s*(?:\./)?mrx +((?:'[^']*'|"[^"]*"|\\\n|[^|&;<>()'"\n])+)`)
)

// mrxCalls returns the arguments of each call of mrx in a line of shell.
func mrxCalls(line string) (calls [][]string) {
	for _, match := range callPattern.FindAllStringSubmatch(commentPattern.ReplaceAllString(line, ""), -1) {
		if words, _ := shellquote.Split(match[1]); len(words) > 0 {
			calls = append(calls, words)
		}
	}
	return calls
}

// knowsWord reports whether word is the command itself or one of its flags. It
// only ever asks for help: twice, since a flag may take the first for its value.
func knowsWord(t *testing.T, command, word string) bool {
	if word == command {
		return mrxtest.Run(t, "", "", command, "--help").Status == 0
	}
	said := mrxtest.Run(t, "", "", command, word, "--help", "--help")
	if command == "streaming" { // it reads no flags when it is asked for help
		return strings.Contains(said.Stdout, word) || strings.HasPrefix(word, "--") && knowsWord(t, "run", word)
	}
	return !strings.Contains(said.Stderr, "has no flag")
}

func TestDocsFindCalls(t *testing.T) {
	got := mrxCalls("A=b mrx run --where 'a > 1 | 2' \\\n  -o x | mrx sort -u >out # mrx gone\n")
	want := [][]string{{"run", "--where", "a > 1 | 2", "-o", "x"}, {"sort", "-u"}}
	if !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %q, want %q", got, want)
	}
	if knowsWord(t, "run", "--gone") || knowsWord(t, "gone", "gone") || !knowsWord(t, "sort", "-k2,2n") {
		t.Error("unknown words are not told from known ones")
	}
}

func TestDocsListTheLanguage(t *testing.T) {
	page := mrxtest.ReadFile(t, mrxtest.Source("docs/jobs.md"))
	var usages []string
	for _, f := range slices.Concat(expr.Operators(), expr.Functions()) {
		usages = append(usages, f.Usage)
	}
	for _, name := range agg.Names() {
		reducer, _ := agg.Lookup(name)
		usages = append(usages, strings.Split(reducer.Usage, " or ")...)
	}
	for _, usage := range usages {
		if !strings.Contains(page, "`"+usage+"`") {
			t.Errorf("docs/jobs.md lacks `%s`", usage)
		}
	}
}
