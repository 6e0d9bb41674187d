package engine

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"slices"
	"sync/atomic"

	"mrx/internal/base/memory"
	"mrx/internal/base/simd"
	"mrx/internal/job"
	"mrx/internal/output/encode"
	"mrx/internal/output/publish"
	"mrx/internal/plan"
	"mrx/internal/storage/scratch"
	"mrx/internal/task"
	"mrx/internal/value/gnusort"
	"mrx/merge"
	"mrx/split"
)

// widestMerge is the most inputs that sort -m has open.
const widestMerge = 16

// Merge is sort -m: it keeps writing the least of the inputs' next lines, the
// earliest input's on a tie, whether or not the inputs are sorted.
func (e *Engine) Merge(ctx context.Context, names []string) error {
	if e.Job.Writing.Named == job.JSON {
		return plan.ErrLinesAsArray
	}
	if err := e.checkScratch(); err != nil {
		return err
	}
	if err := e.refuseIndexes("sort -m", names); err != nil {
		return err
	}
	files, err := e.listWhole(names)
	if err != nil {
		return err
	}
	order, err := gnusort.Compile(e.Job.Sort.GNU)
	if err != nil {
		return err
	}
	_, reversed := order.LastResort()
	const perInput = 16
	e.account.Reserve(memory.Reserved{Held: files.Memory() + perInput*memory.Size(files.Len()), CopiesTwice: order.HasKeys() || reversed})
	if err := e.account.Check(); err != nil {
		return err
	}
	destination, err := e.process.create(publish.Target{Path: e.Output, Scratch: scratch.New(e.Tmp)})
	if err != nil {
		return err
	}
	result := publish.NewFramed(destination, publish.Frame{Codec: encode.Codec(e.Job.Writing.Compress)})
	w, err := result.Part(0)
	if err != nil {
		return err
	}
	budget := e.account.Divide(1)
	m := lineMerge{
		options: e.Job.Sort.GNU, rules: split.Rules{Reading: e.Job.Reading}, budget: budget,
		atOnce: max(2, min(widestMerge, files.Len(), spareDescriptors())), scratch: scratch.New(e.Tmp),
	}
	next, stop := iter.Pull(files.Stored)
	defer stop()
	openNext := func() (string, io.ReadCloser, error) {
		file, _ := next()
		text, err := m.rules.OpenText(ctx, file, (budget.Tasks+budget.Runs)/2/memory.Size(m.atOnce))
		return file.Name, text, err
	}
	if err := m.mergeAll(w, slices.Repeat([]textOpener{openNext}, files.Len())); err != nil {
		if short, ok := errors.AsType[*memory.ShortError](err); ok {
			short.AtOnce = m.atOnce
		}
		return task.Explain(err, budget)
	}
	if err := result.Commit(); err != nil {
		return err
	}
	e.reportGrowth(split.GrowthOf(files))
	return nil
}

// A textOpener opens an input when its turn comes.
type textOpener func() (name string, text io.ReadCloser, _ error)

type lineMerge struct {
	options gnusort.Options
	rules   split.Rules
	budget  memory.Budget
	atOnce  int
	scratch *scratch.Space
}

// mergeAll merges more than atOnce inputs in passes, each into one scratch file.
// Merging neighbours first never changes the result.
func (m *lineMerge) mergeAll(w io.Writer, inputs []textOpener) error {
	var previous *scratch.File
	release := func() {
		if previous != nil {
			previous.Close()
		}
	}
	defer release()
	for len(inputs) > m.atOnce {
		file, err := m.scratch.Create()
		if err != nil {
			return err
		}
		inputs, err = m.mergePass(file, inputs)
		release()
		previous = file
		if err != nil {
			return err
		}
	}
	return m.merge(w, inputs)
}

// mergePass merges groups of inputs into sections of file, and returns those.
func (m *lineMerge) mergePass(file *scratch.File, inputs []textOpener) (merged []textOpener, _ error) {
	var start int64
	for group := range slices.Chunk(inputs, m.atOnce) {
		if err := m.merge(file, group); err != nil {
			return nil, err
		}
		end, err := file.Seek(0, io.SeekCurrent)
		if err != nil {
			return nil, err
		}
		text := io.NopCloser(io.NewSectionReader(file, start, end-start))
		merged, start = append(merged, func() (string, io.ReadCloser, error) { return "the merged inputs", text, nil }), end
	}
	return merged, nil
}

// merge merges inputs that are all open at once.
func (m *lineMerge) merge(w io.Writer, inputs []textOpener) error {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	sources := make([]merge.Source, len(inputs))
	blockSize := min(max(int(m.budget.Tasks)/64/m.atOnce, leastLineBlock), largestLineBlock)
	var free atomic.Int64
	// The merger's copy of a key, and that of -u, need a quarter. Under the least limit, the runtime's reserve holds them.
	free.Store(int64(max(m.budget.Tasks*3/4, min(m.budget.Tasks, 14*memory.MiB))))
	for i, open := range inputs {
		order, err := gnusort.Compile(m.options)
		if err != nil {
			return err
		}
		name, text, err := open()
		if err != nil {
			return err
		}
		run := &lineRun{order: order, unique: m.options.Unique, full: make(chan []byte), blockSize: blockSize, free: &free}
		sources[i].Reader = run
		// A merge that fails does not wait for this, since it may be reading a silent pipe.
		go func() {
			defer close(run.full)
			defer text.Close()
			run.err = run.fill(ctx, keyedLines(m.rules, name, text, order, m.budget.Longest()))
		}()
	}
	merger, err := merge.New(sources)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(w, blockSize)
	var before span
	var texts [merge.BatchRecords]string
	for {
		records, err := merger.Next()
		if err != nil || len(records) == 0 {
			return cmp.Or(err, out.Flush())
		}
		for i := range records {
			data := records[i].Data
			s := spanOf(data)
			if m.options.Unique && records[i].Repeats && !before.endsLower {
				s.start = s.second
			}
			texts[i], before = data[s.start:len(data)-spanSize], s
		}
		if err := writeTexts(out, texts[:len(records)]); err != nil {
			return err
		}
	}
}

// writeTexts is WriteString for each of a batch of texts, most of which are short.
func writeTexts(out *bufio.Writer, texts []string) (err error) {
	var ends [merge.BatchRecords]uint32
	for len(texts) > 0 && err == nil {
		room := out.AvailableBuffer()[:out.Available()]
		n := simd.Concat(room, 0, 0, [][]string{texts}, 0, ends[:len(texts)])
		if n > 0 {
			_, err = out.Write(room[:ends[n-1]])
		} else {
			_, err = out.WriteString(texts[0])
		}
		texts = texts[max(n, 1):]
	}
	return err
}
