package plan

import (
	"cmp"
	"strings"

	"mrx/internal/job"
	"mrx/internal/lang/expr"
	"mrx/internal/output"
)

// finish plans the parts, and how the last stage writes the result.
func (b *builder) finish() error {
	partitionBy, err := parseKeys("--partition-by", b.Job.Writing.PartitionBy, expr.ParseList)
	if err != nil {
		return err
	}
	if partitionBy != nil && !b.partitioned {
		if b.side.Part, err = b.overResult(partitionBy, expr.AsIs); err != nil {
			return err
		}
		if _, err := b.pass(Sort); err != nil {
			return err
		}
	}
	keepsLines := b.holdsLines() && b.keepsLines()
	if b.side.Piped && !keepsLines {
		b.idle = false
	}
	if err := b.settle(); err != nil {
		return err
	}
	last, first := b.lastStage(), b.Firsts[0]
	last.Last = true
	if keepsLines {
		return b.finishLines()
	}
	b.chooseStyle()

	if b.columns == nil {
		// Binding a field is what makes the last stage pass it on.
		items := []expr.Item{{Expr: recordNode()}}
		if !b.holdsLines() && b.keepsRecords() {
			last.Raw = last.rawForm()
		} else {
			if err := b.admit(b.side.Input.spreadWidth()); err != nil {
				return err
			}
			items = b.side.Input.spread(false)
			b.setColumns(b.side.Input, items)
		}
		if _, err := b.side.addAll(items, expr.AsIs); err != nil {
			return err
		}
	}
	for _, c := range b.columns {
		b.Style.Names = append(b.Style.Names, c.name)
	}
	b.Style.LoneText = len(b.columns) == 1 && first.Format.Family() == job.Text
	b.Preamble = b.preamble(last.Raw != NotRaw)
	return nil
}

// finishLines has a command's lines leave as it wrote them.
func (b *builder) finishLines() error {
	b.Style.Format, b.lastStage().Raw = job.TSV, RawValue
	if b.Job.Writing.Header == job.Yes {
		b.Preamble = KeyName + "\t" + ValueName + "\n"
	}
	if b.Job.Writing.Format == job.TSV {
		b.Extension = ".tsv"
	}
	_, err := b.side.add(expr.Output{Expr: recordNode()})
	return err
}

func (b *builder) chooseStyle() {
	first, writing := b.Firsts[0], b.Job.Writing
	if first.Format == job.Lines || first.Format == job.Tera {
		writing.Named = "" // sort's output is its input's lines, whatever it is called
	}
	usual := first.Format
	if !usual.Delimited() && usual != job.JSONL {
		usual = job.TSV
	}
	b.Style.Format = cmp.Or(writing.Format, writing.Named, usual)
	if b.Style.Sep = ','; first.Format == job.CSV && writing.Format == "" {
		b.Style.Sep = first.Sep
	}
	if asked := cmp.Or(writing.Format, writing.Named, first.Format); asked.Family() == job.CSV || asked == job.JSONL {
		b.Extension = "." + string(asked)
	}
}

// keepsRecords reports whether the input's records are already in the output's format.
func (b *builder) keepsRecords() bool {
	switch first := b.Firsts[0]; first.Format {
	case job.CSV:
		return b.Style.Format == job.CSV && b.Style.Sep == first.Sep
	case job.TSV, job.JSONL:
		return b.Style.Format == first.Format
	default:
		return b.Style.Format == job.TSV
	}
}

func (b *builder) preamble(raw bool) string {
	first, choice := b.Firsts[0], b.Job.Writing.Header
	hadHeader := false
	for _, layout := range b.Firsts {
		hadHeader = hadHeader || layout.Header != ""
	}
	if choice == job.No || choice == job.Unset && !hadHeader && b.Style.Format != job.Table {
		return ""
	}
	style := b.Style
	if raw && hadHeader {
		header := first.Header
		if !strings.HasSuffix(header, string(first.Newline)) {
			header += first.LineEnd
		}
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
	return string(output.NewEncoder(style).AppendHeader(nil))
}
