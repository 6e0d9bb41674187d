package memory

import (
	"regexp"
	"testing"
)

// list tallies files of so much memory under a limit, and reports whether all were kept.
func list(limit, size Size) (whole bool, _ error) {
	process.limit = limit
	defer func() { process.limit = 0 }()
	err := Listing(func() error {
		for range 100 {
			whole = Tally(size / 100)
		}
		return nil
	})
	return whole, err
}

func TestAListingIsWholeOrRefused(t *testing.T) {
	asked := regexp.MustCompile(`needs --memory (\w+)`)
	for _, limit := range []Size{Least, 64 * MiB, 128 * MiB, GiB, 64 * GiB} {
		for size := limit / 4; size < 2*limit; size += limit / 200 {
			whole, err := list(limit, size)
			if whole != (err == nil) || whole && size > limit || !whole && size < limit/3 {
				t.Fatalf("%s of files under %s: all are kept: %t; the error is %v", size, limit, whole, err)
			}
			if whole {
				continue
			}
			var more Size
			if err := more.Set(asked.FindStringSubmatch(err.Error())[1]); err != nil {
				t.Fatal(err)
			}
			if whole, err := list(more, size); !whole {
				t.Fatalf("%s of files under the %s that %s asked for: %v", size, more, limit, err)
			}
		}
	}
}
