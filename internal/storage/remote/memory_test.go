package remote_test

import (
	"fmt"
	"math"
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
	memory.Confine(limit)
	memory.Account(memory.Others{Held: limit - 3*(limit/64) - 14*memory.MiB - 200*memory.KiB})
	t.Cleanup(func() { memory.Account(memory.Others{}); memory.Confine(math.MaxInt64 / 8) })
	survey := func(args ...string) error {
		return memory.Listing(func() error { return storage.Survey(args, "", nil, func(storage.File) {}) })
	}
	wantError(t, survey(f.url), "needs --memory")
	wantError(t, survey(f.url+"/*/*.log"), "needs --memory")
	var each []string
	for i := range 10 {
		each = append(each, fmt.Sprintf("%s/d%d", f.url, i), fmt.Sprintf("%s/d%d/*.log", f.url, i))
	}
	must(t, survey(each...))
}
