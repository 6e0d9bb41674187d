// Package limits tests that mrx keeps to --memory, and refuses what is past its limits.
package limits

import (
	"testing"

	"mrx/internal/testkit/mrxtest"
)

func TestMain(m *testing.M) { mrxtest.Main(m) }
