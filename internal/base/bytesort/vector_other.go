//go:build !amd64

package bytesort

func loadVector(*digester, []window, []Word, []Entry) { panic("no vector code") }
func digestVector(*digester, []Word, []window)        { panic("no vector code") }
func partitionVector([]Word, []Word, Word) int        { panic("no vector code") }
func networkVector([]Word, []Word)                    { panic("no vector code") }
