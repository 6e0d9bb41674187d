package gnusort

// plainKeysVector gives the leading lines that are plain integers of up to 16
// digits their keys, in slots, and returns how many. It may stop at any line.
//
//go:noescape
func plainKeysVector(keys []string, slots [][integerRoom]byte, lines []string, flip uint64) int

// printPlainVector is PrintPlain for the leading keys of up to 16 digits, and
// returns how many. It may stop at any key.
//
//go:noescape
func printPlainVector(keys []string, rooms []LineRoom, flip uint64, lineEnd byte) int

// parseWordsVector is Integers.Parse for one record or more, and may stop at any.
//
//go:noescape
func parseWordsVector(words []uint64, records []string, flip uint64, lineEnd byte) int

// printWordsVector prints the leading words, of one or more, that have up to 16 digits.
// dst has longestInteger bytes for each.
//
//go:noescape
func printWordsVector(dst []byte, words []uint64, flip uint64, lineEnd byte) (n, size int)
