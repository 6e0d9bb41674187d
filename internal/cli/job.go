package cli

import (
	"cmp"
	"context"
	"errors"

	"mrx/internal/engine"
	"mrx/internal/hadoop"
)

// jobFlags is what the flags of a command say about its job. A command declares
// the groups of flags that it has, fills in the Job, and calls execute.
type jobFlags struct {
	engine.Options

	totalRow   string
	times      periodFlags
	explain    bool
	engineName string
	hadoop     hadoop.Options
	joinFiles  int // the inputs that --join has named, which follow the job's own
}

// execute runs the job on the inputs that args name, one list for each side,
// and publishes the result.
func (e *jobFlags) execute(ctx context.Context, c *console, args ...[]string) error {
	if err := errors.Join(e.resolveFlags(), e.chooseEngine(), checkPeers(e.Peers, args[:len(args)-e.joinFiles])); err != nil {
		return asUsage(err)
	}
	if !e.explain {
		err := e.start(c).Run(ctx, args...)
		if err == nil && len(args) > 0 {
			e.hintAtSelection(ctx, c, args[0])
		}
		return err
	}
	p, err := e.start(c).Plan(ctx, args...)
	if err != nil {
		return err
	}
	return c.print(escapeControls(p.Explain()))
}

// resolveFlags checks the flags of input and output, and fills in what follows from them.
func (e *jobFlags) resolveFlags() error { return cmp.Or(e.resolveInputFlags(), e.resolveOutputFlags()) }

// start hands the job to an engine. Flags that change later do not reach it.
func (e *jobFlags) start(c *console) *engine.Engine { return engine.New(c.Process, e.Options) }
