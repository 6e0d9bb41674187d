//go:build !amd64

package bytesort

func digestVector(*digester, []Word, []Entry)  { panic("no vector code") }
func partitionVector([]Word, []Word, Word) int { panic("no vector code") }
func networkVector([]Word, []Word)             { panic("no vector code") }
