package cli

import (
	"path/filepath"
	"slices"
	"strings"

	"mrx/internal/job"
)

// nameFiles ships each path under its base name, and also as it stands if a command says it so.
func nameFiles(paths []string, steps []job.Step) (files []job.File) {
	for _, path := range paths {
		files = append(files, job.File{Name: filepath.Base(path), Path: path})
		name := filepath.Clean(path)
		says := func(s job.Step) bool { return strings.Contains(s.MapCmd+" "+s.CombineCmd+" "+s.ReduceCmd, name) }
		if filepath.IsLocal(name) && slices.ContainsFunc(steps, says) {
			files = append(files, job.File{Name: name, Path: path})
		}
	}
	return files
}
