package jsonscan

// SyntaxError is a fault in a Sequence.
type SyntaxError struct {
	Offset  int // from the start of the record
	message string
}

func (e *SyntaxError) Error() string { return e.message }
