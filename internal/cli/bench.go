package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"time"

	"github.com/dustin/go-humanize"

	"mrx/bench"
	"mrx/cluster/peer"
	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/storage"
	"mrx/internal/storage/scratch"
	"mrx/spill"
	"mrx/split"
)

func benchCommand() command {
	return command{
		name: "bench", summary: "time TeraSort from generation to validation", define: defineBench,
		help: `  mrx bench terasort 10GB
  mrx bench terasort 1TB --ssh @hosts --style hadoop

Generates, sorts and validates in scratch space, compares the checksums, and
prints each phase's time and rate. With peers, the data stays on their disks.`,
	}
}

// benchmark is the three phases of TeraSort, in this process or on peers.
type benchmark struct {
	*engine
	console   *console
	generator bench.Generator
	rows      uint64

	input    split.List
	checksum bench.Checksum
	sorted   *scratch.File
	held     []peer.Held
	summary  bench.Summary
}

func defineBench(f *flagSet) action {
	b := &benchmark{engine: newTerasort()}
	generatorFlags(f, &b.generator)
	b.resourceFlags(f)
	return func(ctx context.Context, c *console, args []string) (err error) {
		if len(args) != 2 || args[0] != "terasort" {
			return usageErrorf("write mrx bench terasort ROWS")
		}
		b.rows, err = bench.ParseRows(args[1])
		if err := errors.Join(err, b.generator.Check(), b.peers.check(nil), b.checkSideFiles()); err != nil {
			return asUsage(err)
		}
		b.console = c
		return b.run(ctx)
	}
}

func (b *benchmark) run(ctx context.Context) error {
	if b.peers.wanted() {
		if err := b.connect(ctx, b.console); err != nil {
			return err
		}
	}
	size := b.rows * job.TeraRecord
	for _, phase := range []struct {
		name string
		run  func(context.Context) error
	}{{"generate", b.generate}, {"sort", b.sort}, {"validate", b.validate}} {
		began := time.Now()
		if err := phase.run(ctx); err != nil {
			return err
		}
		took := time.Since(began).Seconds()
		if err := b.console.print(fmt.Sprintf("%-8s %9.2f s %9.0f MB/s\n", phase.name, took, float64(size)/1e6/took)); err != nil {
			return err
		}
	}
	if s := b.summary; !s.Ordered() || s.Records != b.rows || s.Checksum != b.checksum {
		return fmt.Errorf("the output is wrong: %d records with the checksum %s went in, and out came\n%s", b.rows, b.checksum, s.Report())
	}
	return b.console.print(fmt.Sprintf("%s in order, and the checksums match\n%s", humanize.Bytes(size), b.summary.Report()))
}

// newFile returns a scratch file that lasts as long as the command.
func (b *benchmark) newFile() (*scratch.File, error) {
	file, err := scratch.New(b.tmp).Create()
	if err == nil {
		b.console.atEnd(func() { file.Close() })
	}
	return file, err
}

func descriptorPath(file *scratch.File) []string {
	return []string{fmt.Sprintf("/dev/fd/%d", file.Fd())}
}

func (b *benchmark) generate(ctx context.Context) (err error) {
	if b.team != nil {
		var files []split.File
		files, b.checksum, err = b.team.Generate(ctx, b.generator, b.rows)
		b.input = split.ListOf(files...)
		return err
	}
	file, err := b.newFile()
	if err != nil {
		return err
	}
	own := b.settle(1)
	room := memory.Divide(own.memory, memory.Others{}, own.threads).Tasks / 8
	if err := b.generator.Write(ctx, file, 0, b.rows, own.threads, int(room), &b.checksum); err != nil {
		return err
	}
	files, err := storage.List(descriptorPath(file), "", b.console.report)
	b.input = localFiles(files)
	return err
}

// onePart is output that goes to one file.
type onePart struct{ io.Writer }

func (p onePart) Part(int) (io.Writer, error) { return p.Writer, nil }

func (b *benchmark) sort(ctx context.Context) error {
	debug.FreeOSMemory()
	r, err := b.prepare(ctx, b.console, b.input)
	if err != nil {
		return err
	}
	defer r.close()
	if b.team != nil {
		r.setup.HoldOutput = true
		r.Held = func(worker int, run spill.Run) { b.held = append(b.held, peer.Held{Peer: worker, Run: run}) }
		_, err := r.run(ctx, func() error { return nil })
		return err
	}
	if b.sorted, err = b.newFile(); err != nil {
		return err
	}
	r.Output = onePart{b.sorted}
	_, err = r.run(ctx, b.sorted.Sync)
	return err
}

func (b *benchmark) validate(ctx context.Context) (err error) {
	if b.team != nil {
		b.summary, err = b.team.Validate(ctx, b.held)
	} else {
		b.summary, err = validate(ctx, b.console, descriptorPath(b.sorted), b.settle(1))
	}
	return err
}
