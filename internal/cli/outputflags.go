package cli

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/term"

	"mrx/internal/job"
	"mrx/internal/output/encode"
	"mrx/split/detect"
)

// mostParts keeps a part's name to five digits.
const mostParts = 100000

// chart is the value of --to that draws a table's rows as bars.
const chart job.Format = "chart"

// outputFlags declares where the result goes and in what form.
func (e *jobFlags) outputFlags(f *flagSet) {
	w := &e.Job.Writing
	f.group("output", func(f *flagSet) {
		f.path(&e.Output, "output,o", "PATH", "write to PATH, all or nothing; .gz and .zst compress")
		choiceFlag(f, &w.Format, "to", "the format of the result; by default that of -o, else of the input",
			job.CSV, job.TSV, job.JSONL, job.JSON, job.Parquet, job.Table, chart)
		oppositeFlags(f, &w.Header, [2]job.Choice{job.No, job.Yes}, [2]string{"bare", "names"},
			[2]string{"leave out the header row", "add a header row"})
		e.peerOutputFlag(f)
		e.partFlags(f)
		f.texts(&w.PartitionBy, "partition-by", "E", "write a folder E=VALUE for each value; with --parts, choose each row's part by a hash of E")
	})
}

func (e *jobFlags) partFlags(f *flagSet) {
	w := &e.Job.Writing
	countFlag(f, &w.Parts, 1, mostParts, "parts", "write a directory of N files, and _SUCCESS")
	choiceFlag(f, &w.Compress, "compress", "compress the output", string(encode.Gzip), string(encode.Zstd))
}

// resolveOutputFlags checks the output flags against each other, and fills in what follows from them.
func (e *jobFlags) resolveOutputFlags() error {
	w := &e.Job.Writing
	e.Chart = w.Format == chart
	if e.Chart {
		w.Format = job.Table
	}
	if err := e.resolveOutputNames(); err != nil {
		return err
	}
	if e.Peers.Output != "" {
		return e.resolvePeerOutput()
	}
	switch named := string(encode.CodecOfName(e.Output)); {
	case w.Parts > 0 && (e.Output == "" || e.Output == "-"):
		return errors.New("--parts needs a directory: add -o DIR")
	case w.Folders() && (e.Output == "" || e.Output == "-"):
		return errors.New("--partition-by needs a directory: add -o DIR")
	case !w.Directory() && w.Compress == "":
		w.Compress = named
	case !w.Directory() && named != "" && named != w.Compress:
		return fmt.Errorf("--compress %s contradicts the name %s", w.Compress, e.Output)
	}
	return nil
}

// resolveOutputNames takes the format that -o names, and refuses a name that would be a lie.
func (e *jobFlags) resolveOutputNames() error {
	if e.Job.Index != nil || e.Job.Streaming != nil {
		return nil // their directories have a form of their own
	}
	w := &e.Job.Writing
	w.Named = detect.FormatOfName(e.Output)
	switch encode.Extension(e.Output) {
	case ".json":
		w.Named = job.JSON
	case ".parquet", ".pq":
		w.Named = job.Parquet
	}
	if err := e.checkParquet(); err != nil {
		return err
	}
	if p, unkept := encode.Unkept(e.Output); unkept && (!p.Text || w.Format == "") {
		return fmt.Errorf("mrx does not write %s files; %s", p.Extension, p.Instead)
	}
	if p, unkept := encode.Unkept(e.Rejects); unkept {
		return fmt.Errorf("mrx does not write %s files; --rejects keeps records as they were read, so name it like the input, or .txt", p.Extension)
	}
	return nil
}

// checkParquet refuses output that would not be the Parquet that it is taken for.
func (e *jobFlags) checkParquet() error {
	switch w, rejects := e.Job.Writing, encode.Extension(e.Rejects); {
	case rejects == ".parquet" || rejects == ".pq":
		return errors.New("--rejects keeps records as text, so name it like a text input, or .txt")
	case w.Named == job.Parquet && !w.Parquet():
		return fmt.Errorf("--to contradicts the name %s", e.Output)
	case !w.Parquet():
	case w.Compress != "" || encode.CodecOfName(e.Output) != encode.Plain:
		return errors.New("a Parquet file is compressed inside, and readers cannot open one that is compressed again; leave out --compress, .gz or .zst")
	case (e.Output == "" || e.Output == "-") && !e.explain && term.IsTerminal(int(os.Stdout.Fd())):
		return errors.New("a Parquet file is not for a terminal; name one with -o")
	}
	return nil
}
