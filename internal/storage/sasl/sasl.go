// Package sasl logs in on a connection to one of Hadoop's RPC servers, and protects
// the calls that follow as hadoop.rpc.protection asks.
//
// The HDFS library can log in too, but it sends its requests unprotected at every
// level, and takes a token only where nothing is protected. So it is given a
// connection from Connect, on which it speaks as if there were no security.
package sasl

import (
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
)

// Level is how well messages are protected. The values are GSSAPI's bits.
type Level byte

// The levels, weakest first.
const (
	Authentication Level = 1 << iota
	Integrity
	Privacy
)

var levelNames = map[Level]string{Authentication: "authentication", Integrity: "integrity", Privacy: "privacy"}

func (l Level) String() string { return levelNames[l] }

// Weakest returns the least that a setting such as "integrity,privacy" allows.
func Weakest(setting string) (Level, error) {
	var listed []Level
	for name := range strings.SplitSeq(strings.ToLower(setting), ",") {
		before := len(listed)
		for level, known := range levelNames {
			if strings.TrimSpace(name) == known {
				listed = append(listed, level)
			}
		}
		if len(listed) == before {
			return 0, fmt.Errorf("%q is not authentication, integrity or privacy", name)
		}
	}
	return slices.Min(listed), nil
}

// strongest picks one of the levels whose bits a server has set.
func strongest(offered, least Level) (Level, error) {
	for level := Privacy; level >= least; level >>= 1 {
		if offered&level != 0 {
			return level, nil
		}
	}
	return 0, Refusal{fmt.Errorf("hadoop.rpc.protection asks for %s, which the NameNode does not offer", least)}
}

// A Mechanism logs in on one connection.
type Mechanism interface {
	// method is Hadoop's name for it.
	method() string
	// logIn talks to the server until it is content, and returns nil if messages need no wrapping.
	logIn(d *dialogue, least Level) (wrapper, error)
}

type wrapper interface {
	wrap(message []byte) ([]byte, error)
	unwrap(wrapped []byte) ([]byte, error)
}

// Refusal is a failure to log in that another try would meet again.
type Refusal struct{ error }

func (r Refusal) Unwrap() error { return r.error }

// Exception is what the server has thrown.
type Exception struct{ Class, Text string }

func (e Exception) Error() string { return e.Text + " (" + e.Class + ")" }

// preamble starts a connection: "hrpc", the version, the class of service, and here -33 for SASL.
const preamble = "hrpc\x09\x00\xdf"

// negotiate returns the ways to log in that the server offers.
func negotiate(conn net.Conn) ([]offer, error) {
	if _, err := conn.Write([]byte(preamble)); err != nil {
		return nil, err
	}
	reply, err := exchange(conn, message{state: stateNegotiate})
	return reply.offers, err
}

func find(offers []offer, method string) (offer, bool) {
	for _, o := range offers {
		if o.method == method {
			return o, true
		}
	}
	return offer{}, false
}

// AsksForKerberos reports whether the server says so. It uses the connection up.
func AsksForKerberos(conn net.Conn) bool {
	offers, _ := negotiate(conn) // no answer is no
	_, asks := find(offers, kerberosMethod)
	return asks
}

// Connect logs in at the strongest level that the server offers, which must be least or
// more. On the result, a client starts from its preamble, as one without security does.
func Connect(conn net.Conn, m Mechanism, least Level) (net.Conn, error) {
	offers, err := negotiate(conn)
	if err != nil {
		return nil, err
	}
	_, secured := find(offers, kerberosMethod)
	chosen, offered := find(offers, m.method())
	if !secured || !offered {
		return nil, Refusal{errors.New("the configuration asks for Kerberos, and this NameNode does not; point HADOOP_CONF_DIR at that cluster's own")}
	}
	w, err := m.logIn(&dialogue{conn: conn, offer: chosen}, least)
	if err != nil {
		return nil, err
	}
	return &loggedIn{Conn: conn, wrapper: w, skip: len(preamble)}, nil
}

// dialogue carries a mechanism's tokens.
type dialogue struct {
	conn  net.Conn
	offer offer
	begun bool
}

// say sends a token, and returns the server's, which must come with the state that is expected.
func (d *dialogue) say(token []byte, expected state) ([]byte, error) {
	m := message{state: stateResponse, token: token}
	if !d.begun {
		m.state, m.offers, d.begun = stateInitiate, []offer{d.offer}, true
	}
	reply, err := exchange(d.conn, m)
	if err == nil && reply.state != expected {
		err = errGarbled
	}
	return reply.token, err
}

// loggedIn is a connection after the login. One goroutine uses it at a time.
type loggedIn struct {
	net.Conn
	wrapper wrapper
	skip    int // what is left of the client's own preamble
	unread  []byte
}

func (c *loggedIn) Write(p []byte) (int, error) {
	skipped := min(c.skip, len(p))
	c.skip -= skipped
	if skipped == len(p) {
		return len(p), nil
	}
	if c.wrapper == nil {
		n, err := c.Conn.Write(p[skipped:])
		return skipped + n, err
	}
	token, err := c.wrapper.wrap(p[skipped:])
	if err == nil {
		err = send(c.Conn, message{state: stateWrap, token: token})
	}
	if err != nil {
		return 0, err
	}
	return len(p), nil
}

func (c *loggedIn) Read(p []byte) (int, error) {
	if c.wrapper == nil {
		return c.Conn.Read(p)
	}
	for len(c.unread) == 0 {
		m, err := receive(c.Conn)
		if err != nil {
			return 0, err
		}
		if c.unread, err = c.wrapper.unwrap(m.token); err != nil {
			return 0, err
		}
	}
	n := copy(p, c.unread)
	c.unread = c.unread[n:]
	return n, nil
}
