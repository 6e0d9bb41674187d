// Package emit forwards to reducestage/emit until its last importer has moved.
package emit

import "mrx/reducestage/emit"

type (
	Emitter = emit.Emitter
	Run     = emit.Run
)

var New, ErrFull = emit.New, emit.ErrFull
