package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/kballard/go-shellquote"

	"mrx/internal/base/processor"
)

// sshGrace is short because killing ssh costs nothing: remote.sh sees its peer out.
const sshGrace = time.Second

// A client is the program that reaches hosts, with its options.
type client struct {
	words []string
	// isSSH is set for a program called ssh. Any other gets just a host and a command, as from rsync.
	isSSH bool
	// usualCiphers returns those that it takes when nobody has chosen any.
	usualCiphers func() string
}

func newClient(command string) (client, error) {
	words, err := shellquote.Split(cmp.Or(command, "ssh"))
	if err == nil && len(words) == 0 {
		err = errors.New("it names no program")
	}
	if err != nil {
		return client{}, fmt.Errorf("--ssh-command %q: %w", command, err)
	}
	if _, err := exec.LookPath(words[0]); err != nil {
		return client{}, fmt.Errorf("%w: install OpenSSH's client, or name another with --ssh-command", err)
	}
	usualCiphers := sync.OnceValue(func() string {
		return settingsOf(context.Background(), []string{words[0], "-F", os.DevNull}, "host")["ciphers"]
	})
	return client{words, filepath.Base(words[0]) == "ssh", usualCiphers}, nil
}

func (c client) connect(host string, to destination) (*process, error) {
	var options []string
	if c.isSSH {
		// ssh keeps the first value of an option, so those in --ssh-command win.
		options = []string{
			"-T",
			"-o", "BatchMode=yes", // many hosts cannot share one terminal's prompts
			"-o", "ConnectTimeout=" + to.connectSeconds,
			"-o", "ServerAliveInterval=15", // or it would outlive a killed coordinator, if its host is cut off
			"-o", "ClearAllForwardings=yes",
			"-o", "RemoteCommand=none",
		}
		if to.ciphers != "" {
			options = append(options, "-o", "Ciphers="+to.ciphers)
		}
	}
	command := exec.Command(c.words[0], slices.Concat(c.words[1:], options, []string{host, loginCommand})...)
	// Without a terminal it misses Ctrl-C, and a jump host's prompt fails instead of hanging.
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return start(command, sshGrace)
}

// A destination is what the user's ssh configuration makes of a host.
type destination struct {
	host           string
	proxy          string // the jump host or ProxyCommand, if any
	connectSeconds string
	ciphers        string // those that it allows, if they are to be tried in another order
}

func (c client) destination(ctx context.Context, host string) destination {
	to := destination{host: hostName(host), connectSeconds: "5"}
	if !c.isSSH {
		return to
	}
	settings := settingsOf(ctx, c.words, host)
	to.host, to.proxy = cmp.Or(settings["hostname"], to.host), cmp.Or(settings["proxyjump"], settings["proxycommand"])
	if seconds := settings["connecttimeout"]; seconds != "" && seconds != "none" {
		to.connectSeconds = seconds
	}
	if processor.HasAES && settings["ciphers"] == c.usualCiphers() {
		to.ciphers = gcmFirst(settings["ciphers"])
	}
	return to
}

// settingsOf asks an ssh command what it would do for a host, which makes no connection.
func settingsOf(ctx context.Context, words []string, host string) map[string]string {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	command := exec.CommandContext(ctx, words[0], slices.Concat(words[1:], []string{"-G", host})...)
	command.WaitDelay = sshGrace
	printed, _ := command.Output() // connecting will report a broken configuration
	settings := map[string]string{}
	for line := range strings.Lines(string(printed)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		settings[name] = value
	}
	return settings
}

// gcmFirst moves AES-GCM ahead of OpenSSH's first choice, ChaCha20, which is slower
// on a processor with AES. It returns "" for a list that starts otherwise, or has no AES-GCM.
func gcmFirst(list string) string {
	ciphers := strings.Split(list, ",")
	at := slices.IndexFunc(ciphers, func(name string) bool { return strings.HasSuffix(name, "-gcm@openssh.com") })
	if at < 0 || ciphers[0] != "chacha20-poly1305@openssh.com" {
		return ""
	}
	return strings.Join(slices.Concat(ciphers[at:at+1], ciphers[:at], ciphers[at+1:]), ",")
}
