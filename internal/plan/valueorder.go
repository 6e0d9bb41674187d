package plan

import "slices"

// ValueOrder returns the places of a Sort stage's Values in the order that its records hold them.
// Those that it sorts by come first: they resemble those of the record before, which a run
// can leave out only where no value of varying length has moved them.
func (s *Stage) ValueOrder() (places []int) {
	side := s.Sides[0]
	if s.Raw == NotRaw && s.Windows == nil && s.Piping == nil && s.Sampling == nil && s.Lines == nil && !s.Ranks() {
		for _, key := range slices.Concat(side.Key, side.Order) {
			if at := s.resultShowing(side.Spec.Outputs[key].Expr); at != None && !slices.Contains(places, at) {
				places = append(places, at)
			}
		}
	}
	keys := places
	for at := range side.Values {
		if !slices.Contains(keys, at) {
			places = append(places, at)
		}
	}
	return places
}
