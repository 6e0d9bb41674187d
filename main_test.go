package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestMain puts a copy of the test binary on PATH as mrx. Under that name it runs main,
// and so do the peers that it starts.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"mrx": main})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata"})
}
