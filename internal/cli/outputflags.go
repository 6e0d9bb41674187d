package cli

import (
	"errors"
	"fmt"

	"mrx/internal/job"
	"mrx/internal/output"
	"mrx/split/detect"
)

// mostParts keeps a part's name to five digits.
const mostParts = 100000

// chart is the value of --to that draws a table's rows as bars.
const chart job.Format = "chart"

// outputFlags declares where the result goes and in what form.
func (e *engine) outputFlags(f *flagSet) {
	w := &e.job.Writing
	f.group("output", func(f *flagSet) {
		f.path(&e.output, "output,o", "PATH", "write to PATH, all or nothing; .gz and .zst compress")
		choiceFlag(f, &w.Format, "to", "the format of the result; by default that of -o, else of the input",
			job.CSV, job.TSV, job.JSONL, job.JSON, job.Table, chart)
		oppositeFlags(f, &w.Header, [2]job.Choice{job.No, job.Yes}, [2]string{"bare", "names"},
			[2]string{"leave out the header row", "add a header row"})
		e.partFlags(f)
		f.texts(&w.PartitionBy, "partition-by", "E", "choose each row's part by a hash of E")
	})
}

func (e *engine) partFlags(f *flagSet) {
	w := &e.job.Writing
	countFlag(f, &w.Parts, 1, mostParts, "parts", "write a directory of N files, and _SUCCESS")
	choiceFlag(f, &w.Compress, "compress", "compress the output", string(output.Gzip), string(output.Zstd))
}

// settleOutputFlags checks the output flags against each other, and draws what follows from them.
func (e *engine) settleOutputFlags() error {
	w := &e.job.Writing
	if e.chart = w.Format == chart; e.chart {
		w.Format = job.Table
	}
	if err := e.settleOutputNames(); err != nil {
		return err
	}
	switch named := string(output.CodecOfName(e.output)); {
	case w.Parts > 0 && (e.output == "" || e.output == "-"):
		return errors.New("--parts needs a directory: add -o DIR")
	case w.Parts == 0 && w.PartitionBy != nil:
		return errors.New("--partition-by needs --parts N and -o DIR")
	case w.Parts == 0 && w.Compress == "":
		w.Compress = named
	case w.Parts == 0 && named != "" && named != w.Compress:
		return fmt.Errorf("--compress %s contradicts the name %s", w.Compress, e.output)
	}
	return nil
}

// settleOutputNames takes the format that -o names, and refuses a name that would be a lie.
func (e *engine) settleOutputNames() error {
	if e.job.Index != nil || e.job.Streaming != nil {
		return nil // their directories have a form of their own
	}
	w := &e.job.Writing
	if w.Named = detect.FormatOfName(e.output); output.Extension(e.output) == ".json" {
		w.Named = job.JSON
	}
	if p, unkept := output.Unkept(e.output); unkept && (!p.Text || w.Format == "") {
		return fmt.Errorf("mrx does not write %s files; %s", p.Extension, p.Instead)
	}
	if p, unkept := output.Unkept(e.rejects); unkept {
		return fmt.Errorf("mrx does not write %s files; --rejects keeps records as they were read, so name it like the input, or .txt", p.Extension)
	}
	return nil
}
