package radix

//go:noescape
func scatterVector(d *digit, to, from []Entry, ends []uint32)
