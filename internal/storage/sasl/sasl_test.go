package sasl

import (
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
)

func TestDigestOfRFC2831(t *testing.T) {
	g := digest{
		user: "chris", password: "secret", realm: "elwood.innosoft.com", nonce: "OA6MG9tEQGm2hh", ownNonce: "OA6MHXh6VqTrRk",
		uri: "imap/elwood.innosoft.com", level: Authentication,
	}
	if got := directives(g.response())["response"] + " " + g.proof(""); got != "d388dad90d4bbd760a152321f2143af7 ea40f60335c427b5527b84dbabcdfffd" {
		t.Errorf("got %s", got)
	}
}

func TestOnlyTheServersNextMessageIsTaken(t *testing.T) {
	for _, level := range []Level{Integrity, Privacy} {
		g := digest{password: "secret", level: level}
		client := func() *digestWrapper { return &digestWrapper{in: g.direction("server-to-client")} }
		wrapped, _ := (&digestWrapper{out: g.direction("server-to-client")}).wrap([]byte("a reply"))
		if strings.Contains(string(wrapped), "a reply") == (level == Privacy) {
			t.Errorf("%s gives %q", level, wrapped)
		}
		c := client()
		if got, err := c.unwrap(slices.Clone(wrapped)); err != nil || string(got) != "a reply" {
			t.Errorf("got %q and %v", got, err)
		}
		if _, err := c.unwrap(slices.Clone(wrapped)); err == nil {
			t.Error("a message was taken twice")
		}
		for i := range wrapped {
			altered := slices.Clone(wrapped)
			altered[i] ^= 1
			_, alteredErr := client().unwrap(altered)
			if _, cutErr := client().unwrap(slices.Clone(wrapped[:i])); alteredErr == nil || cutErr == nil {
				t.Errorf("at byte %d: %v and %v", i, alteredErr, cutErr)
			}
		}
	}
}

func TestWeakest(t *testing.T) {
	for setting, want := range map[string]string{"privacy": "privacy", "Privacy, integrity": "integrity", "secret": "is not authentication"} {
		if got := fmt.Sprint(Weakest(setting)); !strings.Contains(got, want) {
			t.Errorf("%s: got %s", setting, got)
		}
	}
}

// serve answers each message with the next of the RpcSaslProtos.
func serve(conn net.Conn, replies ...encoded) {
	defer conn.Close()
	_, _ = io.CopyN(io.Discard, conn, int64(len(preamble)))
	for _, reply := range replies {
		_, _ = receive(conn)
		frame := protowire.AppendBytes(protowire.AppendBytes(nil, nil), reply)
		_, _ = conn.Write(append([]byte{0, 0, 0, byte(len(frame))}, frame...))
	}
}

func TestAServerCannotTalkTheClientDown(t *testing.T) {
	offers := func(qop string) encoded {
		return encoded{}.number(2, uint64(stateNegotiate)).bytes(4, encoded{}.bytes(1, []byte(kerberosMethod))).
			bytes(4, encoded{}.bytes(1, []byte("TOKEN")).bytes(5, []byte(`nonce="n",qop="`+qop+`"`)))
	}
	success := encoded{}.number(2, uint64(stateSuccess))
	for want, replies := range map[string][]encoded{
		"this NameNode does not": {success},
		"asks for integrity":     {offers("auth")},
		"did not prove":          {offers("auth,auth-int"), success},
	} {
		client, server := net.Pipe()
		go serve(server, replies...)
		_, err := Connect(client, Token{[]byte("id"), []byte("secret")}, Integrity)
		if !errors.As(err, new(Refusal)) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
