package detect

import "mrx/internal/job"

// framedJSON returns the layout of JSON that does not have one record on each line.
func (in *input) framedJSON(job.Format) (l job.Layout, found bool, err error) { return l, false, nil }
