package remote_test

import (
	"fmt"
	"testing"

	"mrx/internal/base/memory"
	"mrx/internal/storage"
)

func TestListingsCountAgainstTheLimit(t *testing.T) {
	f := newFakeS3(t)
	for i := range 2000 {
		f.put(fmt.Sprintf("d%d/%04d.log", i%10, i), "")
	}
	// This leaves room for one directory, but not for them all.
	const limit = 4 * memory.GiB
	survey := func(args ...string) error {
		account := memory.NewAccount(limit, memory.Reserved{})
		account.Reserve(memory.Reserved{Held: (limit - 3*(limit/64) - 14*memory.MiB - 200*memory.KiB) / 9 * 8})
		return storage.Lister{Account: account}.Survey(args, func(storage.File) error { return nil })
	}
	wantError(t, survey(f.url), "more --memory")
	wantError(t, survey(f.url+"/*/*.log"), "more --memory")
	var each []string
	for i := range 10 {
		each = append(each, fmt.Sprintf("%s/d%d", f.url, i), fmt.Sprintf("%s/d%d/*.log", f.url, i))
	}
	must(t, survey(each...))
}
