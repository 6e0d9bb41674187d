package launch

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const longestHostFile = 1 << 20

// ParseHosts reads a value of --ssh: HOST,... or @FILE. In a file, hosts are parted by
// line ends, commas or blanks, and # starts a comment.
func ParseHosts(value string) ([]string, error) {
	text := value
	if name, isFile := strings.CutPrefix(value, "@"); isFile {
		var err error
		if text, err = readHostFile(name); err != nil {
			return nil, fmt.Errorf("--ssh: %w", err)
		}
	}
	var hosts []string
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		line, _, _ = strings.Cut(line, "#")
		hosts = append(hosts, strings.Fields(strings.ReplaceAll(line, ",", " "))...)
	}
	if len(hosts) == 0 {
		return nil, fmt.Errorf("--ssh %q names no host: give HOST,... or @FILE with one host on each line", value)
	}
	return hosts, checkHosts(hosts)
}

func readHostFile(name string) (string, error) {
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	decoded := transform.NewReader(file, textunicode.BOMOverride(transform.Nop))
	text, err := io.ReadAll(io.LimitReader(decoded, longestHostFile+1))
	if len(text) > longestHostFile {
		return "", fmt.Errorf("%s is over 1 MB, too long for a list of hosts", name)
	}
	return string(text), err
}

// checkHosts refuses what ssh would take for an option, or paste into a ProxyCommand's shell.
func checkHosts(hosts []string) error {
	if len(hosts) == 0 {
		return errors.New("--ssh names no host")
	}
	unsafe := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-+@:/%[]", r)
	}
	for _, host := range hosts {
		name := hostName(host)
		if name == "" || name[0] == '-' || host[0] == '-' || strings.ContainsFunc(host, unsafe) {
			return fmt.Errorf("--ssh: %q is not a host name: write HOST or USER@HOST, and give ssh's options with --ssh-command", host)
		}
		if strings.Count(name, ":") == 1 && !strings.HasPrefix(host, "ssh://") {
			return fmt.Errorf("--ssh: %q has a port: write ssh://%s for ssh's port, or use --peer-port for the peer's", host, host)
		}
	}
	return nil
}

// hostName drops the user from USER@HOST.
func hostName(host string) string { return host[strings.LastIndexByte(host, '@')+1:] }
