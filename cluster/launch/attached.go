package launch

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	announcement = "listening on "
	// A host that is cut off never sees its standard input close, so the coordinator
	// writes an empty line every pulse, and a peer leaves after a long silence.
	pulse          = 5 * time.Second
	longestSilence = 2 * time.Minute
)

// ErrDetached is the cause of an attached peer's end.
var ErrDetached = errors.New("the coordinator has gone")

// Attach is a launched peer's first step. It reads the secret, which is the first line of
// stdin, and returns a context that ends, with ErrDetached, when the peer must clean up and exit.
func Attach(ctx context.Context, stdin io.Reader) (attached context.Context, secret string, err error) {
	lines := bufio.NewScanner(stdin)
	if !lines.Scan() {
		return nil, "", errors.Join(errors.New("--attached wants the secret as the first line of standard input"), lines.Err())
	}
	secret = lines.Text()
	attached, cancel := context.WithCancelCause(ctx)
	go func() {
		detach := func() { cancel(ErrDetached) }
		defer detach()
		if !lines.Scan() {
			return
		}
		silence := time.AfterFunc(longestSilence, detach)
		defer silence.Stop()
		for lines.Scan() {
			silence.Reset(longestSilence)
		}
	}()
	return attached, secret, nil
}

// Announce tells whoever started this peer where it listens. w is its standard error.
func Announce(w io.Writer, l net.Listener) error {
	_, err := fmt.Fprintf(w, "%s%s\n", announcement, l.Addr())
	return err
}

// Listen listens at address, HOST:PORT. Unless ports is zero, the first free one replaces PORT.
func Listen(address string, ports Ports) (net.Listener, error) {
	if ports == (Ports{}) {
		return net.Listen("tcp", address)
	}
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	for port := int(ports.First); port <= int(ports.Last); port++ {
		l, err := net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(port)))
		if !errors.Is(err, syscall.EADDRINUSE) {
			return l, err
		}
	}
	return nil, fmt.Errorf("every port of --peer-port %s is in use on %s: give a wider range, with a port for each peer and job", &ports, host)
}

// Ports is the value of --peer-port, a range with both its ends. Zero lets the system pick.
type Ports struct{ First, Last uint16 }

// Set reads 7000 or 7000-7010.
func (p *Ports) Set(text string) error {
	from, to, isRange := strings.Cut(text, "-")
	if !isRange {
		to = from
	}
	first, firstErr := strconv.ParseUint(from, 10, 16)
	last, lastErr := strconv.ParseUint(to, 10, 16)
	if firstErr != nil || lastErr != nil || first == 0 || last < first {
		return errors.New("want a port from 1 to 65535, such as 7000, or a rising range, such as 7000-7010")
	}
	*p = Ports{uint16(first), uint16(last)}
	return nil
}

func (p *Ports) String() string {
	switch {
	case *p == Ports{}:
		return ""
	case p.First == p.Last:
		return strconv.Itoa(int(p.First))
	}
	return fmt.Sprintf("%d-%d", p.First, p.Last)
}

// Type names the value in help.
func (*Ports) Type() string { return "PORT[-PORT]" }
