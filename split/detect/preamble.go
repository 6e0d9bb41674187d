package detect

import (
	"slices"
	"strings"

	"mrx/internal/job"
	"mrx/split/format"
)

// variantHeader starts the header of a VCF file.
const variantHeader = "#CHROM\t"

// skipPreamble moves the start past the remarks at the head of the input. The
// last of them stay if they are a table's header or first rows.
func (in *input) skipPreamble(known job.Format) error {
	var last string
	// rows is where the run of remarks starts that ends with last and may be rows.
	end, lastStart, rows := in.start, in.start, -1
	at := in.start
	for at < len(in.text) {
		line, complete := in.lineAt(at)
		if in.isComment(line) || strings.TrimSpace(line) == "" {
			at += len(line)
			continue
		}
		if !format.IsRemark(line) {
			break
		}
		if strings.HasPrefix(line, variantHeader) && (known == "" || known.Delimited()) {
			in.start, in.tabbed = at, true
			return nil
		}
		if !format.MayBeRow(line) {
			rows = -1
		} else if rows < 0 {
			rows = at
		}
		at += len(line)
		if complete {
			last, lastStart, end = line, at-len(line), at
		}
	}
	if last == "" {
		return nil
	}
	if _, complete := in.lineAt(at); !complete {
		// So many lines that look like rows are rows, such as a list of hashtags.
		likeRows := rows == in.start && (!strings.Contains(last, " ") || strings.ContainsAny(last, separators))
		if likeRows && len(in.text) >= patience {
			return nil
		}
		return ErrShortHead
	}
	in.tabbed = in.tabbed || slices.ContainsFunc([]string{"track ", "browser ", "##gff-version"}, in.startsWith)
	in.start = end
	if known == "" && in.logFormat() == "" || known.Delimited() {
		if rows < 0 {
			rows = lastStart
		}
		in.start = in.tableStart(known, rows, lastStart)
	}
	return nil
}

func (in *input) startsWith(prefix string) bool { return strings.HasPrefix(in.text[in.start:], prefix) }

// tableStart returns where a table starts that has remarks above in.start. Those
// from the offset from on may be its rows, and last is where the last one starts.
func (in *input) tableStart(known job.Format, from, last int) int {
	below := in.likelyTable(known)
	if len(below.rows) == 0 {
		if line, _ := in.lineAt(last); format.MayBeRow(line) {
			return from
		}
		return in.start
	}
	if _, hits := below.namedRow(); hits > 0 {
		return in.start
	}
	top, v := below.belowTitles()
	r := below.measure(in.text, last)
	named := below.hits(r, in.needs.Names) > 0
	fits := func(r row) bool { return r.width == below.width && r.end() <= in.start }
	switch {
	case named && (fits(r) || in.reading.Ragged):
		return last
	case v == isHeader || !fits(r) || known == "" && r.width == 1:
		return in.start
	case !format.MayBeRow(r.text):
		// numpy writes its header so, but a sentence may have a comma too.
		isProse := !strings.HasPrefix(r.text, "# ") || r.width == 1 || below.spacedOut(r) && !below.spacedOut(below.rows[top])
		if isProse || in.reading.Header == job.No || !below.hasOnlyLabels(r) || in.reading.Header == job.Yes && v != isData {
			return in.start
		}
		return last
	}
	// A remark of only labels, above values, is the header. Otherwise those that fit are rows.
	for last > from && (v != isData || !below.hasOnlyLabels(r)) {
		r = below.measure(in.text, format.FooterStart(in.text[:last], in.newline, 1))
		if !fits(r) {
			break
		}
		last = r.start
	}
	return last
}

// likelyTable samples the input as the table that it is, if it is one.
func (in *input) likelyTable(known job.Format) *table {
	if known != "" {
		if t, err := in.findTable(known); err == nil {
			return t
		}
	}
	t, _ := in.bestTable(job.TSV)
	return t
}

// preamble returns a copy of the remarks above the start, less comments.
func (in *input) preamble() string {
	if in.reading.Comment == "" {
		return strings.Clone(in.text[in.top:in.start])
	}
	var kept strings.Builder
	for at := in.top; at < in.start; {
		line, _ := in.lineAt(at)
		at += len(line)
		if !in.isComment(line) {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// isLaterRemark reports whether the line at an offset below a preamble is one
// more of its kind, and so no evidence.
func (in *input) isLaterRemark(at int) bool {
	return in.top < in.start && at > in.start && format.IsRemark(in.text[at:min(len(in.text), at+64)])
}

// isAlignmentHeader reports whether text starts with a line of a SAM file's header.
func isAlignmentHeader(text string) bool {
	kind, rest, _ := strings.Cut(text[:min(len(text), len("@HD\tVN:"))], "\t")
	return kind == "@CO" && rest != "" || slices.Contains([]string{"@HD", "@SQ", "@RG", "@PG"}, kind) && strings.HasSuffix(rest, ":")
}

// alignmentLayout reads a SAM file as text below a preamble. It is no table,
// since each row ends in any number of tags, and no read's name starts with @.
func (in *input) alignmentLayout() (job.Layout, error) {
	for {
		line, complete := in.lineAt(in.start)
		if !complete {
			return job.Layout{}, ErrShortHead
		}
		if !strings.HasPrefix(line, "@") {
			break
		}
		in.start += len(line)
	}
	l := in.layoutFrom(job.Text, in.start)
	if in.needs.AllFields && in.first == nil {
		l.Width = in.mostFields()
	}
	return l, nil
}

// isTabbedName reports whether a name is that of a genome's features, whose
// cells are cut at tabs and may hold blanks.
func isTabbedName(name string) bool {
	return slices.Contains([]string{".bed", ".bedgraph", ".narrowpeak", ".broadpeak", ".gff", ".gff3", ".gtf"}, extension(name))
}
