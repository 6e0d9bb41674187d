package kerberos

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/jcmturner/gokrb5/v8/krberror"
)

// isolate gives the test a directory with those files, and hides the machine's own Kerberos.
func isolate(t *testing.T, files map[string]string) (dir string) {
	dir = t.TempDir()
	t.Chdir(dir)
	for name, content := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range []string{"KRB5CCNAME", "KRB5_CLIENT_KTNAME", "KRB5KEYTAB", "KRB5PRINCIPAL"} {
		t.Setenv(name, "")
	}
	t.Setenv("KRB5_CONFIG", "krb5.conf")
	old := usualCache
	usualCache = dir + "/usual"
	t.Cleanup(func() { usualCache = old })
	return dir
}

func TestConfigurationAsRedHatWritesIt(t *testing.T) {
	isolate(t, map[string]string{
		"krb5.conf": `# comment
includedir conf.d/
[libdefaults]
    dns_canonicalize_hostname = fallback
    default_realm = LATER.TEST
    dns_lookup_kdc = False
[realms]
 A.TEST = {
     auth_to_local_names = {
         kdc = nobody
     }
     kdc = one.test
     kdc = two.test:750
 }
[domain_realm]
 .a.test = A.TEST
`,
		"conf.d/ipa":     "[libdefaults]\ndefault_realm = B.TEST\n[realms]\nB.TEST = {\nkdc = tcp/three.test\n}\n",
		"conf.d/ipa.bak": "[realms]\nB.TEST = {\nkdc = old.test\n}\n",
	})
	p, err := readProfile()
	if err != nil {
		t.Fatal(err)
	}
	c := p.forLibrary()
	kdcs := map[string][]string{}
	for _, realm := range c.Realms {
		kdcs[realm.Realm] = realm.KDC
	}
	got := fmt.Sprint(kdcs, c.LibDefaults.DNSLookupKDC, " ", c.LibDefaults.DefaultRealm, " ", c.ResolveRealm("x.a.test"))
	if want := "map[A.TEST:[one.test:88 two.test:750] B.TEST:[three.test:88]] false B.TEST A.TEST"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestWhatIsWrongIsNamed(t *testing.T) {
	keys := keytab.New()
	if err := keys.AddEntry("etl", "A.TEST", "password", time.Now(), 1, etypeID.RC4_HMAC); err != nil {
		t.Fatal(err)
	}
	whole, err := keys.Marshal()
	if err != nil {
		t.Fatal(err)
	}
	const keyring = "[libdefaults]\ndefault_ccache_name = KEYRING:persistent:%{uid}\n"
	for _, c := range []struct {
		variable string
		files    map[string]string
		want     string
	}{
		{"", nil, "no ticket in DIR/usual; run kinit"},
		{"KRB5CCNAME=FILE:mine", nil, "no ticket in DIR/mine; run kinit"},
		{"KRB5CCNAME=KCM:", map[string]string{"usual": "x"}, "of the kind KCM"},
		{"", map[string]string{"krb5.conf": keyring}, "of the kind KEYRING"},
		{"", map[string]string{"krb5.conf": keyring, "usual": ""}, "DIR/usual cannot be read (it is damaged"},
		{"KRB5CCNAME=cut", map[string]string{"cut": "\x05\x04\x00\x0c\x00"}, "DIR/cut cannot be read (it is damaged"},
		{"", map[string]string{"krb5.conf": "include krb5.conf"}, "includes itself"},
		{"KRB5_CLIENT_KTNAME=FILE:none", nil, "DIR/none cannot be read (no such file"},
		{"KRB5KEYTAB=cut", map[string]string{"cut": string(whole[:len(whole)-9])}, "DIR/cut cannot be read (it is damaged, or some other kind of file)"},
		{"KRB5KEYTAB=whole", map[string]string{"whole": string(whole)}, "etl@A.TEST"},
	} {
		t.Run(c.want, func(t *testing.T) {
			dir := isolate(t, c.files)
			if name, value, set := strings.Cut(c.variable, "="); set {
				t.Setenv(name, value)
			}
			user, err := Find()
			got := fmt.Sprint(err)
			if err == nil {
				got = user.Principal
			}
			if !strings.Contains(strings.ReplaceAll(got, dir, "DIR"), c.want) {
				t.Errorf("got %s", got)
			}
		})
	}
}

func TestUnreachableKDCNamesTheConfiguration(t *testing.T) {
	isolate(t, map[string]string{"krb5.conf": ""})
	failure := krberror.New(krberror.NetworkingError, "failed via UDP (lookup: no such host) and then TCP (lookup: no such host)")
	for path, advice := range map[string]string{
		"krb5.conf":      "see krb5.conf, or point KRB5_CONFIG at another krb5.conf",
		"none:krb5.conf": "see none:krb5.conf, or point KRB5_CONFIG at another krb5.conf",
		"none":           "none does not exist, so point KRB5_CONFIG at your krb5.conf",
	} {
		t.Setenv("KRB5_CONFIG", path)
		if got, want := explain(failure, "A.TEST").Error(), "no KDC answers for A.TEST (no such host); "+advice; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
