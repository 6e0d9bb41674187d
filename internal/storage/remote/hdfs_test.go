package remote

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/colinmarc/hdfs/v2"
	"github.com/pavlo-v-chernykh/keystore-go/v4"
	"software.sslmate.com/src/go-pkcs12"

	"mrx/internal/storage/hadoopsite"
)

func TestWebAddresses(t *testing.T) {
	single := hadoopsite.Conf{"fs.defaultFS": "hdfs://a", "dfs.namenode.http-address": "web-a:1"}
	pair := hadoopsite.Conf{
		"dfs.namenode.rpc-address.pair.one": "a:8020", "dfs.namenode.http-address.pair.one": "0.0.0.0:1",
		"dfs.namenode.rpc-address.pair.two": "b", "dfs.namenode.http-address.pair.two": "web-b:2",
	}
	for _, c := range []struct {
		conf           hadoopsite.Conf
		nameNode, want string
	}{
		{nil, "a:8020", "a:9870"},
		{single, "a:8020", "web-a:1"},
		{single, "other:8020", "other:1"},
		{pair, "a:8020", "a:1"},
		{pair, "b:8020", "web-b:2"},
	} {
		w := web{scheme: "http", cluster: &cluster{site: Hadoop{Conf: c.conf}}}
		if got := w.address(c.nameNode); got != c.want {
			t.Errorf("%s in %v: got %s, want %s", c.nameNode, c.conf, got, c.want)
		}
	}
}

func TestKeyServers(t *testing.T) {
	for provider, want := range map[string]string{
		"kms://https@one;two:9600/kms": "[https://one:9600/kms https://two:9600/kms]",
		"kms://http@one/kms/":          "[http://one/kms]",
		"jceks://file/keys":            "names no kms:// server",
	} {
		if got := fmt.Sprint(keyServers(provider)); !strings.Contains(got, want) {
			t.Errorf("%s: got %s", provider, got)
		}
	}
}

func TestAKeyStreamStartsAnywhere(t *testing.T) {
	block, _ := aes.NewCipher(make([]byte, 32))
	// The counter's lower half overflows in the third block.
	key := fileKey{block, []byte("12345678\xff\xff\xff\xff\xff\xff\xff\xfe")}
	whole := make([]byte, 100)
	cipher.NewCTR(block, key.iv).XORKeyStream(whole, whole)
	for offset := range whole {
		rest := make([]byte, len(whole)-offset)
		if key.from(int64(offset)).XORKeyStream(rest, rest); !bytes.Equal(rest, whole[offset:]) {
			t.Errorf("it differs from byte %d", offset)
		}
	}
}

func TestTokensWithLongNames(t *testing.T) {
	long := strings.Repeat("x", 200)
	token := &hdfs.Token{Identifier: []byte("\x00\x8f\xc8" + long + "\x03bob"), Password: []byte("pw"), Kind: "K"}
	if owner, renewer, err := namesIn(token); owner != long || renewer != "bob" || err != nil {
		t.Errorf("got %s, %s and %v", owner, renewer, err)
	}
	spelled, _ := base64.RawURLEncoding.DecodeString(spell(token))
	file, err := hdfs.ParseCredentials([]byte("HDTS\x00\x01\x01a" + string(spelled) + "\x00"))
	if err != nil || fmt.Sprint(file.Tokens["a"]) != fmt.Sprint(token) {
		t.Errorf("the library reads %v, with %v", file, err)
	}
	for size := range token.Identifier {
		if _, _, err := namesIn(&hdfs.Token{Identifier: token.Identifier[:size]}); err == nil {
			t.Errorf("%d bytes were taken for an identifier", size)
		}
	}
}

func TestTrustStoresOfBothKinds(t *testing.T) {
	server := httptest.NewTLSServer(nil)
	server.Close()
	certificate := server.Certificate()
	var jks bytes.Buffer
	store := keystore.New()
	_ = store.SetTrustedCertificateEntry("a", keystore.TrustedCertificateEntry{Certificate: keystore.Certificate{Type: "X.509", Content: certificate.Raw}})
	_ = store.Store(&jks, []byte("secret"))
	p12, _ := pkcs12.Modern.EncodeTrustStoreEntries([]pkcs12.TrustStoreEntry{{Cert: certificate, FriendlyName: "a"}}, "secret")
	for _, c := range []struct {
		content  []byte
		password string
		opens    bool
	}{{jks.Bytes(), "secret", true}, {jks.Bytes(), "", true}, {jks.Bytes(), "wrong", false}, {p12, "secret", true}, {p12, "wrong", false}} {
		got, err := readTrustStore(c.content, c.password)
		if (err == nil) != c.opens || c.opens && !bytes.Equal(bytes.Join(got, nil), certificate.Raw) {
			t.Errorf("%q with %q: %d certificates and %v", c.content[:4], c.password, len(got), err)
		}
	}
}

func TestNoErrorQuotesAToken(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(http.StatusForbidden)
		fmt.Fprintf(w, `{"RemoteException": {"javaClassName": "java.io.IOException", "message": "cannot serve %s"}}`, r.URL)
	}))
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL+"/a?delegation=SECRET", http.NoBody)
	client := httpClient{transport: new(http.Transport)}
	_, refused := client.send(request) //nolint:bodyclose // there is none
	server.Close()
	_, unanswered := client.send(request) //nolint:bodyclose // there is none
	if said := fmt.Sprint(refused, unanswered); strings.Contains(said, "SECRET") || !strings.Contains(said, "cannot serve") || !isTransient(unanswered) {
		t.Errorf("got %s", said)
	}
}
