package plan

import (
	"fmt"

	"mrx/internal/lang/expr"
)

// Planning ends at its first error. Like the compiler of expressions, the planner
// unwinds with a typed panic, which each of its entry points turns back into an error.
type bailout struct{ err error }

// catch is deferred at an entry point.
func catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case bailout:
		*err = cause.err
	default:
		panic(cause)
	}
}

func failIf(err error) {
	if err != nil {
		panic(bailout{err})
	}
}

func failf(format string, args ...any) { failIf(fmt.Errorf(format, args...)) }

// reject fails with a message that points at n.
func reject(n *expr.Node, format string, args ...any) { failIf(n.Errorf(format, args...)) }

func must[T any](value T, err error) T {
	failIf(err)
	return value
}

// attempt runs a part of the planner, and returns the error that ends it, if any.
func attempt(plan func()) (err error) {
	defer catch(&err)
	plan()
	return nil
}
