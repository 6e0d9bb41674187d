package kerberos

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/jcmturner/gokrb5/v8/config"
)

// profile is krb5.conf: the values of each setting, first one first, under names
// such as "libdefaults default_realm" and "realms EXAMPLE.COM kdc".
//
// gokrb5's own reader will not do: it follows no includedir, where Red Hat and FreeIPA
// keep their realms, and it refuses their "dns_canonicalize_hostname = fallback".
type profile map[string][]string

// deepestInclude ends a file that includes itself.
const deepestInclude = 8

func profilePath() string { return cmp.Or(os.Getenv("KRB5_CONFIG"), "/etc/krb5.conf") }

// profileFiles returns those that exist. With none at all, DNS may still name the KDC.
func profileFiles() []string {
	return slices.DeleteFunc(filepath.SplitList(profilePath()), func(name string) bool {
		_, err := os.Stat(name)
		return errors.Is(err, fs.ErrNotExist)
	})
}

// profileAdvice says where to look when no KDC is found.
func profileAdvice() string {
	if len(profileFiles()) == 0 {
		return profilePath() + " does not exist, so point KRB5_CONFIG at your krb5.conf"
	}
	return "see " + profilePath() + ", or point KRB5_CONFIG at another krb5.conf"
}

func readProfile() (profile, error) {
	p := profile{}
	for _, name := range profileFiles() {
		if err := p.read(name, 0); err != nil {
			return nil, fmt.Errorf("in Kerberos's configuration, %w", err)
		}
	}
	return p, nil
}

func (p profile) read(name string, depth int) error {
	if depth > deepestInclude {
		return fmt.Errorf("%s includes itself", name)
	}
	text, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	var within []string // the section, and then the open braces
	for line := range strings.Lines(string(text)) {
		line = strings.TrimSpace(line)
		key, value, isSetting := strings.Cut(line, "=")
		key, value = strings.TrimSpace(key), strings.Trim(strings.TrimSpace(value), `"`)
		switch words := strings.Fields(line); {
		case line == "" || line[0] == '#' || line[0] == ';':
		case line[0] == '[':
			section, _, _ := strings.Cut(line[1:], "]")
			within = []string{section}
		case line[0] == '}' && len(within) > 1:
			within = within[:len(within)-1]
		case isSetting && strings.HasPrefix(value, "{"):
			within = append(within, key)
		case isSetting:
			setting := strings.Join(within, " ") + " " + key
			p[setting] = append(p[setting], value)
		case len(words) > 1 && words[0] == "include":
			err = p.read(words[1], depth+1)
		case len(words) > 1 && words[0] == "includedir":
			err = p.readDirectory(words[1], depth+1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// readDirectory passes over the names that MIT's library does, such as an editor's backups.
func (p profile) readDirectory(dir string, depth int) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := entry.Name()
		if name[0] == '.' || strings.ContainsAny(name, ".~#") && !strings.HasSuffix(name, ".conf") {
			continue
		}
		if err := p.read(filepath.Join(dir, name), depth); err != nil {
			return err
		}
	}
	return nil
}

func (p profile) libdefault(name string) string { return cmp.Or(p["libdefaults "+name]...) }

// forLibrary has what gokrb5 needs to find a KDC.
func (p profile) forLibrary() *config.Config {
	c := config.New()
	c.LibDefaults.DefaultRealm = p.libdefault("default_realm")
	c.LibDefaults.DefaultTGSEnctypeIDs = keyTypes
	c.LibDefaults.DNSLookupKDC = !slices.Contains([]string{"false", "no", "n", "off", "0", "nil"}, strings.ToLower(p.libdefault("dns_lookup_kdc")))
	if limit, err := strconv.Atoi(p.libdefault("udp_preference_limit")); err == nil {
		c.LibDefaults.UDPPreferenceLimit = limit
	}
	for setting, values := range p {
		switch words := strings.Fields(setting); {
		case len(words) == 2 && words[0] == "domain_realm":
			c.DomainRealm[strings.ToLower(words[1])] = values[0]
		case len(words) == 3 && words[0] == "realms" && words[2] == "kdc":
			realm := config.Realm{Realm: words[1]}
			for _, kdc := range values {
				kdc = strings.TrimPrefix(strings.TrimPrefix(kdc, "tcp/"), "udp/")
				if _, _, err := net.SplitHostPort(kdc); err != nil {
					kdc += ":88"
				}
				realm.KDC = append(realm.KDC, kdc)
			}
			c.Realms = append(c.Realms, realm)
		}
	}
	return c
}
