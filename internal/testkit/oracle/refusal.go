package oracle

import (
	"regexp"
	"slices"
	"strings"
)

// refuse stops the job with a message that has the given words, unless it has stopped already.
func (t *tally) refuse(words string) {
	if t.failure == "" {
		t.failure = words
	}
}

var digit = regexp.MustCompile(`\d`)

// judgeOrder refuses an order by a column of numbers and quantities, which their bytes would misplace.
func (t *tally) judgeOrder(o ordering, entries []entry) {
	for i := range o {
		shapes, cure := map[string]bool{}, ""
		isText := slices.ContainsFunc(entries, func(e entry) bool {
			switch v := e.order[i]; {
			case v.kind != textKind && v.kind != literalKind || v.missing:
			case v.rat != nil:
				shapes["a number"] = true
			case parseQuantity(v.text) != nil || parseInfinity(v.text) != nil:
				shapes[digit.ReplaceAllString(v.text, "0")], cure = true, "quantity("
			default:
				return true
			}
			return false
		})
		if !isText && cure != "" && len(shapes) > 1 {
			t.refuse(cure)
		}
	}
}

// mayBeNamibia reports whether the values have both NA and text that is no number, quantity, date or truth value.
func mayBeNamibia(values []value) bool {
	return slices.ContainsFunc(values, func(v value) bool { return v.text == "NA" }) &&
		slices.ContainsFunc(values, func(v value) bool {
			return !v.missing && v.rat == nil && v.iso == "" && parseInfinity(v.text) == nil && parseQuantity(v.text) == nil &&
				!strings.EqualFold(v.text, "true") && !strings.EqualFold(v.text, "false")
		})
}

// drawSlip draws a job that is valid but was surely meant otherwise, over records that name their fields.
func (c *drawing) drawSlip(in *input) table {
	c.add("run")
	from := c.scope(in.columns)
	switch {
	case in.name == "jsonl" && c.oneIn(2):
		c.add("--map", "r = req", "then", "--where", "r.size > 0", "--key", "r.sise", "--reduce", "count")
		c.refuse("r.sise")
	case in.header != "" && c.oneIn(2):
		c.add("--key", "user", "--reduce", oneOf(c.dice, "distinct", "mode", "first")+`("price")`)
		c.refuse(`field("price")`)
		c.Want.Misuse = true
	default:
		c.add("--reduce", "count("+from.condition(1).source+")")
		c.refuse("sum(")
		c.Want.Misuse = true
	}
	return table{}
}
