package plan

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mrx/internal/job"
	"mrx/internal/lang/expr"
)

// Explain describes what was found of the input, and the stages that will run.
func (p *Plan) Explain() string {
	var b strings.Builder
	for i, input := range p.Inputs {
		switch {
		case len(p.Inputs) == 2:
			b.WriteString([]string{"left\n", "right\n"}[i])
		case len(p.Inputs) > 2:
			fmt.Fprintf(&b, "input %d\n", i+1)
		}
		explainLayout(&b, input.First)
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
		if layout.Units != "" {
			b.WriteString("units:     below the header\n")
		}
	}
	switch {
	case layout.Names != nil:
		fmt.Fprintf(b, "columns:   %s\n", strings.Join(layout.Names, ", "))
	case layout.Width > 0:
		fmt.Fprintf(b, "columns:   field(1) to field(%d)\n", layout.Width)
	}
	if len(layout.Folders) > 0 {
		fmt.Fprintf(b, "folders:   %s\n", strings.Join(layout.Folders, ", "))
	}
}

func (s *Stage) explain() string {
	if s.Piping != nil {
		return s.Piping.Explain(s)
	}
	var steps []string
	add := func(format string, args ...any) { steps = append(steps, fmt.Sprintf(format, args...)) }
	side := s.Sides[0]
	for _, link := range side.Chain() {
		if l := link.Lookup; l != nil {
			add("%s, looked up in the hash table of stage %d", l.explain(l.Left), l.Table+1)
		}
		if link.Spec.Where != nil {
			add("keep where %s", link.Spec.Where.Text)
		}
	}
	if s.Hashed() {
		add("hash %s to a part", side.explain(side.Part))
	}
	switch key := side.explain(side.Key); {
	case s.Shape == Join:
		add("%s, both sides sorted and partitioned", s.Pairing.explain(side))
	case s.IsTable:
		add("hold the right side as a hash table")
	case key != "":
		add("group by %s", key)
	case s.Shape == Map:
		add("pass rows on in input order")
	case s.Folders != nil:
		var names []string
		for _, f := range s.Folders {
			names = append(names, f.Column)
		}
		add("sort into a folder for each %s", strings.Join(names, ", "))
	case s.Lines != nil:
		add("sort lines")
	}
	if len(side.Order) > 0 {
		add("sort by %s", side.explain(side.Order))
	}
	for _, w := range slices.SortedFunc(slices.Values(s.Windows), func(a, b Window) int { return a.Column - b.Column }) {
		add("%s", w.explain())
	}
	for _, r := range s.Reducers {
		how := "combined in the map"
		if r.NewStreamer() != nil {
			how = "from all its values"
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

func (p *Pairing) explain(side *Side) string {
	text, keys := string(p.How)+" join", side.Key
	if p.AsOf {
		text, keys = text+" as of "+side.explain(keys[len(keys)-1:]), keys[:len(keys)-1]
	}
	if len(keys) > 0 {
		text += " on " + side.explain(keys)
	}
	return text
}
