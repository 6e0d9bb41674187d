package remote

import (
	"bytes"
	"cmp"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/bits"
	"net"
	"net/http"
	"net/url"
	"reflect"
	"strings"

	"github.com/colinmarc/hdfs/v2"

	"mrx/internal/storage/kerberos"
)

// A file in an encryption zone is AES-CTR under a key of its own, which the key server (KMS)
// hands to those who may have it. mrx asks as the user, and encrypts and decrypts here.
// The library would do so with no login that it has not made itself, and only with 128 bits.
// WebHDFS would do so as the DataNode, which is barred from keys or else bypasses their ACLs.

// rawRoot is where HDFS shows files as they are stored.
const rawRoot = "/.reserved/raw"

// checkNotRaw keeps ciphertext from being taken for data.
func (at location) checkNotRaw() error {
	if strings.HasPrefix(at.hdfsPath()+"/", rawRoot+"/") {
		return errors.New(rawRoot + " holds the ciphertext of encrypted files; leave that part of the path out")
	}
	return nil
}

func isEncrypted(info fs.FileInfo) bool {
	const hasCrypt = 2 // the only sign on a directory
	return statusOf(info).GetFileEncryptionInfo() != nil || statusOf(info).GetFlags()&hasCrypt != 0
}

// fileKey encrypts and decrypts one file.
type fileKey struct {
	block cipher.Block
	iv    []byte
}

// from returns the key stream from an offset on.
func (k *fileKey) from(offset int64) cipher.Stream {
	low, carry := bits.Add64(binary.BigEndian.Uint64(k.iv[8:]), uint64(offset/aes.BlockSize), 0)
	counter := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, binary.BigEndian.Uint64(k.iv)+carry), low)
	stream, skipped := cipher.NewCTR(k.block, counter), make([]byte, offset%aes.BlockSize)
	stream.XORKeyStream(skipped, skipped)
	return stream
}

// decrypt turns the stored bytes from offset on into the file's.
func (k *fileKey) decrypt(stored io.ReadCloser, offset int64) io.ReadCloser {
	return struct {
		io.Reader
		io.Closer
	}{cipher.StreamReader{S: k.from(offset), R: stored}, stored}
}

// keyOf returns nil for a file that is not encrypted. Its errors need no explainHDFS.
func (s *session) keyOf(ctx context.Context, info fs.FileInfo) (*fileKey, error) {
	sealed := statusOf(info).GetFileEncryptionInfo()
	if sealed == nil {
		return nil, nil
	}
	if sealed.GetSuite().String() != "AES_CTR_NOPADDING" || len(sealed.GetIv()) != aes.BlockSize {
		return nil, errors.New("it is in an encryption zone whose cipher is not AES/CTR; pipe the data through hdfs dfs")
	}
	defaults, err := s.ServerDefaults()
	if err != nil {
		return nil, explainHDFS(err)
	}
	provider := cmp.Or(defaults.KeyProviderURI, s.cluster.site.Conf["hadoop.security.key.provider.path"])
	question, _ := json.Marshal(struct { //nolint:errchkjson // only text and bytes
		Name     string `json:"name"`
		IV       []byte `json:"iv"`
		Material []byte `json:"material"`
	}{sealed.GetKeyName(), sealed.GetIv(), sealed.GetKey()})
	servers, err := keyServers(provider)
	for _, server := range servers {
		var key []byte
		if key, err = s.cluster.unseal(ctx, provider, server, sealed.GetEzKeyVersionName(), question); err == nil {
			block, err := aes.NewCipher(key)
			return &fileKey{block, sealed.GetIv()}, err
		}
		if !isTransient(err) {
			break
		}
	}
	return nil, fmt.Errorf("it is in an encryption zone, and its key cannot be had: %w", err)
}

// keyServers reads a provider such as kms://https@one;two:9600/kms.
func keyServers(provider string) (servers []*url.URL, _ error) {
	rest, isKMS := strings.CutPrefix(provider, "kms://")
	scheme, rest, _ := strings.Cut(rest, "@")
	if !isKMS || scheme != "http" && scheme != "https" {
		return nil, errors.New("hadoop.security.key.provider.path names no kms:// server; pipe the data through hdfs dfs")
	}
	hosts, path, _ := strings.Cut(rest, "/")
	hosts, port, _ := strings.Cut(hosts, ":")
	for host := range strings.SplitSeq(hosts, ";") {
		server := &url.URL{Scheme: scheme, Host: host, Path: strings.TrimSuffix("/"+path, "/")}
		if port != "" {
			server.Host = net.JoinHostPort(host, port)
		}
		servers = append(servers, server)
	}
	return servers, nil
}

// unseal has a key server decrypt a file's key with that version of the zone's.
func (c *cluster) unseal(ctx context.Context, provider string, server *url.URL, version string, question []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, stallLimit)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost,
		server.String()+"/v1/keyversion/"+url.PathEscape(version)+"/_eek?eek_op=decrypt", bytes.NewReader(question))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if err := c.signForKeyServer(request, provider); err != nil {
		return nil, err
	}
	response, err := c.http().send(request)
	if err != nil {
		return nil, err
	}
	var answer struct{ Material string }
	if err := decodeAnswer(response, &answer); err != nil {
		return nil, err
	}
	return base64.RawURLEncoding.DecodeString(answer.Material)
}

func (c *cluster) signForKeyServer(request *http.Request, provider string) error {
	switch {
	case c.login == nil:
		request.URL.RawQuery += "&user.name=" + url.QueryEscape(c.options.User)
	case c.login.user != nil:
		host := strings.ToLower(request.URL.Hostname())
		_, token, err := c.login.user.Initiate("HTTP/" + host + "@" + c.site.serverRealm(c.login.user, host))
		if errors.Is(err, kerberos.ErrUnreachable) {
			return transientError{err}
		} else if err != nil {
			return err
		}
		request.Header.Set("Authorization", "Negotiate "+base64.StdEncoding.EncodeToString(token))
	default:
		token := findToken(c.login.held, "kms-dt", provider, []string{request.URL.Host})
		if token == nil {
			return errors.New("this process has no delegation token for the key server")
		}
		request.Header.Set("X-Hadoop-Delegation-Token", spell(token))
	}
	return nil
}

// The library asks for the key of each encrypted file that it writes, and has no
// setting for that. So it is answered here with a dummy, which is then taken away.

type dummyKeyServer struct{}

func (dummyKeyServer) RoundTrip(*http.Request) (*http.Response, error) {
	answer := `{"material":"` + base64.RawURLEncoding.EncodeToString(make([]byte, aes.BlockSize)) + `"}`
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(answer))}, nil
}

// openWriter makes a writer with open, which stores the bytes that it is given as they are.
func (s *session) openWriter(open func() (*hdfs.FileWriter, error)) (*hdfs.FileWriter, error) {
	privateField(s.Client, "http").Set(reflect.ValueOf(&http.Client{Transport: dummyKeyServer{}}))
	writer, err := open()
	if err == nil {
		privateField(writer, "enc").SetZero()
	}
	return writer, err
}

// privateField panics if a release of the library has renamed the field, which any test of writing shows.
func privateField[T hdfs.Client | hdfs.FileWriter](owner *T, name string) reflect.Value {
	field := reflect.ValueOf(owner).Elem().FieldByName(name)
	return reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem()
}
