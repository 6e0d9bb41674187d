//go:build !amd64

package radix

func scatterVector(*digit, []Entry, []Entry, []uint32) { panic("no vector code") }
