package launch

import (
	"context"
	"errors"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/kballard/go-shellquote"
)

// fakeSSH returns an --ssh-command whose hosts are this machine, after a noisy login that ends with profile.
func fakeSSH(t *testing.T, profile string) (command, cache string) {
	t.Helper()
	home := filepath.Join(t.TempDir(), "it's $HOME")
	check(t, os.Mkdir(home, 0o700))
	script := `export HOME="$0" SSH_CONNECTION='127.0.0.1 50000 127.0.0.1 22'; unset XDG_CACHE_HOME
echo 'listening on 127.0.0.1:1' >&2; printf 'Welcome, without a line end'
` + profile + `
exec sh -c "$2"`
	return shellquote.Join("sh", "-c", script, home), filepath.Join(home, ".cache", "mrx")
}

func onlyFile(t *testing.T, dir string) os.FileInfo {
	t.Helper()
	entries, err := os.ReadDir(dir)
	if len(entries) != 1 {
		t.Fatalf("%s holds %v (%v), want one file", dir, entries, err)
	}
	info, err := entries[0].Info()
	check(t, err)
	return info
}

func TestUploadsOnlyWhatTheHostLacks(t *testing.T) {
	t.Parallel()
	command, cache := fakeSSH(t, "")
	launch := func(hosts ...string) os.FileInfo {
		group, err := SSH(t.Context(), Options{Hosts: hosts, Command: command, Secret: testSecret})
		reports := started(t, group, err)
		for i, peer := range group.Peers {
			if peer.Name != hosts[i] {
				t.Errorf("peer %d is %s, want %s", i, peer.Name, hosts[i])
			}
		}
		group.Close()
		expectGone(t, reports)
		return onlyFile(t, cache)
	}
	first := launch("127.0.0.1", "me@127.0.0.1", "127.0.0.1")
	dir, err := os.Stat(cache)
	check(t, err)
	if dir.Mode().Perm() != 0o700 || first.Mode().Perm() != 0o700 {
		t.Errorf("the cache has mode %v and the binary %v", dir.Mode(), first.Mode())
	}
	if !os.SameFile(first, launch("127.0.0.1")) {
		t.Error("uploaded a build that the host had")
	}
	check(t, os.Truncate(filepath.Join(cache, first.Name()), 1000))
	if launch("127.0.0.1").Size() != first.Size() {
		t.Error("kept a damaged build")
	}
}

var awkwardArgs = []string{"--", "it's", `"$(touch x)" \n $HOME`, "`false`", "two\nlines\n", "", "-x", "*", "!!", "naïve\xc3\xa9"}

func TestArgumentsStayText(t *testing.T) {
	t.Parallel()
	command, _ := fakeSSH(t, "")
	group, err := SSH(t.Context(), Options{Hosts: []string{"127.0.0.1"}, Command: command, Secret: testSecret, Args: awkwardArgs})
	want := append([]string{"--attached", "--listen", "127.0.0.1:0"}, awkwardArgs...)
	if got := started(t, group, err)[0].Args; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFailuresNameHostAndFix(t *testing.T) {
	t.Parallel()
	// tool replaces a program on the host.
	tool := func(name, body string) string {
		dir := t.TempDir()
		check(t, os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+body), 0o700))
		return "PATH=" + quote(dir) + ":$PATH"
	}
	taken, err := Listen("127.0.0.1:0", Ports{})
	check(t, err)
	t.Cleanup(func() { _ = taken.Close() })
	port := netip.MustParseAddrPort(taken.Addr().String()).Port()

	for name, c := range map[string]struct {
		profile string
		ports   Ports
		want    []string
	}{
		"unreachable":    {profile: "echo No route to host >&2; exit 255", want: []string{"No route to host", "`ssh me@127.0.0.1 true`"}},
		"other platform": {profile: tool("uname", "echo FreeBSD aarch64"), want: []string{"--ssh-binary", "GOOS=freebsd GOARCH=arm64"}},
		"full disk":      {profile: tool("head", "exit 1"), want: []string{"make room"}},
		"damaged upload": {profile: tool("head", "echo other"), want: []string{"SHA-256"}},
		"no cache":       {profile: `touch "$HOME/.cache"`, want: []string{"XDG_CACHE_HOME"}},
		"port in use":    {ports: Ports{port, port}, want: []string{"--peer-port", "in use"}},
	} {
		command, cache := fakeSSH(t, c.profile)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, err := SSH(t.Context(), Options{Hosts: []string{"me@127.0.0.1"}, Command: command, Secret: testSecret, Ports: c.ports})
			expectError(t, err, append(c.want, "me@127.0.0.1: ")...)
			entries, _ := os.ReadDir(cache)
			for _, entry := range entries {
				if !strings.HasPrefix(entry.Name(), "mrx-") {
					t.Errorf("left %s behind", entry.Name())
				}
			}
		})
	}
}

