package plan

import (
	"fmt"
	"slices"

	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/lang/expr"
)

const (
	// columnMemory is what a step's column takes while the plan is being made.
	columnMemory = 768
	// usualTerms is the length of the expressions that any job has room to parse.
	usualTerms = 1000
)

// AdmitExpressions refuses a job that has no room even to plan its expressions.
func AdmitExpressions(j job.Job) error {
	outside := termsOutsideSteps(j)
	terms, listed, widest := outside.Vectors+outside.Listed, outside.Listed, outside.Vectors
	carried, columns := 0, 0
	for before, s := range j.Steps {
		own := expr.TermsOf(slices.Concat(s.Where, s.Counters, s.Key, s.Map, s.Reduce, s.SortValues, s.Order)...)
		terms, listed = terms+own.Vectors+own.Listed, listed+own.Listed
		// Whole records travel as the fields that later steps read.
		if carried += columns; columns == 0 {
			carried += before * own.Vectors
		}
		if s.Reduce != nil {
			keys := expr.TermsOf(s.Key...).Items // they are read again from each group
			own.Vectors, columns = own.Vectors+keys, keys+expr.TermsOf(s.Reduce...).Items
		} else if s.Map != nil {
			columns = expr.TermsOf(s.Map...).Items
		}
		widest = max(widest, own.Vectors)
	}
	planning := memory.Size(terms*planMemory + (widest+carried)*columnMemory)
	if terms <= usualTerms || memory.Admit(planning, 0, 0) == nil {
		return nil
	}
	// The limit that it asks for is to run them, too.
	err := memory.Admit(planning, memory.Size(widest*vectorMemory+listed*listedMemory), 0)
	return fmt.Errorf("the expressions have %d terms: %w", terms, err)
}

func termsOutsideSteps(j job.Job) expr.Terms {
	sources := j.Writing.PartitionBy
	switch {
	case j.Sort != nil:
		sources = slices.Concat(sources, j.Sort.By)
	case j.Join != nil:
		sources = slices.Concat(sources, j.Join.On[0], j.Join.On[1])
	case j.Index != nil:
		sources = []string{j.Index.Time}
	}
	return expr.TermsOf(sources...)
}
