// Package parquet tests Parquet files against those of other libraries.
package parquet

import (
	"testing"

	"mrx/internal/testkit/mrxtest"
)

func TestMain(m *testing.M) { mrxtest.Main(m) }
