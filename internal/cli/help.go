package cli

import (
	"context"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/spf13/pflag"
)

func helpCommand() command {
	return command{
		name: "help", summary: "describe a command or a topic", help: "  mrx help run",
		define: func(*flagSet) action {
			return func(_ context.Context, c *console, args []string) error {
				if len(args) == 0 {
					return c.print(overview())
				}
				cmd, err := findCommand(args[0])
				if err != nil {
					return err
				}
				flags := newFlagSet(cmd.name)
				cmd.define(flags)
				return c.print(cmd.helpText(flags))
			}
		},
	}
}

func overview() string {
	var b strings.Builder
	for _, cmd := range commands() {
		fmt.Fprintf(&b, "  %-14s%s\n", cmd.name, cmd.summary)
	}
	return b.String()
}

func (cmd command) helpText(flags *flagSet) string {
	var b strings.Builder
	fmt.Fprintf(&b, "mrx %s: %s\n\n%s\n\n", cmd.name, cmd.summary, cmd.help)
	flags.VisitAll(func(flag *pflag.Flag) { fmt.Fprintf(&b, "  --%-20s %s\n", flag.Name, flag.Usage) })
	return b.String()
}

func version() string {
	info, _ := debug.ReadBuildInfo()
	return info.Main.Version
}
