package cli

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/term"

	"mrx/internal/job"
	"mrx/internal/output/encode"
)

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
