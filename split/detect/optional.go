package detect

import (
	"slices"

	"mrx/internal/job"
	"mrx/split/format"
)

// adoptOptionalNames counts the bare words line, file and offset among the names
// that the job reads, if the input has such columns.
func (in *input) adoptOptionalNames(known job.Format, mayBeTable bool) {
	if len(in.needs.Optional) == 0 {
		return
	}
	columns := in.likelyNames(known, mayBeTable)
	for _, name := range in.needs.Optional {
		if _, err := format.FindName(columns, name); err == nil {
			in.needs.Names = append(slices.Clip(in.needs.Names), name)
		}
	}
}

// likelyNames returns the names that the input has if it is read by name.
func (in *input) likelyNames(known job.Format, mayBeTable bool) []string {
	switch {
	case in.first != nil:
		return in.first.Names // which the job was planned for
	case known.Delimited():
		t, err := in.findTable(known)
		if err != nil {
			return nil
		}
		return t.likelyHeader()
	case known != "":
		return nil
	}
	if log := in.logFormat(); log != "" {
		l, _ := in.layoutAs(log)
		return l.Names
	}
	if t, _ := in.bestTable(job.TSV); mayBeTable && t.width > 1 && len(t.rows) > 1 {
		if top, _ := t.belowTitles(); t.isSteady(top) && t.rows[top].width == t.width {
			return t.likelyHeader()
		}
	}
	return nil
}

func (t *table) likelyHeader() []string {
	if len(t.rows) == 0 || t.in.reading.Header == job.No {
		return nil
	}
	if top, v := t.belowTitles(); v != isData && t.in.admitCells(t.rows[top]) {
		return t.names(t.rows[top])
	}
	return nil
}
