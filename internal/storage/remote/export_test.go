package remote

import (
	"testing"
	"time"
)

const FirstPiece = firstPiece

// SetPatience changes how long passing errors are retried, until the test ends.
func SetPatience(t *testing.T, d time.Duration) {
	old := patience
	patience = d
	t.Cleanup(func() { patience = old })
}
