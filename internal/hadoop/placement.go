package hadoop

import (
	"archive/zip"
	"bytes"
	"context"
	"embed"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mrx/internal/storage/remote"
	"mrx/split"
)

// Hadoop asks YARN for the hosts that a job's input format names, and none of its
// own formats names hosts without reading their blocks. So mrx brings one. It is
// kept compiled, since neither building mrx nor running Hadoop needs a JDK.
//
//go:generate sh -c "javac --release 8 -proc:none -g:none -cp \"$(hadoop classpath)\" java/mrx/PlacedLines.java"
//go:embed java/mrx/PlacedLines.class
var classes embed.FS

const (
	placedFormat = "mrx.PlacedLines"
	jarName      = "mrx.jar"
	hostsSuffix  = ".hosts"
	// mostHosts is below the number at which Hadoop cuts the list, or in old releases fails the job.
	mostHosts = 8
)

// writeJar puts the input format where Hadoop's command runs.
func (e *Engine) writeJar() error {
	var jar bytes.Buffer
	w := zip.NewWriter(&jar)
	root, err := fs.Sub(classes, "java")
	if err != nil {
		return err
	}
	if err := errors.Join(w.AddFS(root), w.Close()); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(e.local.path, jarName), jar.Bytes(), 0o600)
}

// placeInput has the input cut by its blocks.
func (j *Job) placeInput() {
	if j.engine.runsHere() {
		return
	}
	var total int64
	for input := range j.sides {
		total += j.source.Unread(input)
	}
	j.source.Placer = &split.Placer{
		Blocks: remote.Blocks,
		Usable: func(remote.DataNode) bool { return true },
		Least:  max(j.SplitSize*4/5, total/mostSplits),
	}
}

// holders returns the DataNodes that have a split, or the staged copy of it.
func (j *Job) holders(ctx context.Context, s split.Split) []remote.DataNode {
	s.Pieces = slices.Clone(s.Pieces)
	for i, piece := range s.Pieces {
		if at, copied := j.engine.copies[piece.File]; copied {
			s.Pieces[i] = split.Piece{File: split.File{File: *at.File}, Start: at.Offset + piece.Start, End: at.Offset + piece.End}
		}
	}
	return j.source.Placer.Holders(ctx, s)
}

// writeHosts writes a line for each of the manifest's.
func writeHosts(w io.Writer, tasks []mapTask) error {
	for _, t := range tasks {
		var names []string
		for _, node := range t.Holders[:min(len(t.Holders), mostHosts)] {
			names = append(names, node.Name)
		}
		if _, err := io.WriteString(w, strings.Join(names, ",")+"\n"); err != nil {
			return err
		}
	}
	return nil
}
