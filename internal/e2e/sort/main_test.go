// Package sort tests mrx sort, also against GNU sort.
package sort

import (
	"testing"

	"mrx/internal/testkit/mrxtest"
)

func TestMain(m *testing.M) { mrxtest.Main(m) }
