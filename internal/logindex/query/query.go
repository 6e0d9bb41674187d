// Package query reads the words of a search, and finds the lines that match them.
package query

import (
	"errors"
	"fmt"
	"strings"

	"mrx/internal/base/hint"
	"mrx/internal/logindex/words"
)

// Query matches the lines that match each of its clauses. An empty one matches all.
type Query []Clause

// Clause matches the lines that match any of its terms.
type Clause []Term

// Term is a text to find between word borders, in any letter case.
type Term struct {
	Text   []byte // in lower case
	Prefix bool   // no border is needed after it
	Not    bool
}

// Parse reads a query from a command's arguments. NOT binds tightest, then OR.
func Parse(args []string) (Query, error) {
	var q Query
	terms := make([]Term, 0, len(args)) // of all clauses
	var not bool
	joiner, waiting := "", "" // the operator between two terms, and any that still needs its term
	for _, arg := range args {
		switch arg {
		case "NOT":
			not, waiting = !not, arg
		case "OR", "AND":
			if len(q) == 0 || waiting != "" {
				return nil, fmt.Errorf("%s needs a word before it; to find the word itself, write %s", arg, strings.ToLower(arg))
			}
			joiner, waiting = arg, arg
		default:
			term, err := parseTerm(arg)
			if err != nil {
				return nil, err
			}
			if term.Not = not; joiner != "OR" {
				q = append(q, nil)
			}
			terms = append(terms, term)
			q[len(q)-1] = terms[len(terms)-1-len(q[len(q)-1]):]
			not, joiner, waiting = false, "", ""
		}
	}
	if waiting != "" {
		return nil, fmt.Errorf("%s needs a word after it; to find the word itself, write %s", waiting, strings.ToLower(waiting))
	}
	return q, nil
}

func parseTerm(arg string) (Term, error) {
	text, prefix := strings.CutSuffix(arg, "*")
	if literal, escaped := strings.CutSuffix(arg, `\*`); escaped {
		text, prefix = literal+"*", false
	}
	switch {
	case text == "":
		return Term{}, errors.New("a word of the query is empty; --all gives every line")
	case strings.Contains(text, "\n"):
		return Term{}, fmt.Errorf("%s holds a line end, which no line does; join the words with OR", hint.Value(arg))
	}
	return Term{Text: words.Lower(nil, []byte(text)), Prefix: prefix}, nil
}
