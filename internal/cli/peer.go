package cli

import (
	"context"

	"mrx/internal/engine"
)

func peerCommand() command {
	return command{
		name: "peer", summary: "stand by to run other machines' jobs", define: definePeer,
		help: `  export MRX_SECRET=$(head -c 24 /dev/urandom | base64)
  mrx peer --listen :7000 --root /var/log
  mrx run --peers a:7000,b:7000 --peer-input 'nginx/*.gz' --key ip --reduce count

Runs the jobs of whoever has the secret, one at a time. It touches nothing but
its scratch space and its --root. With --ssh, no standing peer is needed.`,
	}
}

func definePeer(f *flagSet) action {
	var s engine.Server
	f.text(&s.Listen, "listen", "ADDR", "listen at HOST:PORT; port 0 picks a free one")
	f.text(&s.Root, "root", "DIR", "let jobs read the files inside DIR")
	f.BoolVar(&s.AllowCommands, "allow-commands", false, "let jobs run their own programs, as this user")
	secretFlags(f, &s.Secret)
	processFlags(f, &s.Resources)
	f.Var(&s.Ports, "peer-port", "listen on the first free port of these")
	f.BoolVar(&s.Attached, "attached", false, "serve the coordinator that holds standard input")
	f.Lookup("attached").Hidden = true
	return func(ctx context.Context, c *console, args []string) error {
		if s.Listen == "" || len(args) > 0 {
			return usageErrorf("mrx peer takes --listen HOST:PORT, and no other words")
		}
		return s.Serve(ctx, c.Process, c.stderr)
	}
}
