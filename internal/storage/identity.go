package storage

import "os"

// IdentityOf returns that of an open file. If it cannot be had, it is zero, which no file has.
func IdentityOf(opened *os.File) Identity {
	now, err := fstat(int(opened.Fd()))
	if err != nil {
		return Identity{}
	}
	return now.identity()
}
