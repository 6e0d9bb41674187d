package kerberos

import (
	"bytes"
	"crypto/hmac"
	"encoding/asn1"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/jcmturner/gokrb5/v8/asn1tools"
	"github.com/jcmturner/gokrb5/v8/crypto"
	"github.com/jcmturner/gokrb5/v8/crypto/etype"
	"github.com/jcmturner/gokrb5/v8/gssapi"
	"github.com/jcmturner/gokrb5/v8/iana/chksumtype"
	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/iana/flags"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/spnego"
	"github.com/jcmturner/gokrb5/v8/types"
)

// Context is the client's side of one GSS-API conversation, as in RFC 4121.
// gokrb5 has its parts, but neither checks a service's reply nor seals messages.
type Context struct {
	ticketKey     types.EncryptionKey
	authenticator types.Authenticator

	// From Accept on:
	key            []byte
	cipher         etype.EType
	keyFlag        byte
	sent, received uint64 // the next sequence numbers
}

// Initiate returns the first message for a service such as nn/host@REALM.
func (u *User) Initiate(service string) (*Context, []byte, error) {
	t, err := u.ticketFor(service)
	if err != nil {
		return nil, nil, err
	}
	name, realm := split(u.Principal)
	c := &Context{ticketKey: t.key}
	if c.authenticator, err = types.NewAuthenticator(realm, name); err != nil {
		return nil, nil, err
	}
	// Each conversation has a key of its own. It is never RC4, whose messages have another format.
	keyType, keySize := t.key.KeyType, len(t.key.KeyValue)
	if keyType == etypeID.RC4_HMAC || !slices.Contains(keyTypes, keyType) {
		keyType, keySize = etypeID.AES256_CTS_HMAC_SHA1_96, 32
	}
	if err := c.authenticator.GenerateSeqNumberAndSubKey(keyType, keySize); err != nil {
		return nil, nil, err
	}
	const bindingsSize = 16 // of channel bindings, which stay zero
	wishes := append(binary.LittleEndian.AppendUint32(nil, bindingsSize), make([]byte, bindingsSize)...)
	wishes = binary.LittleEndian.AppendUint32(wishes, gssapi.ContextFlagMutual|gssapi.ContextFlagSequence|gssapi.ContextFlagConf|gssapi.ContextFlagInteg)
	c.authenticator.Cksum = types.Checksum{CksumType: chksumtype.GSSAPI, Checksum: wishes}

	request, err := messages.NewAPReq(t.Ticket, t.key, c.authenticator)
	if err != nil {
		return nil, nil, err
	}
	types.SetFlag(&request.APOptions, flags.APOptionMutualRequired)
	body, err := request.Marshal()
	if err != nil {
		return nil, nil, err
	}
	mechanism, err := asn1.Marshal(asn1.ObjectIdentifier(gssapi.OIDKRB5.OID()))
	const requestID = "\x01\x00"
	return c, asn1tools.AddASNAppTag(slices.Concat(mechanism, []byte(requestID), body), 0), err
}

var errImpostor = errors.New("the server did not prove that it has its Kerberos key")

// Accept checks the service's reply to the first message.
func (c *Context) Accept(reply []byte) error {
	var token spnego.KRB5Token
	if token.Unmarshal(reply) != nil || !token.IsAPRep() {
		return errImpostor
	}
	plain, err := crypto.DecryptEncPart(token.APRep.EncPart, c.ticketKey, keyusage.AP_REP_ENCPART)
	var proof messages.EncAPRepPart
	if err != nil || proof.Unmarshal(plain) != nil || proof.CTime.Unix() != c.authenticator.CTime.Unix() || proof.Cusec != c.authenticator.Cusec {
		return errImpostor
	}
	key := c.authenticator.SubKey
	if proof.Subkey.KeyValue != nil {
		key, c.keyFlag = proof.Subkey, acceptorsKey
	}
	c.key, c.sent, c.received = key.KeyValue, uint64(c.authenticator.SeqNumber), uint64(proof.SequenceNumber)
	c.cipher, err = crypto.GetEtype(key.KeyType)
	return err
}

// A wrapped message starts with 05 04, its flags and FF; then two bytes that count what
// follows the data, two that say how far the rest was rotated, and its sequence number.
const (
	headerSize = 16

	fromAcceptor = 1
	sealed       = 2
	acceptorsKey = 4
)

// header has both counts at zero.
func (c *Context) header(sender byte, seal bool, sequence uint64) []byte {
	flags := sender | c.keyFlag
	if seal {
		flags |= sealed
	}
	return binary.BigEndian.AppendUint64([]byte{5, 4, flags, 0xff, 0, 0, 0, 0}, sequence)
}

// Wrap signs a message, or with seal encrypts it.
func (c *Context) Wrap(message []byte, seal bool) ([]byte, error) {
	header := c.header(0, seal, c.sent)
	c.sent++
	covered := slices.Concat(message, header)
	if seal {
		_, encrypted, err := c.cipher.EncryptMessage(c.key, covered, keyusage.GSSAPI_INITIATOR_SEAL)
		return append(header, encrypted...), err
	}
	checksum, err := c.cipher.GetChecksumHash(c.key, covered, keyusage.GSSAPI_INITIATOR_SEAL)
	binary.BigEndian.PutUint16(header[4:], uint16(len(checksum)))
	return slices.Concat(header, message, checksum), err
}

var errAltered = errors.New("a message from the server was altered on its way")

// Unwrap returns the service's next message, which must be protected as seal says.
func (c *Context) Unwrap(wrapped []byte, seal bool) ([]byte, error) {
	header := c.header(fromAcceptor, seal, c.received)
	c.received++
	checksumSize := c.cipher.GetHMACBitLength() / 8
	if len(wrapped) < headerSize+checksumSize || !bytes.Equal(wrapped[:4], header[:4]) {
		return nil, errAltered
	}
	body := wrapped[headerSize:]
	rotated := int(binary.BigEndian.Uint16(wrapped[6:])) % len(body)
	body = slices.Concat(body[rotated:], body[:rotated])
	if !seal {
		message, checksum := body[:len(body)-checksumSize], body[len(body)-checksumSize:]
		want, err := c.cipher.GetChecksumHash(c.key, slices.Concat(message, header), keyusage.GSSAPI_ACCEPTOR_SEAL)
		if err != nil || !hmac.Equal(checksum, want) {
			return nil, errAltered
		}
		return message, nil
	}
	filler := int(binary.BigEndian.Uint16(wrapped[4:]))
	if len(body) < c.cipher.GetConfounderByteSize()+filler+headerSize+checksumSize {
		return nil, errAltered
	}
	copy(header[4:6], wrapped[4:6])
	plain, err := c.cipher.DecryptMessage(c.key, body, keyusage.GSSAPI_ACCEPTOR_SEAL)
	if err != nil || !bytes.HasSuffix(plain, header) {
		return nil, errAltered
	}
	return plain[:len(plain)-filler-headerSize], nil
}
