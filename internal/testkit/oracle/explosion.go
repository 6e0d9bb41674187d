package oracle

import (
	"regexp"
	"strings"
)

// explosion turns one record into many. Its piece reads the one at hand.
type explosion struct {
	piece expr
	cut   func(*row) []value
}

func currentPiece(r *row) value { return r.piece }

func (s scope) explosion() *explosion {
	x, found := s.column(sentenceRole, listRole, arrayRole)
	switch {
	case !found:
		return nil
	case x.role == arrayRole:
		piece := expr{source: call("each", x), role: codeRole, form: jsonForm, eval: currentPiece}
		return &explosion{piece, func(r *row) []value { return elements(x.eval(r)) }}
	case x.role == listRole:
		return cutting(call("split", x, `";"`), x, func(s string) []string { return strings.Split(s, ";") })
	case s.oneIn(3):
		re := regexp.MustCompile(`[a-z]+`)
		return cutting(call("matches", x, `"[a-z]+"`), x, func(s string) []string { return re.FindAllString(s, -1) })
	}
	return cutting(call("words", x), x, words)
}

func words(s string) []string {
	return strings.FieldsFunc(s, func(c rune) bool { return strings.ContainsRune(" \t\n\v\f\r", c) })
}

// cutting is an explosion of text, which makes nothing of an empty one.
func cutting(source string, x expr, cut func(string) []string) *explosion {
	return &explosion{expr{source: source, role: wordRole, eval: currentPiece}, func(r *row) []value {
		if whole := x.eval(r).asText().text; whole != "" {
			return mapped(cut(whole), text)
		}
		return nil
	}}
}
