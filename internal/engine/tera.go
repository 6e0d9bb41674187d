package engine

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"

	"mrx/bench"
	"mrx/cluster/peer"
	"mrx/internal/base/memory"
	"mrx/internal/output/encode"
	"mrx/internal/output/publish"
	"mrx/internal/storage/scratch"
	"mrx/internal/task"
	"mrx/spill"
	"mrx/split"
)

// Generate writes rows TeraSort records to the output, from the one numbered first.
func (e *Engine) Generate(ctx context.Context, g bench.Generator, first, rows uint64) error {
	frame := publish.Frame{Parts: e.Job.Writing.Parts, Codec: encode.Codec(e.Job.Writing.Compress)}
	destination, err := e.process.create(publish.Target{Path: e.Output, Parts: frame.Parts, Extension: frame.Codec.Extension(), Scratch: scratch.New(e.Tmp)})
	if err != nil {
		return err
	}
	result, room := publish.NewFramed(destination, frame), e.account.Divide(1).Tasks/2
	parts := uint64(max(1, frame.Parts))
	for part := range parts {
		w, err := result.Part(int(part))
		if err != nil {
			return err
		}
		n := (rows + parts - 1 - part) / parts
		if err := g.Write(ctx, w, first, n, e.own.Threads, int(room), nil); err != nil {
			return err
		}
		first += n
	}
	return result.Commit()
}

// Validate reads the TeraSort records in the files that names stand for.
func (e *Engine) Validate(ctx context.Context, names []string) (bench.Summary, error) {
	files, err := e.listWhole(names)
	if err != nil {
		return bench.Summary{}, err
	}
	e.account.Reserve(memory.Reserved{Held: files.Memory()})
	budget := e.account.Divide(1)
	summary, err := bench.Validate(ctx, files.Stored, e.own.Threads, int(budget.Tasks/2))
	if err != nil {
		return summary, task.Explain(err, budget)
	}
	return summary, nil
}

// benchmark is the three phases of TeraSort, in this process or on peers.
type benchmark struct {
	*Engine
	generator bench.Generator
	rows      uint64

	input    split.List
	checksum bench.Checksum
	sorted   *scratch.File
	held     []peer.Held
	summary  bench.Summary
}

// Benchmark generates, sorts and validates rows records in scratch space, and
// tells done how long each phase has taken. It fails unless the result is right.
func (e *Engine) Benchmark(ctx context.Context, g bench.Generator, rows uint64, done func(phase string, took time.Duration) error) (bench.Summary, error) {
	b := &benchmark{Engine: e, generator: g, rows: rows}
	if err := e.checkSideFiles(); err != nil {
		return b.summary, &UsageError{err}
	}
	if e.Peers.Count() > 0 {
		if err := e.connect(ctx); err != nil {
			return b.summary, err
		}
	}
	for _, phase := range []struct {
		name string
		run  func(context.Context) error
	}{{"generate", b.generate}, {"sort", b.sort}, {"validate", b.validate}} {
		began := time.Now()
		if err := phase.run(ctx); err != nil {
			return b.summary, err
		}
		if err := done(phase.name, time.Since(began)); err != nil {
			return b.summary, err
		}
	}
	if s := b.summary; !s.Ordered() || s.Records != rows || s.Checksum != b.checksum {
		return s, fmt.Errorf("the output is wrong: %d records with the checksum %s went in, and out came\n%s", rows, b.checksum, s.Report())
	}
	return b.summary, nil
}

// newFile returns a scratch file that lasts as long as the process.
func (b *benchmark) newFile() (*scratch.File, error) {
	file, err := scratch.New(b.Tmp).Create()
	if err == nil {
		b.process.atEnd(func() { file.Close() })
	}
	return file, err
}

func descriptorPath(file *scratch.File) []string {
	return []string{fmt.Sprintf("/dev/fd/%d", file.Fd())}
}

func (b *benchmark) generate(ctx context.Context) (err error) {
	if b.team != nil {
		return b.generateOnPeers(ctx)
	}
	file, err := b.newFile()
	if err != nil {
		return err
	}
	room := b.account.Divide(1).Tasks / 8
	if err := b.generator.Write(ctx, file, 0, b.rows, b.own.Threads, int(room), &b.checksum); err != nil {
		return err
	}
	b.input, err = b.listWhole(descriptorPath(file))
	return err
}

func (b *benchmark) sort(ctx context.Context) error {
	debug.FreeOSMemory()
	if err := b.parse(); err != nil {
		return err
	}
	tasks, err := b.prepare(ctx, []split.List{b.input}, b.own.Memory)
	if err != nil {
		return err
	}
	defer tasks.close()
	if b.team != nil {
		tasks.Held = func(worker int, run spill.Run) { b.held = append(b.held, peer.Held{Peer: worker, Run: run}) }
		return b.execute(ctx, tasks, results{commit: func() error { return nil }})
	}
	if b.sorted, err = b.newFile(); err != nil {
		return err
	}
	return b.execute(ctx, tasks, results{output: onePart{b.sorted}, commit: b.sorted.Sync})
}

func (b *benchmark) generateOnPeers(ctx context.Context) error {
	requests, err := bench.Shares(b.generator, b.rows, len(b.team.Workers()))
	if err != nil {
		return err
	}
	files, digests, err := b.team.Generate(ctx, requests)
	if err != nil {
		return err
	}
	b.input = split.ListOf(files...)
	b.checksum, err = bench.JoinDigests[bench.Checksum](digests)
	return err
}

func (b *benchmark) validate(ctx context.Context) (err error) {
	if b.team == nil {
		b.summary, err = b.Validate(ctx, descriptorPath(b.sorted))
		return err
	}
	digests, err := b.team.Summarize(ctx, b.held)
	if err == nil {
		b.summary, err = bench.JoinDigests[bench.Summary](digests)
	}
	return err
}
