package kerberos

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/jcmturner/gokrb5/v8/messages"
)

// useKeytab acts as the principal that is wanted, or else as the keytab's first.
func (u *User) useKeytab(name, wanted string) (err error) {
	if u.Keytab, err = filepath.Abs(strings.TrimPrefix(name, "FILE:")); err != nil {
		return err
	}
	keys, err := u.readKeytab()
	if err != nil {
		return err
	}
	var held []string
	for _, entry := range keys.Entries {
		principal := entry.Principal.String()
		if wanted == "" || principal == wanted || principal == wanted+"@"+cmp.Or(u.config.LibDefaults.DefaultRealm, entry.Principal.Realm) {
			u.Principal = principal
			return nil
		}
		if !slices.Contains(held, principal) {
			held = append(held, principal)
		}
	}
	return fmt.Errorf("KRB5PRINCIPAL is %s, and the keytab %s has keys only for %s", wanted, u.Keytab, strings.Join(held, ", "))
}

func (u *User) readKeytab() (*keytab.Keytab, error) {
	keys := keytab.New()
	err := load(u.Keytab, keys.Unmarshal)
	if err == nil && len(keys.Entries) == 0 {
		err = errDamaged
	}
	if err != nil {
		return nil, fmt.Errorf("the keytab %s cannot be read (%w)", u.Keytab, err)
	}
	return keys, nil
}

func (u *User) logInWithKeytab() (ticket, error) {
	keys, err := u.readKeytab()
	if err != nil {
		return ticket{}, err
	}
	name, realm := split(u.Principal)
	// The KDC picks among the types that are asked for, so ask only for those in the keytab.
	settings := *u.config
	settings.LibDefaults.DefaultTktEnctypeIDs = slices.DeleteFunc(slices.Clone(keyTypes), func(keyType int32) bool {
		_, _, err := keys.GetEncryptionKey(name, realm, 0, keyType)
		return err != nil
	})
	request, err := messages.NewASReqForTGT(realm, &settings, name)
	if err != nil {
		return ticket{}, err
	}
	// Active Directory does not answer gokrb5's offer of FAST as it expects.
	reply, err := client.NewWithKeytab(name.PrincipalNameString(), realm, keys, &settings, client.DisablePAFXFAST(true)).ASExchange(realm, request, 0)
	if err != nil {
		return ticket{}, fmt.Errorf("%s cannot log in with the keytab %s: %w", u.Principal, u.Keytab, explain(err, realm))
	}
	return ticketIn(reply.KDCRepFields), nil
}
