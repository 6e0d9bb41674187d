package launch

import "testing"

func TestOnlyAllowedCiphersAreReordered(t *testing.T) {
	const chacha, gcm = "chacha20-poly1305@openssh.com", "aes128-gcm@openssh.com"
	for list, want := range map[string]string{
		chacha + ",aes128-ctr," + gcm + ",aes256-gcm@openssh.com": gcm + "," + chacha + ",aes128-ctr,aes256-gcm@openssh.com",
		chacha + ",aes128-ctr":             "",
		"aes256-ctr," + chacha + "," + gcm: "",
		"":                                 "",
	} {
		if got := gcmFirst(list); got != want {
			t.Errorf("%q becomes %q, not %q", list, got, want)
		}
	}
}
