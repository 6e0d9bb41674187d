package memory

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// Size is a number of bytes, written with binary units: 1G is 2^30.
type Size int64

// The units of a Size.
const (
	KiB Size = 1 << (10 * (iota + 1))
	MiB
	GiB
)

// String gives the size as a flag takes it, rounded up to a whole unit.
func (s Size) String() string {
	switch {
	case s >= 10*GiB || s >= GiB && s%GiB == 0:
		return fmt.Sprintf("%dG", (s+GiB-1)/GiB)
	case s >= MiB:
		return fmt.Sprintf("%dM", (s+MiB-1)/MiB)
	case s >= KiB:
		return fmt.Sprintf("%dK", (s+KiB-1)/KiB)
	}
	return strconv.FormatInt(int64(s), 10)
}

// Set reads a size such as 512, 64K, 1.5G, 2GB or 2GiB.
func (s *Size) Set(text string) error {
	binary := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(text), "b"), "i")
	if strings.ContainsAny(binary, "kmgtp") {
		binary += "i"
	}
	n, err := humanize.ParseBytes(binary)
	if err != nil || n == 0 || n > math.MaxInt64/2 || strings.Contains(text, ",") {
		return fmt.Errorf("%q is not a size such as 64K, 512M or 2G", text)
	}
	*s = Size(n)
	return nil
}

// Type names the value in a flag's help.
func (*Size) Type() string { return "SIZE" }

// ShortError says that one thing does not fit in the memory it was given.
type ShortError struct {
	What string // "a record", "the zstd window"
	Need Size   // its size, as far as it is known
	// Window says that it is an archive's window, which is held only once.
	Window bool
	// AtOnce, if not 0, is the number of inputs that are open together, each of which may need as much.
	AtOnce int
}

func (e *ShortError) Error() string {
	return fmt.Sprintf("%s of %s does not fit in memory", e.What, e.Need)
}
