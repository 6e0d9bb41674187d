package split

import (
	"io/fs"
	"testing"
)

func TestErrorNamesItsFileOnce(t *testing.T) {
	denied := &fs.PathError{Op: "read", Path: "a", Err: fs.ErrPermission}
	for want, err := range map[string]*Error{
		"read a: permission denied":      {File: "a", Err: denied},
		"b: read a: permission denied":   {File: "b", Err: denied},
		"a:7: read a: permission denied": {File: "a", Line: 7, Err: denied},
		"a: permission denied":           {File: "a", Err: fs.ErrPermission},
	} {
		if got := err.Error(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
