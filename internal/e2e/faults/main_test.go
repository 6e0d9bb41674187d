// Package faults tests that a job gives all or nothing under signals, full disks and changing input.
package faults

import (
	"testing"

	"mrx/internal/testkit/mrxtest"
)

func TestMain(m *testing.M) { mrxtest.Main(m) }
