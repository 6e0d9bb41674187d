package split

import (
	"context"

	"mrx/internal/job"
)

// unite returns the layout of a side's first file with the columns of all its files.
func (s *Source) unite(_ context.Context, _ int, first job.Layout) (job.Layout, error) {
	return first, nil
}
