package launch

import (
	"crypto/sha256"
	"debug/buildinfo"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
)

// A binary is a build of mrx that hosts may need. It stays open, so that what is
// uploaded is what was hashed even if the file is replaced.
type binary struct {
	file      *os.File
	size      int64
	platform  string // GOOS/GOARCH, or "" if its header does not tell
	hash      func() (string, error)
	siblingOf *binary // the program beside which it was found, if it was
}

// binaries are the builds on offer, the preferred one first.
type binaries []*binary

// siblingPlatforms are those that mrx is released for.
var siblingPlatforms = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64"}

// siblingName is what the build for a platform is called beside this program.
func siblingName(platform string) string { return "mrx-" + strings.ReplaceAll(platform, "/", "-") }

// openBinaries offers the --ssh-binary, if there is one, this program, and its siblings.
func openBinaries(given string) (binaries, error) {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	if err != nil {
		return nil, err
	}
	own, err := openBinary(self)
	if err != nil {
		return nil, err
	}
	own.platform = runtime.GOOS + "/" + runtime.GOARCH
	all := append(binaries{own}, own.siblings()...)
	if given == "" {
		return all, nil
	}
	other, err := openBinary(given)
	if err != nil {
		all.close()
		return nil, fmt.Errorf("--ssh-binary: %w", err)
	}
	return append(binaries{other}, all...), nil
}

// siblings opens the builds for other platforms that lie beside b.
func (b *binary) siblings() (found binaries) {
	for _, platform := range siblingPlatforms {
		if sibling, err := openBinary(filepath.Join(filepath.Dir(b.file.Name()), siblingName(platform))); err == nil {
			sibling.platform, sibling.siblingOf = platform, b
			found = append(found, sibling)
		}
	}
	return found
}

// version is the tag or commit that Go has stamped on a build, if it has.
func (b *binary) version() string {
	info, err := buildinfo.Read(b.file)
	if err != nil {
		return ""
	}
	return info.Main.Version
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
	at := slices.IndexFunc(all, func(b *binary) bool { return b.platform == platform || b.platform == "" })
	if at < 0 {
		system, cpu, _ := strings.Cut(platform, "/")
		return nil, fmt.Errorf("the host is %s, but %s is built for %s: build mrx with GOOS=%s GOARCH=%s, and put it beside this one as %s or give it to --ssh-binary",
			platform, all[0].file.Name(), all[0].platform, system, cpu, siblingName(platform))
	}
	b := all[at]
	// One that an upgrade has left behind could give other answers.
	if own := b.siblingOf; own != nil && b.version() != own.version() {
		return nil, fmt.Errorf("%s is of another release than %s: install both from one archive, or name a build with --ssh-binary", b.file.Name(), own.file.Name())
	}
	return b, nil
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
