// Package folders tests the writing and reading of a folder for each value.
package folders

import (
	"testing"

	"mrx/internal/testkit/mrxtest"
)

func TestMain(m *testing.M) { mrxtest.Main(m) }
