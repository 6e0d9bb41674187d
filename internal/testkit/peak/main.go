// Command peak serves tests: peak REPORT PROGRAM ARG... runs a program, and writes
// its greatest resident size to the file REPORT. A child's peak starts at its
// parent's size, so the parent must be as small as this.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"syscall"
)

func main() {
	child := exec.Command(os.Args[2], os.Args[3:]...)
	child.Stdin, child.Stdout, child.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := child.Run(); child.ProcessState == nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(os.Args[1], fmt.Append(nil, child.ProcessState.SysUsage().(*syscall.Rusage).Maxrss), 0o666); err != nil {
		log.Fatal(err)
	}
	os.Exit(child.ProcessState.ExitCode())
}
