package hint

import "testing"

func TestOnlyNearNamesAreOffered(t *testing.T) {
	names := []string{"id", "time", "level", "status", "amount", "Unit price (EUR)", "--key"}
	for given, want := range map[string]string{
		"lveel": "level", "LEVEL": "level", "amont": "amount", "state": "status", "price": "Unit price (EUR)", "--kye": "--key",
		"ip": "", "name": "", "count": "", "ice": "", "revenue": "", "": "",
	} {
		if got := Nearest(given, names); got != want {
			t.Errorf("for %q: got %q, want %q", given, got, want)
		}
	}
}
