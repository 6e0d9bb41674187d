//go:build services

package cluster_test

import "testing"

func TestEveryNetworkOperationMayFail(t *testing.T) { failOperations(t, 1) }
