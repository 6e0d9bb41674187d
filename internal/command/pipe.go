package command

import (
	"cmp"
	"errors"
	"io"
	"os"
	"syscall"
	"time"
)

// pipeTimeout is how long the pipes of a program that has ended may stay silent
// but open, held by what it has left in the background.
const pipeTimeout = time.Second

// output is a pipe from a program.
type output struct {
	file   *os.File
	exited <-chan struct{}
}

func (o *output) Read(b []byte) (int, error) {
	select {
	case <-o.exited:
		_ = o.file.SetReadDeadline(time.Now().Add(pipeTimeout)) // a closed pipe fails below
	default:
	}
	n, err := o.file.Read(b)
	if timedOut(err) {
		return o.readLeft(b)
	}
	return n, err
}

// readLeft looks into the pipe without waiting. A deadline also passes while
// this process is stopped, and then says nothing about the pipe.
func (o *output) readLeft(b []byte) (n int, err error) {
	conn, err := o.file.SyscallConn()
	if err != nil {
		return 0, err
	}
	closed := conn.Control(func(fd uintptr) { n, err = syscall.Read(int(fd), b) })
	if closed == nil && (n == 0 || errors.Is(err, syscall.EAGAIN)) {
		err = io.EOF
	}
	return max(n, 0), cmp.Or(closed, err)
}

func timedOut(err error) bool { return errors.Is(err, os.ErrDeadlineExceeded) }
