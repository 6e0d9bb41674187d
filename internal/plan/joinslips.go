package plan

import (
	"fmt"
	"strings"

	"mrx/internal/lang/expr"
	"mrx/internal/value/column"
	"mrx/split/format"
)

// InputError is about one of the job's inputs, whose name a plan does not know.
type InputError struct {
	Input int
	Err   error
}

func (e *InputError) Error() string { return e.Err.Error() }
func (e *InputError) Unwrap() error { return e.Err }

// checkSlips refuses keys that are written as SQL has them, or as if both sides had the same names.
// With union, a later file may have a column that the first lacks.
func (j *join) checkSlips(leftInput, rightInput *Input, union bool) {
	for _, key := range j.on[left] {
		// Where both tables have an id, `customer = id` would quietly join on that.
		if n := key.Expr; isName(n) && key.Name != n.Field.Name && key.Name != "" && leftInput.hasColumn(key.Name) {
			refuseEquation(key.Name, n.Text)
		}
		if n := key.Expr; n.Op == expr.OpOperator && n.Func == "==" && isName(n.Args[0]) && isName(n.Args[1]) {
			refuseEquation(n.Args[0].Text, n.Args[1].Text)
		}
	}
	if union {
		return
	}
	for k, key := range j.on[right] {
		if err := rightInput.lacks(key.Expr); err != nil && key.Expr.Text == j.on[left][k].Expr.Text {
			failIf(&InputError{j.input, fmt.Errorf("%w; --right-on names this side's key", err)})
		}
	}
	if n := j.asOf[right]; n != nil && n.Text == j.asOf[left].Text {
		if err := rightInput.lacks(n); err != nil {
			failIf(&InputError{j.input, fmt.Errorf("%w; --right-as-of names this side's time", err)})
		}
	}
}

func refuseEquation(l, r string) {
	failf("--on takes a key, not an equation; write --on '%s' --right-on '%s', with the left side's column first", l, r)
}

func isName(n *expr.Node) bool { return isField(n) && n.Field.Kind == column.Name }

// isField reports whether n just reads a field, by name or otherwise.
func isField(n *expr.Node) bool { return n.Op == expr.OpField || n.Op == expr.OpName }

// lacks returns an error if n is a plain name that a table's header does not have.
func (in *Input) lacks(n *expr.Node) error {
	if !isName(n) || !in.isTable() || in.layout.Names == nil || expr.IsRecordPart(n.Text) || strings.ContainsAny(n.Text, ".[") ||
		placeOf(n, in.withFolders(in.columns(true))) != None {
		return nil
	}
	_, err := format.FindName(in.layout.Names, n.Field.Name)
	return err
}
