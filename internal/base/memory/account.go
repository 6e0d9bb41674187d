package memory

import (
	"fmt"
	"sync"
)

// An Account is one process's limit, and what has been reserved of it so far. A
// job makes one, hands it to whatever builds something that grows with the input,
// such as the list of files, and then divides the rest among its tasks.
//
// An Account is safe for concurrent use. Charge and Release accept a nil
// Account, which has no limit.
type Account struct {
	limit Size

	mu       sync.Mutex
	reserved Reserved
}

// NewAccount returns an account of which so much is reserved from the start.
func NewAccount(limit Size, reserved Reserved) *Account {
	return &Account{limit: limit, reserved: reserved}
}

// Limit is the memory of the whole process.
func (a *Account) Limit() Size { return a.limit }

// A ListingError says that the names of a job's files do not fit in its memory.
type ListingError struct{ Limit Size }

func (e *ListingError) Error() string {
	return fmt.Sprintf("the list of input files does not fit in %s; give the job more --memory", e.Limit)
}

// Charge records memory that the listing of files takes, and fails with a
// *ListingError once there is none left. No task runs yet, so a listing may use
// the tasks' memory too, as long as it releases that in time.
func (a *Account) Charge(size Size) error {
	if a == nil {
		return nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	before := a.reserved.Held
	a.reserved.Held += size
	if a.reserved.Held/MiB > before/MiB {
		// The least heap has room for some of it.
		KeepOnHeap(a.reserved.Held * 2 / 5)
	}
	// The garbage collector needs some room beyond what is live.
	if a.reserved.usable(a.limit) < a.reserved.Held/8 {
		return &ListingError{a.limit}
	}
	return nil
}

// Release takes back a charge.
func (a *Account) Release(size Size) { _ = a.Charge(-size) }

// Fork returns a copy of the account for one listing, whose charges then need not be released.
func (a *Account) Fork() *Account { return NewAccount(a.limit, a.Reserved()) }

// Reserve sets more memory aside for the rest of the job. Check tells whether it fits.
func (a *Account) Reserve(more Reserved) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.reserved = a.reserved.Plus(more)
}

// Reserved is what has been reserved and charged so far.
func (a *Account) Reserved() Reserved {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.reserved
}

// Check fails, and names a limit that would do, if there is no room left for one task.
func (a *Account) Check() error { return a.Fits(0, 0) }

// Fits is Check as if so much more were reserved, once and for each task.
func (a *Account) Fits(once, eachTask Size) error {
	return a.Reserved().Plus(Reserved{Held: once, EachTask: eachTask}).Check(a.limit)
}

// Divide shares what is left among at most threads tasks at a time.
func (a *Account) Divide(threads int) Budget { return Divide(a.limit, a.Reserved(), threads) }

// OfString is the memory of a string in a slice that grows by append.
func OfString(s string) Size {
	const header, rounding = 2 * 16, 8
	return withMargin(Size(len(s))) + header + rounding
}
