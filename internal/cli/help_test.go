package cli

import (
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
)

func allHelp() map[string]string {
	texts := map[string]string{"mrx": overview()}
	for _, cmd := range commands() {
		texts["mrx "+cmd.name] = cmd.helpText(cmd.flags())
	}
	for _, topic := range topics() {
		texts["mrx help "+topic.name] = topic.plain()
	}
	return texts
}

func TestHelpFitsTwoScreensAndOpensWithExamples(t *testing.T) {
	const widest, longest = 100, 100
	for name, text := range allHelp() {
		lines := strings.Split(text, "\n")
		if len(lines) > longest {
			t.Errorf("%s has %d lines", name, len(lines))
		}
		if !strings.HasPrefix(lines[2], "  ") {
			t.Errorf("%s opens with %q", name, lines[2])
		}
		for _, line := range lines {
			if len(line) > widest {
				t.Errorf("%s has a line of %d columns: %s", name, len(line), line)
			}
		}
	}
}

func TestEveryFlagIsNamedAndDescribed(t *testing.T) {
	texts := allHelp()
	fold := func(s string) string { return strings.Join(strings.Fields(s), " ") }
	for _, cmd := range commands() {
		f, own := cmd.flags(), texts["mrx "+cmd.name]
		described := own
		for _, g := range f.groups {
			described += texts["mrx help "+g.topic]
		}
		for _, flag := range f.visible() {
			term := flagRow(flag).term
			if !strings.Contains(own, "--"+flag.Name) || flag.Usage == "" || !strings.Contains(fold(described), term+" ") {
				t.Errorf("mrx %s: the help leaves out %s", cmd.name, term)
			}
		}
		for _, g := range f.groups {
			if texts["mrx help "+g.topic] == "" {
				t.Errorf("mrx %s: there is no topic for its %s flags", cmd.name, g.topic)
			}
		}
	}
}

func TestExamplesUseFlagsThatExist(t *testing.T) {
	for name, text := range allHelp() {
		for line := range strings.Lines(text) {
			if !strings.HasPrefix(line, "  mrx ") {
				continue
			}
			words, err := shellquote.Split(strings.TrimSuffix(line, "\\\n"))
			if err != nil {
				t.Errorf("%s: %v in %s", name, err, line)
				continue
			}
			if end := slices.IndexFunc(words, func(w string) bool { return w == "&&" || w == "|" }); end >= 0 {
				words = words[:end]
			}
			if cmd, err := findCommand(words[1]); err == nil {
				if _, err := cmd.flags().parse(words[2:]); err != nil && strings.Contains(err.Error(), "has no flag") {
					t.Errorf("%s: %v", name, err)
				}
			}
		}
	}
}
