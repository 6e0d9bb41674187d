package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"mrx/internal/base/hint"
)

const tagline = "MapReduce in one binary: group, reduce, sort, join and search files"

const introduction = `  mrx run --key symbol --reduce 'days = count, top = max(price)' trades.csv
  mrx run --where 'status >= 500' --key path --reduce count logs/
  mrx sort --by 'price desc' --memory 1G -o sorted.csv.zst huge.csv.gz
  mrx index -o logs.idx logs/ && mrx search logs.idx timeout
  mrx run --ssh a,b,c --peer-input '/var/log/nginx/*.gz' --key ip --reduce count

Results go to standard output, and all else to standard error. The exit status
is 0 when done, 1 on failure and 2 on wrong usage.`

func helpCommand() command {
	return command{
		name: "help", summary: "describe a command or a topic",
		help: `  mrx help run
  mrx help reducers

Without a word, it lists the commands and the topics.`,
		define: func(*flagSet) action { return runHelp },
	}
}

func runHelp(_ context.Context, c *console, args []string) error {
	switch {
	case len(args) == 0:
		return c.print(overview())
	case len(args) > 1:
		return usageErrorf("write mrx help COMMAND or mrx help TOPIC")
	}
	if cmd, err := findCommand(args[0]); err == nil {
		return c.print(cmd.helpText(cmd.flags()))
	}
	for _, topic := range topics() {
		if topic.name == args[0] {
			return c.print(topic.plain())
		}
	}
	var names []string
	for _, r := range slices.Concat(commandRows(), topicRows()) {
		names = append(names, r.term)
	}
	return usageErrorf("there is no command or topic %s%s", hint.Value(args[0]), offerNearest(args[0], names))
}

func overview() string {
	return page{"mrx", tagline, introduction, []table{
		{"Commands (mrx COMMAND --help)", commandRows()},
		{"Topics (mrx help TOPIC)", topicRows()},
	}}.plain()
}

func commandRows() (rows []row) {
	for _, cmd := range commands() {
		rows = append(rows, row{cmd.name, cmd.summary})
	}
	return rows
}

func topicRows() (rows []row) {
	for _, topic := range topics() {
		rows = append(rows, row{topic.name, topic.summary})
	}
	return rows
}

// flags returns a command's flags, to be looked at and not parsed.
func (cmd command) flags() *flagSet {
	f := newFlagSet(cmd.name)
	cmd.define(f)
	return f
}

func (cmd command) helpText(f *flagSet) string { return cmd.page(f).plain() }

// page describes the command's own flags, and only names the shared ones.
func (cmd command) page(f *flagSet) page {
	own, shared := table{title: "Flags"}, table{title: "Shared flags (described by mrx help TOPIC)"}
	for _, flag := range f.visible() {
		if !slices.ContainsFunc(f.groups, func(g flagGroup) bool { return g.Lookup(flag.Name) == flag }) {
			own.rows = append(own.rows, flagRow(flag))
		}
	}
	for _, g := range f.groups {
		var names []string
		for _, flag := range g.visible() {
			names = append(names, spellings(flag)...)
		}
		shared.rows = append(shared.rows, row{g.topic, strings.Join(names, " ")})
	}
	return page{"mrx " + cmd.name, cmd.summary, cmd.help, []table{own, shared}}
}

func flagRow(flag *pflag.Flag) row {
	term, kind := strings.Join(spellings(flag), ", "), flag.Value.Type()
	switch {
	case kind == "bool":
	case flag.NoOptDefVal != "":
		term += "[=" + kind + "]"
	default:
		term += " " + kind
	}
	return row{term, flag.Usage}
}

func spellings(flag *pflag.Flag) []string {
	if flag.Shorthand != "" {
		return []string{"-" + flag.Shorthand, "--" + flag.Name}
	}
	return []string{"--" + flag.Name}
}
