package launch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"mrx/cluster/tunnel"
	"mrx/internal/base/pipe"
	"mrx/internal/storage"
)

const (
	announcement = "listening on "
	noPort       = "no port"
	// tunnelMark is the line of standard output after which a login's chatter has ended.
	tunnelMark = "mrx-tunnel\n"
	// A host that is cut off never sees its standard input close, so the coordinator
	// sends a few bytes every pulse, and a peer leaves after a long silence.
	pulse          = 5 * time.Second
	longestSilence = 2 * time.Minute
)

// ErrDetached is the cause of an attached peer's end.
var ErrDetached = errors.New("the coordinator has gone")

// ReadSecret is a launched peer's first step. It takes the first line of stdin, and no byte more.
func ReadSecret(stdin io.Reader) (string, error) {
	var secret []byte
	for next := make([]byte, 1); ; secret = append(secret, next[0]) {
		if _, err := io.ReadFull(stdin, next); err != nil {
			return "", fmt.Errorf("--attached wants the secret as the first line of standard input: %w", err)
		}
		if next[0] == '\n' {
			return string(secret), nil
		}
	}
}

// Announce tells whoever started this peer where it listens, if anywhere. w is its standard error.
func Announce(w io.Writer, l net.Listener) error {
	address := noPort
	if l != nil {
		address = l.Addr().String()
	}
	_, err := fmt.Fprintf(w, "%s%s\n", announcement, address)
	return err
}

// Attach is a launched peer's last step. It makes standard input and output a tunnel, and
// returns a context that ends, with ErrDetached, when the peer must clean up and exit.
func Attach(ctx context.Context, window tunnel.Window) (context.Context, *tunnel.Tunnel, error) {
	stdin, err := reopen(os.Stdin)
	if err != nil {
		return nil, nil, err
	}
	stdout, err := reopen(os.Stdout)
	if err != nil {
		return nil, nil, err
	}
	if _, err := stdout.WriteString("\n" + tunnelMark); err != nil {
		return nil, nil, err
	}
	attached, cancel := context.WithCancelCause(ctx)
	detach := func() { cancel(ErrDetached) }
	t, err := tunnel.Server(ownPipes{stdin, stdout, time.AfterFunc(longestSilence, detach), detach}, window)
	return attached, t, err
}

// reopen returns one of a peer's pipes under another descriptor, since a broken pipe at descriptor 1
// would end the process before it has cleaned up. A pipe is made not to block,
// which spares a change of threads at each wait.
func reopen(standard *os.File) (*os.File, error) {
	pipe.Widen(standard, pipeSize)
	descriptor := standard.Fd()
	// A socket may be the one from which remote.sh reads too.
	if info, err := standard.Stat(); err == nil && info.Mode().Type() == os.ModeNamedPipe {
		_ = unix.SetNonblock(int(descriptor), true) // or it is only slower
	}
	return storage.Duplicate(descriptor, standard.Name())
}

// ownPipes are a peer's standard input and output.
type ownPipes struct {
	stdin io.Reader
	io.Writer
	silence *time.Timer
	detach  func()
}

func (p ownPipes) Read(data []byte) (int, error) {
	defer p.silence.Reset(longestSilence)
	return p.stdin.Read(data)
}

func (p ownPipes) Close() error {
	p.detach()
	return nil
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
