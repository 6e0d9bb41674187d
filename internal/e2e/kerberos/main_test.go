// Package kerberos tests mrx against a real Hadoop that asks for Kerberos.
package kerberos

import (
	"testing"

	"mrx/internal/testkit/mrxtest"
)

func TestMain(m *testing.M) { mrxtest.Main(m) }
