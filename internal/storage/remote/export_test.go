package remote

import (
	"testing"
	"time"
)

const FirstPiece = firstPiece

// SetPatience changes how long transient errors are retried, until the test ends.
func SetPatience(t *testing.T, d time.Duration) {
	old := retryTimeout
	retryTimeout = d
	t.Cleanup(func() { retryTimeout = old })
}
