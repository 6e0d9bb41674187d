// Package query reads the words and the pattern of a search, and finds the
// lines that match them.
package query

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mrx/internal/base/hint"
	"mrx/internal/lang/pattern"
	"mrx/internal/logindex/words"
)

// Query matches the lines that match each of its clauses, and its pattern if it
// has one. The zero Query matches all. Goroutines may share one.
type Query struct {
	Clauses []Clause
	Pattern *pattern.Pattern
	// Implied are clauses that each line which matches the pattern matches too.
	Implied []Clause
}

// Clause matches the lines that meet any of its conditions.
type Clause []Condition

// Condition is met by a line that has one of the terms, or with Not by a line that has none.
type Condition struct {
	*Terms
	Not bool
}

// Term is a text to find between word borders, in any letter case.
type Term struct {
	Text string // in lower case
	// OpenStart and OpenEnd say that no border is needed there, as in '*text' and 'text*'.
	OpenStart, OpenEnd bool
}

// Parse reads a query from a command's arguments. NOT binds tightest, then OR.
func Parse(args []string) (Query, error) {
	var p parser
	not := false
	joiner, waiting := "", "" // the operator between two terms, and any that still needs its term
	for i, arg := range args {
		switch arg {
		case "NOT":
			not, waiting = !not, arg
		case "OR", "AND":
			if i == 0 || waiting != "" {
				return Query{}, fmt.Errorf("%s needs a word before it; to find the word itself, write %s", arg, strings.ToLower(arg))
			}
			joiner, waiting = arg, arg
		default:
			term, err := ParseTerm(arg)
			if err != nil {
				return Query{}, err
			}
			if joiner != "OR" {
				p.endClause()
			}
			if not {
				p.unwanted = append(p.unwanted, term)
			} else {
				p.wanted = append(p.wanted, term)
			}
			not, joiner, waiting = false, "", ""
		}
	}
	if waiting != "" {
		return Query{}, fmt.Errorf("%s needs a word after it; to find the word itself, write %s", waiting, strings.ToLower(waiting))
	}
	p.endClause()
	if len(p.banned) > 0 {
		p.clauses = append(p.clauses, Clause{{newTerms(p.banned), true}})
	}
	return Query{Clauses: p.clauses}, nil
}

// parser joins terms so that many take one pass: those of "a OR b", and those of "NOT a NOT b".
type parser struct {
	clauses          []Clause
	wanted, unwanted []Term // of the open clause
	banned           []Term
}

func (p *parser) endClause() {
	var clause Clause
	if len(p.wanted) > 0 {
		clause = Clause{{Terms: newTerms(p.wanted)}}
	} else if len(p.unwanted) == 1 {
		p.banned, p.unwanted = append(p.banned, p.unwanted[0]), nil
	}
	for _, term := range p.unwanted {
		clause = append(clause, Condition{newTerms([]Term{term}), true})
	}
	if clause != nil {
		p.clauses = append(p.clauses, clause)
	}
	p.wanted, p.unwanted = nil, nil
}

// ParseTerm reads one word of a query, with its stars.
func ParseTerm(arg string) (Term, error) {
	var t Term
	text := arg
	if strings.HasPrefix(text, `\*`) {
		text = text[1:]
	} else {
		text, t.OpenStart = strings.CutPrefix(text, "*")
	}
	if literal, escaped := strings.CutSuffix(text, `\*`); escaped {
		text = literal + "*"
	} else if arg != `\*` {
		text, t.OpenEnd = strings.CutSuffix(text, "*")
	}
	switch {
	case text == "":
		return Term{}, errors.New("a word of the query is empty; --all gives every line")
	case strings.Contains(text, "\n"):
		return Term{}, fmt.Errorf("%s holds a line end, which no line does; join the words with OR", hint.Value(arg))
	}
	t.Text = lower(text)
	return t, nil
}

func lower(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return 'A' <= r && r <= 'Z' }) {
		return text
	}
	return string(words.Lower(nil, []byte(text)))
}

// AddAnyOf narrows the query to the lines that have one of the terms.
func (q *Query) AddAnyOf(terms []Term) {
	q.Clauses = append(q.Clauses, Clause{{Terms: newTerms(terms)}})
}

// SetPattern narrows the query to the lines that one of the regular expressions matches.
func (q *Query) SetPattern(sources ...string) (err error) {
	for _, source := range sources {
		if q.Pattern, err = pattern.Compile(source, 0); err != nil {
			return err
		}
	}
	source := sources[0]
	if len(sources) > 1 {
		source = "(?:" + strings.Join(sources, ")|(?:") + ")"
		if q.Pattern, err = pattern.Compile(source, 0); err != nil {
			return err
		}
	}
	q.Implied = impliedBy(source)
	return nil
}

// All reports whether the query matches every line.
func (q *Query) All() bool { return len(q.Clauses) == 0 && q.Pattern == nil }

// Anchor returns a query that some one line must match, if several lines are to match q together.
func (q *Query) Anchor() Query {
	best := Query{Pattern: q.Pattern, Implied: q.Implied}
	longest := 0
	for _, clause := range q.Clauses {
		if !slices.ContainsFunc(clause, func(c Condition) bool { return c.Not }) && clause[0].shortest >= longest {
			best, longest = Query{Clauses: []Clause{clause}}, clause[0].shortest
		}
	}
	return best
}
