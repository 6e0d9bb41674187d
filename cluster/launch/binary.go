package launch

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"sync"
)

// A binary is a build of mrx that hosts may need. It stays open, so that what is
// uploaded is what was hashed even if the file is replaced.
type binary struct {
	file     *os.File
	size     int64
	platform string // GOOS/GOARCH, or "" if its header does not tell
	hash     func() (string, error)
}

// binaries are the builds on offer, the preferred one first.
type binaries []*binary

// openBinaries offers the --ssh-binary, if there is one, and this program.
func openBinaries(given string) (binaries, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	own, err := openBinary(self)
	if err != nil {
		return nil, err
	}
	own.platform = runtime.GOOS + "/" + runtime.GOARCH
	if given == "" {
		return binaries{own}, nil
	}
	other, err := openBinary(given)
	if err != nil {
		_ = own.file.Close()
		return nil, fmt.Errorf("--ssh-binary: %w", err)
	}
	return binaries{other, own}, nil
}

func openBinary(path string) (*binary, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() == 0 {
		return nil, fmt.Errorf("%s is not a program", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	b := &binary{file: file, size: info.Size()}
	var header [20]byte
	_, _ = file.ReadAt(header[:], 0) // a failure comes back when it is hashed
	b.platform = platformOfHeader(header)
	b.hash = sync.OnceValues(func() (string, error) {
		sum := sha256.New()
		_, err := io.Copy(sum, b.reader())
		return hex.EncodeToString(sum.Sum(nil)), err
	})
	return b, nil
}

func (b *binary) reader() io.Reader { return io.NewSectionReader(b.file, 0, b.size) }

func (all binaries) close() {
	for _, b := range all {
		_ = b.file.Close()
	}
}

func (all binaries) choose(platform string) (*binary, error) {
	for _, b := range all {
		if b.platform == platform || b.platform == "" {
			return b, nil
		}
	}
	system, cpu, _ := strings.Cut(platform, "/")
	return nil, fmt.Errorf("the host is %s, but %s is built for %s: give --ssh-binary an mrx built with GOOS=%s GOARCH=%s",
		platform, all[0].file.Name(), all[0].platform, system, cpu)
}

// platformOfHeader knows ELF's machine field and Mach-O's CPU type, for the CPUs that mrx is built for.
func platformOfHeader(header [20]byte) string {
	const elf, machO = "\x7fELF", "\xcf\xfa\xed\xfe"
	switch magic := string(header[:4]); {
	case magic == elf && string(header[18:]) == "\x3e\x00":
		return "linux/amd64"
	case magic == elf && string(header[18:]) == "\xb7\x00":
		return "linux/arm64"
	case magic == machO && string(header[4:8]) == "\x07\x00\x00\x01":
		return "darwin/amd64"
	case magic == machO && string(header[4:8]) == "\x0c\x00\x00\x01":
		return "darwin/arm64"
	}
	return ""
}

// platformOfUname puts the output of uname -sm in Go's words.
func platformOfUname(system, cpu string) string {
	switch cpu {
	case "x86_64":
		cpu = "amd64"
	case "aarch64":
		cpu = "arm64"
	}
	return strings.ToLower(system) + "/" + cpu
}
