// Package oneanswer compares drawn jobs with the oracle, under drawn threads, memory, splits and peers.
package oneanswer

import (
	"testing"

	"mrx/internal/testkit/mrxtest"
)

func TestMain(m *testing.M) { mrxtest.Main(m) }
