package launch

import (
	"context"
	_ "embed" // for remote.sh
	"errors"
	"fmt"
	"io"
	"net/netip"
	"strings"
	"syscall"
	"time"
)

//go:embed remote.sh
var remoteScript string

// loginCommand is all that the login shell sees, and sh, csh and fish read it alike.
// The script and its arguments follow as the first line of standard input.
const loginCommand = `sh -c 'read -r mrx && eval "$mrx"'`

// uploadPatience allows for a slow link to drain the megabytes that ssh has buffered.
const uploadPatience = 5 * time.Minute

// A session is the dialogue with remote.sh on one host, over a single ssh connection.
type session struct {
	*process
	platform string
	arrival  netip.Addr // the host's own address that ssh came in at, if it tells
}

// scriptLine spells remote.sh and its arguments as one line of sh.
func scriptLine(args []string) string {
	var line strings.Builder
	line.WriteString(`newline=$(printf '\n.'); newline=${newline%.}; set --`)
	for _, arg := range args {
		line.WriteString(" " + quote(arg))
	}
	line.WriteString("; eval " + quote(remoteScript))
	return line.String()
}

func quote(text string) string {
	return "'" + strings.NewReplacer("'", `'\''`, "\n", `'"$newline"'`).Replace(text) + "'"
}

func (s *session) greet(ctx context.Context, args []string) error {
	answer, err := s.ask(ctx, scriptLine(args), scriptMark+"host ")
	if err != nil {
		return err
	}
	// SYSTEM CPU [CLIENT-ADDRESS CLIENT-PORT SERVER-ADDRESS SERVER-PORT]
	words := strings.Fields(answer)
	if len(words) < 2 {
		return fmt.Errorf("uname -sm on the host said %q", answer)
	}
	s.platform = platformOfUname(words[0], words[1])
	if len(words) == 6 {
		arrival, _ := netip.ParseAddr(words[4]) // sshd says UNKNOWN if it has no TCP socket
		s.arrival = arrival.Unmap()
	}
	return nil
}

// install sees to it that the host has a build that it can run.
func (s *session) install(ctx context.Context, offered binaries) error {
	build, err := offered.choose(s.platform)
	if err != nil {
		return err
	}
	hash, err := build.hash()
	if err != nil {
		return err
	}
	state, err := s.ask(ctx, fmt.Sprint(hash, " ", build.size), scriptMark+"binary ")
	if err == nil && state == "missing" {
		err = s.upload(ctx, build)
	}
	if err != nil {
		return fmt.Errorf("cannot copy mrx to the host: %w", err)
	}
	return nil
}

func (s *session) upload(ctx context.Context, build *binary) error {
	defer context.AfterFunc(ctx, func() { _ = s.stdin.Close() })()
	if _, err := io.Copy(s.process, build.reader()); err != nil && !errors.Is(err, syscall.EPIPE) {
		return s.failure(err.Error())
	}
	_, err := s.await(ctx, scriptMark+"binary ready", uploadPatience)
	return err
}
