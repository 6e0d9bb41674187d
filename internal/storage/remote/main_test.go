//go:build !services

package remote_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
)

// TestMain makes a proxy on loopback the way to every other host, so that a request
// for Amazon or a metadata service stays on this machine, and fails the tests.
func TestMain(m *testing.M) {
	trap := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		fmt.Println("FAIL: a request was meant for", r.Host)
		os.Exit(1)
	}))
	defer trap.Close()
	for name, value := range map[string]string{"HTTP_PROXY": trap.URL, "HTTPS_PROXY": trap.URL, "NO_PROXY": "", "no_proxy": ""} {
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}
