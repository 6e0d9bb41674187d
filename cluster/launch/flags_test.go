package launch

import (
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestParseHosts(t *testing.T) {
	file := func(text string) string {
		path := filepath.Join(t.TempDir(), "hosts")
		check(t, os.WriteFile(path, []byte(text), 0o600))
		return "@" + path
	}
	for value, want := range map[string][]string{
		"a, me@b,a,":                 {"a", "me@b", "a"},
		"ssh://me@a:2222,2001:db8::": {"ssh://me@a:2222", "2001:db8::"},
		file("\ufeff# rack 1\r\na # it's slow\r\n\r\n  b\rc"): {"a", "b", "c"},
		file("\xff\xfea\x00\r\x00\n\x00b\x00"):                {"a", "b"},
	} {
		if got, err := ParseHosts(value); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %q, %v; want %q", value, got, err, want)
		}
	}
	for value, want := range map[string]string{
		"":               "names no host",
		file("# none\n"): "names no host",
		file("") + "x":   "no such file",
		"a,-v":           "not a host name",
		"me@-v":          "not a host name",
		"me@":            "not a host name",
		"a$b":            "not a host name",
		"a'b":            "not a host name",
		"a\x1b[2J":       `"a\x1b[2J"`,
		"a:2222":         "ssh://a:2222",
	} {
		_, err := ParseHosts(value)
		expectError(t, err, want)
	}
}

func TestBadSSHCommand(t *testing.T) {
	for _, command := range []string{"ssh 'open", " ", filepath.Join(t.TempDir(), "absent")} {
		_, err := newClient(command)
		expectError(t, err, "--ssh-command")
	}
}

func TestPorts(t *testing.T) {
	for _, text := range []string{"7000", "7000-7010", "1-65535"} {
		var ports Ports
		if err := ports.Set(text); err != nil || ports.String() != text {
			t.Errorf("%q became %q, %v", text, &ports, err)
		}
	}
	for _, text := range []string{"", "0", "65536", "7010-7000", "7000-", "-1", "http", "1-2-3"} {
		expectError(t, new(Ports).Set(text), "7000-7010")
	}
}

func TestListenPassesOverPortsInUse(t *testing.T) {
	taken, err := Listen("127.0.0.1:0", Ports{})
	check(t, err)
	defer func() { _ = taken.Close() }()
	first := netip.MustParseAddrPort(taken.Addr().String()).Port()
	next, err := Listen("127.0.0.1:0", Ports{first, 65535})
	check(t, err)
	defer func() { _ = next.Close() }()
	if got := netip.MustParseAddrPort(next.Addr().String()); got.Port() <= first || !got.Addr().IsLoopback() {
		t.Errorf("listens at %v, with %d taken", got, first)
	}
}
