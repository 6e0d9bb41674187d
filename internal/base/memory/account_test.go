package memory

import (
	"errors"
	"strings"
	"testing"
)

func TestAListingMayBorrowTheTasksMemory(t *testing.T) {
	a := NewAccount(Least, Reserved{})
	if err := a.Charge(12 * MiB); err != nil {
		t.Fatal(err)
	}
	if err := a.Check(); err == nil || !strings.Contains(err.Error(), "needs --memory 40M") {
		t.Errorf("with the listing still held, Check gave %v", err)
	}
	if err := a.Charge(4 * MiB); !errors.As(err, new(*ListingError)) {
		t.Errorf("past the limit, Charge gave %v", err)
	}
	a.Release(16 * MiB)
	if got, want := a.Divide(2), Divide(Least, Reserved{}, 2); got != want || a.Check() != nil {
		t.Errorf("after the release the budget is %+v, not %+v", got, want)
	}
}
