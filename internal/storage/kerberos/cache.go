package kerberos

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/jcmturner/gokrb5/v8/credentials"
)

const orKeytab = "or name a keytab in KRB5_CLIENT_KTNAME"

// usualCache is where Hadoop's Java looks, whatever krb5.conf says.
var usualCache = "/tmp/krb5cc_" + strconv.Itoa(os.Getuid())

// kindOf takes apart a name such as FILE:/tmp/cache or KEYRING:persistent:1000.
func kindOf(name string) (kind, rest string) {
	if kind, rest, found := strings.Cut(name, ":"); found && !strings.Contains(kind, "/") {
		return kind, rest
	}
	return "FILE", name
}

func cachePath(p profile) (string, error) {
	uid := strconv.Itoa(os.Getuid())
	configured := strings.NewReplacer("%{uid}", uid, "%{euid}", uid, "%{USERID}", uid, "%{TEMP}", os.TempDir()).Replace(p.libdefault("default_ccache_name"))
	named := os.Getenv("KRB5CCNAME")
	kind, path := kindOf(cmp.Or(named, configured, usualCache))
	if kind == "FILE" {
		return filepath.Abs(path)
	}
	if _, err := os.Stat(usualCache); err == nil && named == "" {
		return usualCache, nil
	}
	return "", fmt.Errorf("your Kerberos ticket cache is of the kind %s, and only a file can be read; "+
		"run export KRB5CCNAME=FILE:%s and then kinit, %s", kind, usualCache, orKeytab)
}

func (u *User) useCache(p profile) (err error) {
	if u.Cache, err = cachePath(p); err != nil {
		return err
	}
	u.Principal, _, err = readCache(u.Cache)
	return err
}

func (u *User) logInFromCache() (ticket, error) {
	principal, granting, err := readCache(u.Cache)
	if err == nil && principal != u.Principal {
		err = fmt.Errorf("the job began as %s, and %s now has the Kerberos ticket of %s", u.Principal, u.Cache, principal)
	}
	return granting, err
}

// readCache returns the cache's owner and ticket-granting ticket, unless that has expired.
func readCache(path string) (principal string, granting ticket, _ error) {
	cache, err := loadCache(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", ticket{}, fmt.Errorf("the cluster asks for Kerberos, and there is no ticket in %s; run kinit -c FILE:%[1]s, %s", path, orKeytab)
	case err != nil:
		return "", ticket{}, fmt.Errorf("the Kerberos ticket cache %s cannot be read (%w); run kinit -c FILE:%[1]s", path, err)
	}
	realm := cache.GetClientRealm()
	principal = cache.GetClientPrincipalName().PrincipalNameString() + "@" + realm
	entry, found := cache.GetEntry(granter(realm))
	if !found || granting.Unmarshal(entry.Ticket) != nil {
		return "", ticket{}, fmt.Errorf("%s has no ticket-granting ticket for %s; run kinit -c FILE:%[1]s", path, principal)
	}
	if time.Now().After(entry.EndTime) {
		return "", ticket{}, fmt.Errorf("the Kerberos ticket of %s expired at %s; run kinit -c FILE:%s, %s",
			principal, entry.EndTime.Local().Format(time.DateTime), path, orKeytab)
	}
	granting.key, granting.end = entry.Key, entry.EndTime
	return principal, granting, nil
}

var errDamaged = errors.New("it is damaged, or some other kind of file")

func loadCache(path string) (*credentials.CCache, error) {
	cache := new(credentials.CCache)
	return cache, load(path, cache.Unmarshal)
}

// load hides gokrb5's account of a bad file, which is a panic or quotes the keys.
func load(path string, unmarshal func([]byte) error) (err error) {
	content, err := os.ReadFile(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	defer func() {
		if recover() != nil {
			err = errDamaged
		}
	}()
	// Without spare capacity, a read past the end cannot succeed.
	if unmarshal(content[:len(content):len(content)]) != nil {
		return errDamaged
	}
	return nil
}
