package cli

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// stampedRelease is set by the linker in a release build.
var stampedRelease string

func versionCommand() command {
	return command{
		name: "version", summary: "print the version",
		help:   "  mrx version\n  mrx --version",
		define: printing("version", func() string { return "mrx " + version() + "\n" }),
	}
}

// release names the source that this binary was built from.
func release() string {
	if info, ok := debug.ReadBuildInfo(); ok && stampedRelease == "" {
		return info.Main.Version
	}
	return stampedRelease
}

func version() string {
	return fmt.Sprintf("%s %s/%s %s", release(), runtime.GOOS, runtime.GOARCH, runtime.Version())
}
