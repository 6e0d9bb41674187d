//go:build !amd64

package expr

func cutBlock(s string, words *blockWords, records *blockRecords, record int32) (n, used int) {
	return cutBlockPortable(s, words, records, record)
}
