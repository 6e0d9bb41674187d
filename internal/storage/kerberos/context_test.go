package kerberos

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"

	"github.com/jcmturner/gokrb5/v8/crypto"
	"github.com/jcmturner/gokrb5/v8/gssapi"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/types"
)

func TestOnlyTheServersNextMessageIsTaken(t *testing.T) {
	const message, sequence = "a reply", 7
	cipher, key := crypto.Aes256CtsHmacSha96{}, bytes.Repeat([]byte{1}, 32)
	fresh := func() *Context { return &Context{key: key, cipher: cipher, received: sequence} }

	token := gssapi.WrapToken{Flags: fromAcceptor, EC: 12, SndSeqNum: sequence, Payload: []byte(message)}
	if err := token.SetCheckSum(types.EncryptionKey{KeyType: cipher.GetETypeID(), KeyValue: key}, keyusage.GSSAPI_ACCEPTOR_SEAL); err != nil {
		t.Fatal(err)
	}
	signed, _ := token.Marshal()
	header := binary.BigEndian.AppendUint64([]byte{5, 4, fromAcceptor | sealed, 0xff, 0, 0, 0, 0}, sequence)
	_, body, _ := cipher.EncryptMessage(key, append([]byte(message), header...), keyusage.GSSAPI_ACCEPTOR_SEAL)

	for seal, wrapped := range map[bool][]byte{false: signed, true: slices.Concat(header, body)} {
		c := fresh()
		if got, err := c.Unwrap(wrapped, seal); err != nil || string(got) != message {
			t.Errorf("got %q and %v", got, err)
		}
		if _, err := c.Unwrap(wrapped, seal); err == nil {
			t.Error("a message was taken twice")
		}
		if _, err := fresh().Unwrap(wrapped, !seal); err == nil {
			t.Error("a message of another level was taken")
		}
		for i := range wrapped {
			altered := slices.Clone(wrapped)
			altered[i] ^= 1
			// The header's sequence number is not read, since the protected copy of it is.
			if got, err := fresh().Unwrap(altered, seal); err == nil && (i >= headerSize || string(got) != message) {
				t.Errorf("a change of byte %d gave %q", i, got)
			}
			if _, err := fresh().Unwrap(wrapped[:i], seal); err == nil {
				t.Errorf("%d bytes of the message were taken", i)
			}
		}
	}
}
