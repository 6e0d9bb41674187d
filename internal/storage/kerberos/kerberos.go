// Package kerberos proves who the user is to a service, from a ticket cache or a
// keytab, and protects the messages that follow. It writes no file.
package kerberos

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/iana/nametype"
	"github.com/jcmturner/gokrb5/v8/krberror"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/types"
)

// keyTypes are those that gokrb5 knows and KDCs still issue, best first.
var keyTypes = []int32{
	etypeID.AES256_CTS_HMAC_SHA1_96, etypeID.AES128_CTS_HMAC_SHA1_96,
	etypeID.AES256_CTS_HMAC_SHA384_192, etypeID.AES128_CTS_HMAC_SHA256_128, etypeID.RC4_HMAC,
}

// ErrUnreachable marks a failure that may pass.
var ErrUnreachable = errors.New("no KDC answers")

// User is a principal, and the file with which it gets tickets.
type User struct {
	// Principal is NAME@REALM.
	Principal string
	// One of Keytab and Cache is an absolute path.
	Keytab, Cache string

	config *config.Config

	mu      sync.Mutex
	tickets map[string]ticket // by service
}

type ticket struct {
	messages.Ticket
	key types.EncryptionKey
	end time.Time
}

func ticketIn(reply messages.KDCRepFields) ticket {
	return ticket{reply.Ticket, reply.DecryptedEncPart.Key, reply.DecryptedEncPart.EndTime}
}

// Find returns the user that the environment names: that of a keytab if there
// is one, or else that of the ticket cache. It asks no KDC.
func Find() (*User, error) {
	p, err := readProfile()
	if err != nil {
		return nil, err
	}
	u := &User{config: p.forLibrary(), tickets: map[string]ticket{}}
	// The first is MIT's name for it, and the second Hadoop's.
	if name := cmp.Or(os.Getenv("KRB5_CLIENT_KTNAME"), os.Getenv("KRB5KEYTAB")); name != "" {
		err = u.useKeytab(name, os.Getenv("KRB5PRINCIPAL"))
	} else {
		err = u.useCache(p)
	}
	if err != nil {
		return nil, err
	}
	return u, nil
}

// split takes a principal apart. Its realm may be empty.
func split(principal string) (name types.PrincipalName, realm string) {
	if at := strings.LastIndexByte(principal, '@'); at >= 0 {
		principal, realm = principal[:at], principal[at+1:]
	}
	return types.NewPrincipalName(nametype.KRB_NT_PRINCIPAL, principal), realm
}

// RealmOf returns the realm in which the configuration puts a host.
func (u *User) RealmOf(host string) string {
	_, own := split(u.Principal)
	return cmp.Or(u.config.ResolveRealm(strings.ToLower(host)), u.config.LibDefaults.DefaultRealm, own)
}

// ticketFor starts from the file again whenever a ticket is about to end. So a
// keytab lasts for ever, and a cache for as long as someone keeps it fresh.
func (u *User) ticketFor(service string) (ticket, error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if held := u.tickets[service]; time.Until(held.end) > time.Minute {
		return held, nil
	}
	logIn := u.logInFromCache
	if u.Keytab != "" {
		logIn = u.logInWithKeytab
	}
	t, err := logIn()
	if err != nil {
		return ticket{}, err
	}
	name, realm := split(service)
	if _, own := split(u.Principal); realm != own {
		t, err = u.exchange(t, granter(realm), own)
	}
	if err == nil {
		t, err = u.exchange(t, name, realm)
	}
	if err != nil {
		return ticket{}, fmt.Errorf("%s gets no Kerberos ticket for %s: %w", u.Principal, service, err)
	}
	u.tickets[service] = t
	return t, nil
}

// granter is the service that grants a realm's tickets.
func granter(realm string) types.PrincipalName {
	return types.NewPrincipalName(nametype.KRB_NT_SRV_INST, "krbtgt/"+realm)
}

// exchange shows a realm's KDC a ticket-granting ticket, and gets one for the service.
func (u *User) exchange(granting ticket, service types.PrincipalName, realm string) (ticket, error) {
	name, own := split(u.Principal)
	asker := client.NewWithPassword(name.PrincipalNameString(), own, "", u.config)
	_, reply, err := asker.TGSREQGenerateAndExchange(service, realm, granting.Ticket, granting.key, false)
	return ticketIn(reply.KDCRepFields), explain(err, realm)
}

// explain keeps the cause of gokrb5's error, without the steps that led to it.
func explain(err error, realm string) error {
	failure, ok := errors.AsType[krberror.Krberror](err)
	if !ok || len(failure.EText) == 0 {
		return err
	}
	cause := failure.EText[len(failure.EText)-1]
	if failure.RootCause == krberror.NetworkingError {
		return fmt.Errorf("%w for %s (%s); %s", ErrUnreachable, realm, lastClause(cause), profileAdvice())
	}
	if _, fromKDC, found := strings.Cut(cause, "KRB Error: "); found {
		cause = fromKDC
	}
	return errors.New(cause)
}

// lastClause leaves out the bracket that gokrb5 puts round the last of several causes.
func lastClause(text string) string {
	return strings.Trim(text[strings.LastIndex(text, ": ")+1:], " )")
}
