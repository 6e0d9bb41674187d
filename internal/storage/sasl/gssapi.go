package sasl

import (
	"errors"

	"mrx/internal/storage/kerberos"
)

const kerberosMethod = "KERBEROS"

// Kerberos is the mechanism GSSAPI, of RFC 4752.
type Kerberos struct {
	User *kerberos.User
	// Principal returns the whole name of a server that calls itself service/host, or refuses it.
	Principal func(service, host string) (string, error)
}

func (Kerberos) method() string { return kerberosMethod }

func (k Kerberos) logIn(d *dialogue, least Level) (wrapper, error) {
	principal, err := k.Principal(d.offer.protocol, d.offer.server)
	if err != nil {
		return nil, Refusal{err}
	}
	context, token, err := k.User.Initiate(principal)
	if errors.Is(err, kerberos.ErrUnreachable) {
		return nil, err
	} else if err != nil {
		return nil, Refusal{err}
	}
	if token, err = d.say(token, stateChallenge); err != nil {
		return nil, err
	}
	if err := context.Accept(token); err != nil {
		return nil, Refusal{err}
	}

	// Each side now sends a byte of levels, and three for the longest message that it takes.
	if token, err = d.say(nil, stateChallenge); err != nil {
		return nil, err
	}
	terms, err := context.Unwrap(token, false)
	if err != nil {
		return nil, err
	}
	if len(terms) != 4 {
		return nil, errGarbled
	}
	level, err := strongest(Level(terms[0]), least)
	if err != nil {
		return nil, err
	}
	if token, err = context.Wrap([]byte{byte(level), 0xff, 0xff, 0xff}, false); err != nil {
		return nil, err
	}
	if _, err := d.say(token, stateSuccess); err != nil || level == Authentication {
		return nil, err
	}
	return gssWrapper{context, level == Privacy}, nil
}

type gssWrapper struct {
	context *kerberos.Context
	seal    bool
}

func (w gssWrapper) wrap(message []byte) ([]byte, error)   { return w.context.Wrap(message, w.seal) }
func (w gssWrapper) unwrap(wrapped []byte) ([]byte, error) { return w.context.Unwrap(wrapped, w.seal) }
