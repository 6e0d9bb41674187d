package cli

import (
	"context"
	"net"
	"os"

	"mrx/cluster/launch"
	"mrx/cluster/peer"
	"mrx/cluster/wire"
	"mrx/internal/base/memory"
	"mrx/internal/plan"
	"mrx/internal/storage/scratch"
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

type peerOptions struct {
	resources
	secretFlags
	listen, root  string
	ports         launch.Ports
	attached      bool
	allowCommands bool
}

func definePeer(f *flagSet) action {
	o := new(peerOptions)
	f.text(&o.listen, "listen", "ADDR", "listen at HOST:PORT; port 0 picks a free one")
	f.text(&o.root, "root", "DIR", "let jobs read the files inside DIR")
	f.BoolVar(&o.allowCommands, "allow-commands", false, "let jobs run their own programs, as this user")
	o.secretFlags.define(f)
	o.resources.define(f)
	f.Var(&o.ports, "peer-port", "listen on the first free port of these")
	f.BoolVar(&o.attached, "attached", false, "serve the coordinator that holds standard input")
	f.Lookup("attached").Hidden = true
	return o.serve
}

func (o *peerOptions) serve(ctx context.Context, c *console, args []string) (err error) {
	if o.listen == "" || len(args) > 0 {
		return usageErrorf("mrx peer takes --listen HOST:PORT, and no other words")
	}
	if len(o.tmp) > 0 {
		if err := scratch.New(o.tmp).Check(); err != nil {
			return err
		}
	}
	own := o.settle(1)
	server := &peer.Server{
		Budget:  memory.Divide(own.memory, memory.Others{Network: true}, own.threads),
		Scratch: scratch.New(o.tmp).Create, AllowCommands: o.allowCommands, Tmp: o.tmp,
	}
	memory.Account(server.Budget.Others)
	server.BudgetFor = func(p *plan.Plan, links memory.Size) (memory.Budget, error) {
		once, eachTask := p.Memory()
		others := memory.Others{Network: true, Held: once + links, EachTask: eachTask + (&engine{job: p.Job}).others(c).EachTask}
		others.Doubles = p.Doubles()
		return memory.Divide(own.memory, others, own.threads), others.Check(own.memory)
	}
	if o.attached {
		server.Disk, server.Security = peer.WholeDisk(), wire.Security{Plaintext: o.plaintext}
		ctx, server.Secret, err = launch.Attach(ctx, os.Stdin)
	} else {
		server.Log = func(from net.Addr, cause error) { c.reportf("turned away %s: %v", from, cause) }
		if server.Security, err = o.load(); err == nil && o.root != "" {
			server.Disk, err = peer.RootedDisk(o.root)
		}
	}
	if err != nil {
		return asUsage(err)
	}
	listener, err := launch.Listen(o.listen, o.ports)
	if err != nil {
		return err
	}
	if err := launch.Announce(c.stderr, listener); err != nil {
		return err
	}
	// A signal waits for the job to be dropped, with its commands.
	served := make(chan struct{})
	defer close(served)
	c.atEnd(func() { <-served })
	return server.Serve(ctx, listener)
}
