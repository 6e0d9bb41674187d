//go:build !amd64

package expr

var compressing bool

func cutBlock(s string, words *blockWords, records *blockRecords, record int32) (n, used int) {
	return cutBlockPortable(s, words, records, record)
}
