package split

// BlameInput returns err as the fault of one of the job's inputs, which it names by its first file.
func (s *Source) BlameInput(side int, err error) error {
	for _, file := range s.sides[side].List.All() {
		return &Error{File: file.Name, Err: err}
	}
	return err
}
