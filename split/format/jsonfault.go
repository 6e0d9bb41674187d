package format

import (
	"errors"

	"mrx/internal/value/jsonscan"
)

// FaultOffset returns how far into its record a fault lies, so that a record
// of many lines is blamed at the right one. It is 0 if the fault does not say.
func FaultOffset(err error) int {
	if syntax, ok := errors.AsType[*jsonscan.SyntaxError](err); ok {
		return syntax.Offset
	}
	return 0
}
