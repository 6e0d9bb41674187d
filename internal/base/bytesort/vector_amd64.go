package bytesort

// lowsFirst has, for each set of lanes, the permutation that moves those to the front.
//
//nolint:unused // the assembly reads it
var lowsFirst = func() (table [256][8]byte) {
	for set := range table {
		front, back := 0, 7
		for lane := range byte(8) {
			if set>>lane&1 != 0 {
				table[set][front] = lane
				front++
			} else {
				table[set][back] = lane
				back--
			}
		}
	}
	return table
}()

//go:noescape
func loadVector(d *digester, windows []window, words []Word, entries []Entry)

//go:noescape
func digestVector(d *digester, words []Word, windows []window)

// partitionVector moves the words of from, which are over 16, into to: first those
// below the pivot, whose number it returns.
//
//go:noescape
func partitionVector(to, from []Word, pivot Word) int

// networkVector sorts up to networkWords from from into to, which may be the same.
//
//go:noescape
func networkVector(to, from []Word)
