package split

import (
	"errors"

	"mrx/internal/job"
	"mrx/split/detect"
)

// detect finds the layout of an input from its head.
func (r Rules) detect(name string, head []byte, whole bool) (job.Layout, error) {
	if !r.Reading.EveryLine {
		return detect.Layout(name, head, whole, r.Reading, r.Needs, r.First)
	}
	lines := job.Layout{Format: job.Lines, Newline: '\n', LineEnd: "\n"}
	if len(r.Needs.Names) == 0 && r.Needs.MaxPosition == 0 {
		lines.Fields = &job.Layout{Format: job.Text, Newline: '\n', LineEnd: "\n"}
		return lines, nil
	}
	// No line is refused, so a file that has no clear layout just has no fields.
	fields, err := detect.Layout(name, head, whole, r.Reading, r.Needs, nil)
	if err == nil {
		lines.Fields = &fields
	} else if errors.Is(err, detect.ErrShortHead) || errors.As(err, new(detect.WidthError)) {
		return lines, err
	}
	return lines, nil
}

// Text returns a batch's records as they were read, and the file that they are from.
func (b *Batch) Text() (text []byte, file string, layout job.Layout) {
	return b.data[b.Starts[0]:b.Ends[b.Len-1]], b.file, b.layout
}
