package plan

import (
	"fmt"
	"strconv"
	"strings"

	"mrx/internal/job"
	"mrx/internal/lang/expr"
)

// Explain describes what was found of the input, and the stages that will run.
func (p *Plan) Explain() string {
	var b strings.Builder
	for i, layout := range p.Firsts {
		if len(p.Firsts) > 1 {
			b.WriteString([]string{"left\n", "right\n"}[i])
		}
		explainLayout(&b, layout)
	}
	for i, stage := range p.Stages {
		fmt.Fprintf(&b, "stage %d:   %s\n", i+1, stage.explain())
	}
	if p.Stages[len(p.Stages)-1].Raw != NotRaw {
		b.WriteString("output:    whole records, as they were read\n")
	} else {
		fmt.Fprintf(&b, "output:    %s: %s\n", p.Style.Format, strings.Join(p.Style.Names, ", "))
	}
	return b.String()
}

func explainLayout(b *strings.Builder, layout job.Layout) {
	fmt.Fprintf(b, "format:    %s\n", layout.Format)
	switch layout.Framing {
	case job.Elements:
		b.WriteString("records:   the elements of an array\n")
	case job.Values:
		b.WriteString("records:   values, wherever the lines end\n")
	case job.OnePerLine:
	}
	if layout.Preamble > 0 {
		fmt.Fprintf(b, "preamble:  %d of the first lines\n", strings.Count(layout.Titles[:layout.Preamble], string(layout.Newline)))
	}
	if layout.Format.Delimited() {
		header := "none"
		if layout.Header != "" {
			header = fmt.Sprintf("line %d", layout.StartLines)
		}
		sep := strconv.Quote(layout.Sep)
		fmt.Fprintf(b, "separator: '%s'\nheader:    %s\n", sep[1:len(sep)-1], header)
		if layout.TitleRows > 0 {
			fmt.Fprintf(b, "titles:    %d above the header\n", layout.TitleRows)
		}
	}
	switch {
	case layout.Names != nil:
		fmt.Fprintf(b, "columns:   %s\n", strings.Join(layout.Names, ", "))
	case layout.Width > 0:
		fmt.Fprintf(b, "columns:   field(1) to field(%d)\n", layout.Width)
	}
}

func (s *Stage) explain() string {
	if s.Piping != nil {
		return s.Piping.Explain(s)
	}
	var steps []string
	add := func(format string, args ...any) { steps = append(steps, fmt.Sprintf(format, args...)) }
	side := s.Sides[0]
	if side.Spec.Where != nil {
		add("keep where %s", side.Spec.Where.Text)
	}
	if s.Hashed() {
		add("hash %s to a part", side.explain(side.Part))
	}
	switch key := side.explain(side.Key); {
	case s.Shape == Join:
		add("%s join on %s", s.Pairing.How, key)
	case key != "":
		add("group by %s", key)
	case s.Shape == Map:
		add("pass rows on in input order")
	case s.Lines != nil:
		add("sort lines")
	}
	if len(side.Order) > 0 {
		add("sort by %s", side.explain(side.Order))
	}
	for _, r := range s.Reducers {
		how := "combined in the map"
		if r.NewStreamer() != nil {
			how = "from sorted values"
		}
		if len(r.Args) == 0 {
			add("%s, %s", r.Def.Name, how)
		} else {
			add("%s(%s), %s", r.Def.Name, side.explain(r.Args), how)
		}
	}
	if s.PerKey != job.NoLimit {
		add("keep %d of each key", s.PerKey)
	}
	if s.Limit != job.NoLimit {
		add("keep the first %d", s.Limit)
	}
	return strings.Join(steps, "; ")
}

func (s *Side) explain(outputs []int) string {
	texts := make([]string, len(outputs))
	for i, at := range outputs {
		out := s.Spec.Outputs[at]
		switch n := out.Expr; {
		case n.Text != "":
			texts[i] = n.Text
		case n.Op == expr.OpInput && n.Index < len(s.Input.names):
			texts[i] = s.Input.names[n.Index]
		default:
			texts[i] = "the place in the input"
		}
		if out.Desc {
			texts[i] += " desc"
		}
	}
	return strings.Join(texts, ", ")
}
