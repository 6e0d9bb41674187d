package cli

import (
	"strings"

	"mrx/internal/storage/remote"
)

// path declares a flag that names a place on a disk or in a store.
func (f *flagSet) path(p *string, name, kind, usage string) {
	f.text(p, name, kind, usage)
	long, _, _ := strings.Cut(name, ",")
	f.after(long, func() (err error) {
		*p, err = remote.Respell(*p)
		return err
	})
}
