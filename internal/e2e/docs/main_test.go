// Package docs runs the examples of the manual.
package docs

import (
	"testing"

	"mrx/internal/testkit/mrxtest"
)

func TestMain(m *testing.M) { mrxtest.Main(m) }
