package sasl

import (
	"crypto/hmac"
	"crypto/md5"
	"crypto/rand"
	"crypto/rc4"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Token is a delegation token as the mechanism DIGEST-MD5, of RFC 2831. Hadoop
// offers no other for tokens, which is why MD5 and RC4 appear here.
type Token struct{ Identifier, Password []byte }

func (Token) method() string { return "TOKEN" }

var qualities = map[Level]string{Authentication: "auth", Integrity: "auth-int", Privacy: "auth-conf"}

func (t Token) logIn(d *dialogue, least Level) (wrapper, error) {
	challenge := directives(d.offer.challenge)
	var offered Level
	for level, quality := range qualities {
		if slices.Contains(strings.Split(challenge["qop"], ","), quality) {
			offered |= level
		}
	}
	level, err := strongest(offered, least)
	if err != nil {
		return nil, err
	}
	if level == Privacy && !slices.Contains(strings.Split(challenge["cipher"], ","), "rc4") {
		return nil, Refusal{errors.New("for a token with privacy, mrx needs the cipher rc4, which the NameNode does not offer")}
	}
	g := digest{
		user: base64.StdEncoding.EncodeToString(t.Identifier), password: base64.StdEncoding.EncodeToString(t.Password),
		realm: challenge["realm"], nonce: challenge["nonce"], ownNonce: rand.Text(),
		uri: d.offer.protocol + "/" + d.offer.server, level: level,
	}
	reply, err := d.say(g.response(), stateSuccess)
	if err != nil {
		return nil, err
	}
	if !hmac.Equal([]byte(directives(reply)["rspauth"]), []byte(g.proof(""))) {
		return nil, Refusal{errors.New("the server did not prove that it knows the delegation token")}
	}
	if level == Authentication {
		return nil, nil
	}
	return &digestWrapper{g.direction("client-to-server"), g.direction("server-to-client")}, nil
}

// directives reads NAME=VALUE,NAME="VALUE",...
func directives(text []byte) map[string]string {
	found := map[string]string{}
	for _, match := range regexp.MustCompile(`([\w-]+)=(?:"([^"]*)"|([^,]*))`).FindAllStringSubmatch(string(text), -1) {
		found[match[1]] = match[2] + match[3]
	}
	return found
}

// digest is what both sides know of a login.
type digest struct {
	user, password, realm, nonce, ownNonce, uri string
	level                                       Level
}

func hash(parts ...string) string {
	sum := md5.Sum([]byte(strings.Join(parts, ":")))
	return string(sum[:])
}

// secret is the RFC's H(A1).
func (g digest) secret() string { return hash(hash(g.user, g.realm, g.password), g.nonce, g.ownNonce) }

const firstUse = "00000001"

// proof is the client's for the action AUTHENTICATE, and the server's for none.
func (g digest) proof(action string) string {
	request := []string{action, g.uri}
	if g.level != Authentication {
		request = append(request, strings.Repeat("0", 32))
	}
	inHex := func(sum string) string { return fmt.Sprintf("%x", sum) }
	return inHex(hash(inHex(g.secret()), g.nonce, firstUse, g.ownNonce, qualities[g.level], inHex(hash(request...))))
}

func (g digest) response() []byte {
	response := fmt.Appendf(nil, `charset=utf-8,username="%s",realm="%s",nonce="%s",nc=%s,cnonce="%s",digest-uri="%s",response=%s,qop=%s`,
		g.user, g.realm, g.nonce, firstUse, g.ownNonce, g.uri, g.proof("AUTHENTICATE"), qualities[g.level])
	if g.level == Privacy {
		response = append(response, `,cipher="rc4"`...)
	}
	return response
}

// direction protects the messages that go one way. Each is followed by its
// signature, which is encrypted with it, and then by a trailer.
type direction struct {
	signingKey []byte
	cipher     *rc4.Cipher // nil without privacy
	sequence   uint32
}

const (
	signatureSize = 10
	trailerSize   = 6
)

func (g digest) direction(way string) direction {
	d := direction{signingKey: []byte(hash(g.secret() + "Digest session key to " + way + " signing key magic constant"))}
	if g.level == Privacy {
		d.cipher, _ = rc4.NewCipher([]byte(hash(g.secret() + "Digest H(A1) to " + way + " sealing key magic constant"))) // the size is right
	}
	return d
}

// sign returns the signature and the trailer of the next message.
func (d *direction) sign(message []byte) []byte {
	number := binary.BigEndian.AppendUint32(nil, d.sequence)
	d.sequence++
	mac := hmac.New(md5.New, d.signingKey)
	mac.Write(number)
	mac.Write(message)
	return slices.Concat(mac.Sum(nil)[:signatureSize], []byte{0, 1}, number)
}

// crypt encrypts or decrypts all but the trailer.
func (d *direction) crypt(wrapped []byte) {
	if covered := wrapped[:len(wrapped)-trailerSize]; d.cipher != nil {
		d.cipher.XORKeyStream(covered, covered)
	}
}

type digestWrapper struct{ out, in direction }

func (w *digestWrapper) wrap(message []byte) ([]byte, error) {
	wrapped := slices.Concat(message, w.out.sign(message))
	w.out.crypt(wrapped)
	return wrapped, nil
}

var errAltered = errors.New("a message from the server was altered on its way")

func (w *digestWrapper) unwrap(wrapped []byte) ([]byte, error) {
	size := len(wrapped) - signatureSize - trailerSize
	if size < 0 {
		return nil, errAltered
	}
	w.in.crypt(wrapped)
	if !hmac.Equal(wrapped[size:], w.in.sign(wrapped[:size])) {
		return nil, errAltered
	}
	return wrapped[:size], nil
}
