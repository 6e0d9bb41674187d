package publish

import (
	"io"

	"mrx/internal/storage/remote"
	"mrx/internal/storage/scratch"
)

// stored is a file or a directory of parts in HDFS or S3.
type stored struct {
	target Target
	output remote.Output
}

func newStored(target Target) (sink, error) {
	if target.Scratch == nil {
		target.Scratch = scratch.New(nil)
	}
	output, err := remote.Create(target.Path, target.isDirectory(), target.Scratch)
	return &stored{target, output}, err
}

func (s *stored) open(i int) (io.Writer, error) {
	if !s.target.isDirectory() {
		return s.output.Next("")
	}
	return s.output.Next(s.target.PartName(i))
}

func (s *stored) flush(bool) error { return s.output.Flush() }
func (s *stored) release()         { s.output.Release() }

func (s *stored) publish() error {
	if s.target.isDirectory() {
		// The mark of success counts as an empty part after the last.
		if _, err := s.open(s.target.Parts); err != nil {
			return err
		}
		if err := s.output.Flush(); err != nil {
			return err
		}
	}
	return s.output.Publish()
}
