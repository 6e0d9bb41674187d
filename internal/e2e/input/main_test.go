// Package input tests containers, encodings, growing files and slow pipes.
package input

import (
	"testing"

	"mrx/internal/testkit/mrxtest"
)

func TestMain(m *testing.M) { mrxtest.Main(m) }
