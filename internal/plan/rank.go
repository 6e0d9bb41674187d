package plan

// mostRanked is the greatest --per-key for which the map picks each key's best rows.
const mostRanked = 1000

// Ranks reports whether the stage is a sort that keeps so few rows of each key that its map picks them.
func (s *Stage) Ranks() bool {
	plain := s.Shape == Sort && s.Windows == nil && s.Sampling == nil && s.Lines == nil && s.Piping == nil && s.Folders == nil && !s.Hashed()
	return plain && s.PerKey > 0 && s.PerKey <= mostRanked
}
