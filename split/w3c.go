package split

import (
	"mrx/internal/job"
	"mrx/split/detect"
)

// isW3C reports whether a plain file is read as a W3C log. Any line of one may
// rename the fields of those after it, so it is read from its front, as an archive is.
func (r Rules) isW3C(file File, opened Bytes) bool {
	if known := detect.KnownFormat(file.Name, r.Reading, r.Needs); known != "" || r.Reading.EveryLine {
		return known == job.W3C && !r.Reading.EveryLine
	}
	const longestHead = 4 * detect.HeadSize
	layout, _, _ := r.layout(file.Name, &readWindow{source: content(file, opened)}, longestHead)
	return layout.Format == job.W3C
}
