package scratch

import "errors"

// ErrSpace is in the error of whatever failed for trouble with scratch space. Its
// text names that space, to stand inside a message: "reading %w: %w".
var ErrSpace = errors.New("scratch space (--tmp)")
