package job

import "cmp"

// Parquet reports whether the output is that.
func (w Writing) Parquet() bool { return cmp.Or(w.Format, w.Named) == Parquet }
