// Package cluster tests jobs on standing peers and over ssh.
package cluster

import (
	"testing"

	"mrx/internal/testkit/mrxtest"
)

func TestMain(m *testing.M) { mrxtest.Main(m) }
