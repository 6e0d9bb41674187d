package expr

import (
	"strings"

	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
	"mrx/internal/value/timestamp"
)

const typeInteger, typeDecimal, typeTime, typeBoolean, typeText = "integer", "decimal", "time", "boolean", "text"

func buildTypeof(c *compiler, k call) *term {
	x := c.spelled(k.args[0])
	t := c.derive(column.Text, &x)
	return t.byRow(func(row int32) (string, column.Tag, error) {
		if name := typeOf(x, row, c.calendar(t.frame)); name != "" {
			return name, column.String, nil
		}
		return "", column.Absent, nil
	})
}

// typeOf names the narrowest type that one text value fits, or is empty for a missing one.
func typeOf(x *term, row int32, cal timestamp.Calendar) string {
	text := strings.TrimSpace(x.Text[row])
	switch n, status := x.parse(row); {
	case status == decimal.Missing:
		return ""
	case status == decimal.OK && n.WrittenWhole() && !strings.ContainsAny(text, "eE"):
		return typeInteger
	case status == decimal.OK || !decimal.ParseInfinity(text).Missing():
		return typeDecimal
	case strings.EqualFold(text, "true") || strings.EqualFold(text, "false"):
		return typeBoolean
	}
	if _, isTime := timestamp.ParseDate(text, cal); isTime {
		return typeTime
	}
	return typeText
}
