package plan

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"mrx/internal/job"
	"mrx/internal/lang/expr"
	"mrx/internal/output/encode"
)

// ErrLinesAsArray refuses the name .json for a result that is not rows.
var ErrLinesAsArray = errors.New("a .json file holds one JSON array, and this job writes lines as they are; " +
	"give the output another name, such as .jsonl or .txt (mrx sort --by sorts the records of JSON)")

// isVerbatim reports whether the format is sort's, whose output is its input's bytes.
func isVerbatim(f job.Format) bool { return f == job.Lines || f == job.Tera }

// finish plans the parts, and how the last stage writes the result.
func (b *builder) finish() {
	switch partitionBy := b.query.partitionBy; {
	case partitionBy == nil || b.partitioned:
	case b.Job.Writing.Folders():
		b.sortIntoFolders(partitionBy)
	default:
		b.side.Part = b.overResult("--partition-by", partitionBy, expr.AsIs)
		b.pass(Sort)
	}
	keepsLines := b.holdsLines() && b.keepsLines()
	if w := b.Job.Writing; w.Format == "" && w.Named == job.JSON && (keepsLines || isVerbatim(b.first().Format)) {
		failIf(ErrLinesAsArray)
	}
	if b.side.Piped && !keepsLines {
		b.passThrough = false
	}
	if !keepsLines {
		b.chooseStyle()
		b.passCells()
	}
	b.flush()
	last, first := b.lastStage(), b.first()
	last.Last = true
	if keepsLines {
		b.finishLines()
		return
	}
	if b.columns == nil {
		// Binding a field is what makes the last stage pass it on.
		items := []expr.Item{{Expr: recordNode()}}
		if !b.holdsLines() && b.side.Input.source().joined == nil && b.keepsRecords() {
			last.Raw = last.rawForm()
		} else {
			b.admitColumns(b.side.Input.spreadWidth())
			items = b.side.Input.spread(false)
			b.setColumns(b.side.Input, items)
		}
		b.side.addAll(items, expr.AsIs)
	}
	for _, c := range b.columns {
		if err := encode.CheckUTF8(c.name); err != nil && b.Style.IsJSON() {
			failf("the column name %w", err)
		}
		b.Style.Names = append(b.Style.Names, c.name)
	}
	b.Style.LoneText = len(b.columns) == 1 && first.Format.Family() == job.Text
	b.Preamble = b.preamble(last.Raw != NotRaw)
	b.planParquet()
}

// finishLines has a command's lines leave as it wrote them.
func (b *builder) finishLines() {
	b.Style.Format, b.lastStage().Raw = job.TSV, RawValue
	if b.Job.Writing.Header == job.Yes {
		b.Preamble = KeyName + "\t" + ValueName + "\n"
	}
	if b.Job.Writing.Format == job.TSV {
		b.Extension = ".tsv"
	}
	b.side.addExpr(recordNode())
}

func (b *builder) chooseStyle() {
	first, writing := b.first(), b.Job.Writing
	if isVerbatim(first.Format) {
		writing.Named = ""
	}
	if first.Format == job.Parquet {
		first.Format, first.Sep = job.CSV, "," // which its rows are written as
	}
	usual := first.Format
	if !usual.Delimited() && usual != job.JSONL {
		usual = job.TSV
	}
	b.Style.Format = cmp.Or(writing.Format, writing.Named, usual)
	b.Style.Sep = ","
	if first.Format == job.CSV && writing.Format == "" {
		b.Style.Sep = first.Sep
	}
	if asked := cmp.Or(writing.Format, writing.Named, first.Format); asked.Family() == job.CSV || asked == job.JSONL || asked == job.JSON {
		b.Extension = "." + string(asked)
	}
}

// keepsRecords reports whether the input's records are already in the output's format.
func (b *builder) keepsRecords() bool {
	first := b.first()
	if first.Irregular() && b.Job.Writing.Format != "" {
		return false // --to writes such a table in the usual form
	}
	switch first.Format {
	case job.CSV:
		return b.Style.Format == job.CSV && b.Style.Sep == first.Sep
	case job.TSV:
		return b.Style.Format == job.TSV
	case job.JSONL:
		return b.Style.IsJSON()
	case job.Parquet:
		return false
	default:
		return b.Style.Format == job.TSV
	}
}

// hasNames reports whether the result's columns have names: from the input, or
// from the user, who left none to be called by its position.
func (b *builder) hasNames() bool {
	if slices.ContainsFunc(b.Inputs, func(in job.Input) bool { return len(in.First.Names) > 0 }) {
		return true
	}
	return slices.ContainsFunc(b.query.steps, namesColumn) && !slices.ContainsFunc(b.Style.Names, func(name string) bool {
		return strings.HasPrefix(name, "$") || strings.HasPrefix(name, "field(")
	})
}

// namesColumn reports whether a step has an item with `name =`.
func namesColumn(s step) bool {
	items := slices.Concat(s.key, s.values, s.reduce, s.rename)
	return slices.ContainsFunc(items, func(item expr.Item) bool { return item.Name != "" })
}

func (b *builder) preamble(raw bool) string {
	first, choice := b.first(), b.Job.Writing.Header
	if raw && b.Job.Sort != nil && choice == job.Unset && first.Header == "" && first.Preamble > 0 && b.Style.Format != job.JSON {
		return first.Titles
	}
	hadHeader := slices.ContainsFunc(b.Inputs, func(in job.Input) bool { return in.First.Header != "" })
	usual := hadHeader || b.Style.Format == job.Table || b.Style.Format == job.CSV && b.hasNames()
	if choice == job.No || choice == job.Unset && !usual {
		return ""
	}
	style := b.Style
	if raw && hadHeader {
		header := first.Header
		if !strings.HasSuffix(header, string(first.Newline)) {
			header += first.LineEnd
		}
		header += first.Units
		if b.Job.Sort != nil {
			return first.Titles + header
		}
		return header
	}
	if raw {
		if !first.Format.Delimited() {
			style.Names = append(style.Names, "line")
		}
		for i := 0; first.Format.Delimited() && i < first.Width; i++ {
			style.Names = append(style.Names, positionName(i+1))
		}
	}
	if len(style.Names) == 0 {
		return ""
	}
	return string(encode.NewEncoder(style).AppendHeader(nil))
}
