//go:build !amd64

package gnusort

func plainKeysVector([]string, [][integerRoom]byte, []string, uint64) int { return 0 }

func printPlainVector([]string, []LineRoom, uint64, byte) int { return 0 }

func parseWordsVector([]uint64, []string, uint64, byte) int { return 0 }

func printWordsVector([]byte, []uint64, uint64, byte) (n, size int) { return 0, 0 }
