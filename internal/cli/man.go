package cli

import (
	"context"
	"fmt"
	"strings"
)

func manCommand() command {
	return command{
		name: "man", summary: "print all the help as a man page",
		help: `  mrx man > ~/.local/share/man/man1/mrx.1
  mrx man > mrx.1 && man ./mrx.1`,
		define: printing("man", manPage),
	}
}

// printing defines a command that takes no words and prints a text.
func printing(name string, text func() string) func(*flagSet) action {
	return func(*flagSet) action {
		return func(_ context.Context, c *console, args []string) error {
			if len(args) > 0 {
				return usageErrorf("mrx %s takes no other words", name)
			}
			return c.print(text())
		}
	}
}

func manPage() string {
	var r roff
	// Hyphenation and justification would mangle flags.
	fmt.Fprintf(&r, ".TH MRX 1 \"\" \"mrx %s\" \"User Commands\"\n.nh\n.ad l\n", release())
	r.line(".SH NAME\n", "mrx - "+tagline)
	r.line(".SH SYNOPSIS\n", "mrx COMMAND [FLAG]... [INPUT]...")
	r.WriteString(".SH DESCRIPTION\n")
	r.text(introduction)
	r.WriteString(".SH COMMANDS\n")
	for _, cmd := range commands() {
		r.page(cmd.page(cmd.flags()))
	}
	r.WriteString(".SH TOPICS\n")
	for _, topic := range topics() {
		r.page(topic)
	}
	r.line(".SH SEE ALSO\n", "awk(1), grep(1), sort(1), ssh(1)")
	return r.String()
}

// roff builds a document for the man macros.
type roff struct{ strings.Builder }

// line writes markup as it is, then text so that it shows, and can be copied, as it is.
func (r *roff) line(markup, text string) {
	escapes := strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, `"`, `\(dq`, "`", `\(ga`, "^", `\(ha`, "~", `\(ti`)
	if strings.HasPrefix(text, ".") {
		markup += `\&`
	}
	r.WriteString(markup + escapes.Replace(text) + "\n")
}

func (r *roff) page(p page) {
	r.line(".SS ", p.name+": "+p.summary)
	r.text(p.text)
	for _, t := range p.tables {
		if len(t.rows) > 0 {
			r.line(".PP\n", t.title+":")
		}
		for _, row := range t.rows {
			r.line(".TP\n.B ", row.term)
			r.line("", row.help)
		}
	}
}

func (r *roff) text(text string) {
	for paragraph := range strings.SplitSeq(strings.TrimRight(text, "\n"), "\n\n") {
		start, end := ".PP\n", ""
		if strings.HasPrefix(paragraph, "  ") || strings.Contains(paragraph, "\n  ") {
			start, end = ".PP\n.EX\n", ".EE\n"
		}
		r.WriteString(start)
		for line := range strings.SplitSeq(paragraph, "\n") {
			r.line("", line)
		}
		r.WriteString(end)
	}
}
