package plan

import (
	"fmt"
	"slices"
	"strings"

	"mrx/internal/base/hint"
	"mrx/internal/lang/expr"
	"mrx/internal/value/column"
)

// CheckSeen fails if a side reads from the job's input a name that no JSON or
// logfmt record has had. seen is indexed as the Fields of its Source are.
func (p *Plan) CheckSeen(side *Side, seen []bool) error {
	side = side.Source()
	if side.From.Input == None || !side.Input.isOpen() {
		return nil
	}
	first := p.Inputs[side.From.Input].First
	for at, field := range side.Input.Fields {
		if field.Kind == column.Name && !seen[at] {
			return fmt.Errorf("no record has %s%s", hint.Value(field.Name), offerPath(field.Name, slices.Concat(first.Paths, first.Names)))
		}
	}
	return nil
}

// offerPath helps with a name that is none of the known ones.
func offerPath(name string, known []string) string {
	outer, inner, nested := strings.Cut(name, ".")
	isInside := func(path string) bool {
		return strings.HasPrefix(path, outer+".") || strings.HasPrefix(path, outer+"[")
	}
	if nested && slices.Contains(known, outer) && !slices.ContainsFunc(known, isInside) {
		return fmt.Sprintf("; if %s is a string that holds JSON, write json(%[1]s).%s", outer, inner)
	}
	return hint.DidYouMean(name, known)
}

// Judge makes the checks of whole columns, given the findings of each side for its Checks.
func (s *Stage) Judge(found [2][]expr.Finding) error {
	var keys [2][]int
	for i, side := range s.Sides {
		for at, check := range side.Checks {
			if err := check.Judge(found[i][at]); err != nil {
				return err
			}
			if check.IsKey() {
				keys[i] = append(keys[i], at)
			}
		}
	}
	for k, left := range keys[0] {
		right := keys[1][k]
		checks := [2]expr.Check{s.Sides[0].Checks[left], s.Sides[1].Checks[right]}
		if err := expr.JudgeKeys(checks, [2]expr.Finding{found[0][left], found[1][right]}); err != nil {
			return err
		}
	}
	return nil
}
