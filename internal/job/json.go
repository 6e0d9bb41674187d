package job

// Framing is how the records of a JSON input stand in it.
type Framing uint8

const (
	// OnePerLine is JSON Lines.
	OnePerLine Framing = iota
	// Values follow each other and may span lines, as jq prints them.
	Values
	// Elements are those of a top-level array.
	Elements
)