func TestBinaryIsChosenByPlatform(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "mrx")
	check(t, os.WriteFile(path, []byte("\xcf\xfa\xed\xfe\x07\x00\x00\x01"), 0o600))
	offered, err := openBinaries(path)
	check(t, err)
	defer offered.close()
	offered[1].platform = "linux/arm64"
	for want, platform := range []string{platformOfUname("Darwin", "x86_64"), platformOfUname("Linux", "aarch64")} {
		if got, err := offered.choose(platform); got != offered[want] {
			t.Errorf("%s got %+v, %v", platform, got, err)
		}
	}
	own, err := openBinaries(self(t))
	check(t, err)
	defer own.close()
	if own[0].platform != own[1].platform {
		t.Errorf("the header of a %s program reads as %q", own[1].platform, own[0].platform)
	}
}

func TestSiblingsServeOtherPlatforms(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	check(t, os.Symlink(self(t), filepath.Join(dir, "mrx")))
	check(t, os.Symlink(self(t), filepath.Join(dir, "mrx-linux-arm64")))
	check(t, os.WriteFile(filepath.Join(dir, "mrx-linux-amd64"), []byte("some other release"), 0o700))
	own, err := openBinary(filepath.Join(dir, "mrx"))
	check(t, err)
	own.platform = "darwin/arm64"
	offered := append(binaries{own}, own.siblings()...)
	defer offered.close()
	if got, err := offered.choose("linux/arm64"); err != nil || filepath.Base(got.file.Name()) != "mrx-linux-arm64" {
		t.Errorf("got %+v, %v", got, err)
	}
	_, err = offered.choose("linux/amd64")
	expectError(t, err, "mrx-linux-amd64 is of another release")
	_, err = offered.choose("darwin/amd64")
	expectError(t, err, "as mrx-darwin-amd64", "--ssh-binary")
}

func TestCancelEndsAHangingLogin(t *testing.T) {
	t.Parallel()
	command, _ := fakeSSH(t, "exec sleep 600")
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := SSH(ctx, Options{Hosts: []string{"127.0.0.1"}, Command: command}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestRemotePeersDieWithTheCoordinator(t *testing.T) {
	t.Parallel()
	command, _ := fakeSSH(t, "")
	coordinator := exec.Command(self(t), "coordinate", command, "127.0.0.1", "127.0.0.1")
	reports, _ := startCoordinator(t, coordinator)
	check(t, syscall.Kill(reports[0].PID, syscall.SIGSTOP))
	check(t, coordinator.Process.Kill())
	expectGone(t, reports)
}

func TestChooseRoute(t *testing.T) {
	for name, c := range map[string]struct{ resolved, arrival, listen, dial string }{
		"several addresses": {"2001:db8::1 192.0.2.1 192.0.2.2", "192.0.2.2", "192.0.2.2", "192.0.2.2"},
		"translated":        {"2001:db8::1 ::ffff:203.0.113.9", "192.0.2.2", "192.0.2.2", "203.0.113.9"},
		"tunnel":            {"127.0.0.1", "192.0.2.2", "192.0.2.2", "192.0.2.2"},
		"unknown name":      {"", "192.0.2.2", "192.0.2.2", "192.0.2.2"},
		"not OpenSSH":       {"192.0.2.1", "", "192.0.2.1", "192.0.2.1"},
		"nothing known":     {"", "", "127.0.0.1", "127.0.0.1"},
	} {
		var resolved []netip.Addr
		for word := range strings.FieldsSeq(c.resolved) {
			resolved = append(resolved, netip.MustParseAddr(word))
		}
		arrival, _ := netip.ParseAddr(c.arrival)
		if got := chooseRoute(resolved, arrival); got.listen.String() != c.listen || got.dial.String() != c.dial {
			t.Errorf("%s: listens at %v and is dialled at %v", name, got.listen, got.dial)
		}
	}
}
