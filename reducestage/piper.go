package reducestage

import (
	"bufio"
	"context"
	"fmt"

	"mrx/internal/command"
	"mrx/internal/command/aggregate"
	"mrx/internal/command/jobconf"
	"mrx/internal/command/pairs"
	"mrx/merge"
	"mrx/reducestage/emit"
)

// piper writes the result of a stage with commands, whose records are pairs.
type piper struct {
	*Task
	emitter *emit.Emitter
	result  *Result
	merger  *merge.Merger
	// in is the latest of the merged pairs, and out those of the result.
	in, out pairs.Batch
	joiner  pairs.Joiner
}

func (t *Task) pipe(ctx context.Context, sources []merge.Source, emitter *emit.Emitter, result *Result) (err error) {
	p, piping := &piper{Task: t, emitter: emitter, result: result}, t.Stage.Piping
	if p.merger, err = merge.New(sources); err != nil {
		return err
	}
	if err := p.next(); err != nil {
		return err
	}
	if piping.Hadoop != nil {
		p.joiner.Joint = piping.Hadoop.Output
	}
	switch {
	case piping.Reduce != nil:
		return p.runCommand(ctx)
	case piping.Hadoop != nil && piping.Hadoop.Aggregate:
		return p.aggregate(ctx)
	}
	return p.eachBatch(ctx, func() error { return emitter.Lines(p.joiner.Lines(&p.in)) })
}

// next fills p.in, which is empty at the end.
func (p *piper) next() error {
	records, err := p.merger.Next()
	p.in.Resize(len(records))
	layout := p.Stage.Piping.Layout
	for i := range records {
		p.in.Keys[i], p.in.Values[i] = layout.Pair(records[i].Data, int(records[i].KeyLen))
	}
	p.result.Records += int64(len(records))
	p.Done.Add(int64(len(records)))
	return err
}

func (p *piper) eachBatch(ctx context.Context, visit func() error) (err error) {
	for len(p.in.Keys) > 0 && err == nil {
		if err = context.Cause(ctx); err == nil {
			err = visit()
		}
		if err == nil {
			err = p.next()
		}
	}
	return err
}

func (p *piper) runCommand(ctx context.Context) error {
	piping := p.Stage.Piping
	call := command.Call{
		Command: piping.Reduce, Role: "the reduce command", Input: fmt.Sprint("part ", p.Part),
		Env:    []string{fmt.Sprint("mapreduce_task_partition=", p.Part)},
		Hadoop: piping.Hadoop, Longest: p.Share.Longest, Report: &p.result.Report,
	}
	take := p.emitter.Lines
	if piping.Hadoop != nil {
		call.Env = jobconf.ReduceEnv(piping.Hadoop, p.Part)
		empty := len(p.in.Keys) == 0
		take = func(lines []string) error {
			if empty {
				return nil // Hadoop drops what a reducer makes of nothing
			}
			p.out.Cut(lines, call.Writes)
			return p.emitter.Lines(p.joiner.Lines(&p.out))
		}
	}
	feeder := pairs.Joiner{Joint: call.Reads}
	return p.Workspace.Run(ctx, call, func(stdin *bufio.Writer) error {
		return p.eachBatch(ctx, func() error { return feeder.Write(stdin, &p.in) })
	}, take)
}

func (p *piper) aggregate(ctx context.Context) error {
	p.out.Resize(1)
	reducer := aggregate.Reducer{Put: func(id, result string) error {
		p.out.Keys[0], p.out.Values[0] = id, result
		return p.emitter.Lines(p.joiner.Lines(&p.out))
	}}
	err := p.eachBatch(ctx, func() (err error) {
		for i := 0; i < len(p.in.Keys) && err == nil; i++ {
			err = reducer.Add(p.in.Keys[i], p.in.Values[i])
		}
		return err
	})
	if err != nil {
		return err
	}
	return reducer.Flush()
}
