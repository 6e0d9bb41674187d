// Command mrx is MapReduce in one binary. README.md says what it does, and
// docs/architecture.md how.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"mrx/internal/cli"
)

func main() {
	ctx, interrupt := context.WithCancel(context.Background())
	caught := make(chan os.Signal, 1)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		// What nohup or a shell has turned off stays off.
		if !signal.Ignored(s) {
			signal.Notify(caught, s)
		}
	}
	// A closed pipe becomes an error, so that the job can clean up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	status := make(chan int, 1)
	go func() { status <- cli.Main(ctx, os.Args[1:]) }()
	select {
	case code := <-status:
		os.Exit(code)
	case s := <-caught:
		signal.Reset(syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
		interrupt()
		// A job whose result is out has succeeded.
		if <-status != 0 {
			dieOf(s.(syscall.Signal))
		}
	}
}

// dieOf ends the process as the signal would have, so that a shell's loop stops too.
func dieOf(s syscall.Signal) {
	_ = syscall.Kill(os.Getpid(), s) // if it fails, the exit below stands in
	time.Sleep(time.Second)
	os.Exit(128 + int(s))
}
