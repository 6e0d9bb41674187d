package cli

import (
	"context"
	"embed"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"mrx/internal/base/hint"
)

// The scripts know nothing of mrx's flags: they ask "mrx completion --offer".
//
//go:embed completion
var completionScripts embed.FS

var shells = []string{"bash", "zsh", "fish"}

func completionCommand() command {
	return command{
		name: "completion", summary: "print a script that lets a shell complete commands and flags", define: defineCompletion,
		help: `  eval "$(mrx completion bash)"   # in ~/.bashrc
  eval "$(mrx completion zsh)"    # in ~/.zshrc, after compinit
  mrx completion fish > ~/.config/fish/completions/mrx.fish`,
	}
}

func defineCompletion(f *flagSet) action {
	offering := f.Bool("offer", false, "list what may complete the last word, or exit 1 for a file's name")
	f.Lookup("offer").Hidden = true
	return func(_ context.Context, c *console, args []string) error {
		switch {
		case *offering && len(args) > 0:
			return printOffers(c, args[:len(args)-1], args[len(args)-1])
		case len(args) != 1:
			return usageErrorf("write mrx completion %s", strings.Join(shells, "|"))
		case !slices.Contains(shells, args[0]):
			return usageErrorf("there is no completion for %s; there is for %s", hint.Value(args[0]), strings.Join(shells, ", "))
		}
		script, err := completionScripts.ReadFile("completion/mrx." + args[0])
		if err != nil {
			return err
		}
		return c.print(string(script))
	}
}

// printOffers prints a line of word, tab and meaning for each word that starts as typed.
func printOffers(c *console, before []string, typed string) error {
	rows, isFile := offers(before, typed)
	if isFile {
		return &exitError{status: exitFailed}
	}
	var b strings.Builder
	for _, r := range rows {
		if strings.HasPrefix(r.term, typed) {
			fmt.Fprintln(&b, strings.TrimSpace(r.term+"\t"+r.help))
		}
	}
	return c.print(b.String())
}

// offers returns what may follow the words before, or says that it is a file's name.
func offers(before []string, typed string) (_ []row, isFile bool) {
	switch {
	case len(before) == 0 && strings.HasPrefix(typed, "-"):
		return wordRows("", "--help", "--version"), false
	case len(before) == 0:
		return commandRows(), false
	case slices.Equal(before, []string{"help"}):
		return slices.Concat(commandRows(), topicRows()), false
	case slices.Equal(before, []string{"completion"}):
		return wordRows("", shells...), false
	case slices.Equal(before, []string{"bench"}) && !strings.HasPrefix(typed, "-"):
		return wordRows("", "terasort"), false
	}
	cmd, err := findCommand(before[0])
	if err != nil || slices.Contains(before, "--") {
		return nil, true
	}
	var rows []row
	for _, flag := range cmd.flags().visible() {
		if flag.NoOptDefVal == "" && slices.Contains(spellings(flag), before[len(before)-1]) {
			return valueOffers(flag, "")
		}
		if prefix := "--" + flag.Name + "="; strings.HasPrefix(typed, prefix) {
			return valueOffers(flag, prefix)
		}
		rows = append(rows, row{"--" + flag.Name, flag.Usage})
	}
	return append(rows, row{"--help", "describe this command"}), !strings.HasPrefix(typed, "-")
}

// valueOffers goes by what the help calls a flag's value, such as FILE or a|b|c.
func valueOffers(flag *pflag.Flag, prefix string) (_ []row, isFile bool) {
	kind := flag.Value.Type()
	if strings.Contains(kind, "|") {
		return wordRows(prefix, strings.Split(kind, "|")...), false
	}
	return nil, slices.Contains([]string{"FILE", "DIR", "PATH", "COMMAND"}, kind)
}

func wordRows(prefix string, words ...string) (rows []row) {
	for _, word := range words {
		rows = append(rows, row{term: prefix + word})
	}
	return rows
}
