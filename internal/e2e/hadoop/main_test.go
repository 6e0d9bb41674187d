// Package hadoop tests --engine hadoop and mrx streaming against a real Hadoop.
package hadoop

import (
	"testing"

	"mrx/internal/testkit/mrxtest"
)

func TestMain(m *testing.M) { mrxtest.Main(m) }
