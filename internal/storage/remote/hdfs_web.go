package remote

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"mrx/internal/storage/sasl"
)

// Erasure-coded and encrypted files go through WebHDFS, where a DataNode runs Hadoop's own
// client for them. The library would take stripes for plain blocks, and cannot log in at a key server.

const (
	// webStallLimit is long, since that client waits a minute for each DataNode that has vanished.
	webStallLimit = 5 * time.Minute
	// shunTime is how long a DataNode that did not answer is avoided.
	shunTime = 10 * time.Minute
	// longestAnswer bounds the NameNode's answers, and any error.
	longestAnswer = 1 << 20
)

// webReason says why a file, or a new one in a directory, needs WebHDFS. It is "" if it does not.
func webReason(info fs.FileInfo) string {
	switch {
	case isEncrypted(info):
		return "in an encryption zone"
	case statusOf(info).GetEcPolicy() != nil:
		return "erasure-coded"
	}
	return ""
}

func isEncrypted(info fs.FileInfo) bool {
	const hasCrypt = 2 // the only sign on a directory
	return statusOf(info).GetFileEncryptionInfo() != nil || statusOf(info).GetFlags()&hasCrypt != 0
}

// storedAlike reports whether two files or directories have one kind of encryption and erasure coding.
func storedAlike(a, b fs.FileInfo) bool {
	return isEncrypted(a) == isEncrypted(b) && statusOf(a).GetEcPolicy().GetId() == statusOf(b).GetEcPolicy().GetId()
}

// web is a cluster's WebHDFS. Its URLs hold a token, so no error may quote one.
type web struct {
	cluster   *cluster
	scheme    string
	transport *http.Transport
	untrusted error // why Hadoop's trust store is not used

	mu      sync.Mutex
	shunned map[string]time.Time // DataNodes by host name, and when they failed
}

func (h Hadoop) servesHTTPS() bool {
	return strings.Contains(strings.ToUpper(h.Conf["dfs.http.policy"]), "HTTPS")
}

func (c *cluster) newWeb() (*web, error) {
	// Like Hadoop's client, it uses no proxy.
	w := &web{cluster: c, scheme: "http", shunned: map[string]time.Time{}, transport: &http.Transport{
		DialContext: (&net.Dialer{Timeout: stallLimit}).DialContext, TLSHandshakeTimeout: stallLimit,
		ResponseHeaderTimeout: webStallLimit, IdleConnTimeout: stallLimit, DisableCompression: true,
	}}
	if c.site.servesHTTPS() {
		w.scheme, w.transport.TLSClientConfig = "https", new(tls.Config)
		w.transport.TLSClientConfig.RootCAs, w.untrusted = c.site.roots()
		return w, nil
	}
	protectsData := c.options.DataTransferProtection != "" && c.options.DataTransferProtection != sasl.Authentication.String()
	if protectsData || c.login != nil && c.login.least > sasl.Authentication {
		return nil, errors.New("the cluster protects its connections, and has no HTTPS for this one (dfs.http.policy); pipe the data through hdfs dfs")
	}
	return w, nil
}

// address returns where the NameNode with that RPC address serves the web.
func (w *web) address(nameNode string) string {
	conf, setting := w.cluster.site.Conf, "dfs.namenode."+w.scheme+"-address"
	host, _, _ := net.SplitHostPort(nameNode)
	configured, own := conf[setting], false
	if defaults, _ := conf.NameNodes(""); slices.Equal(defaults, []string{nameNode}) {
		own = true
	}
	for name, value := range conf {
		suffix, isAddress := strings.CutPrefix(name, "dfs.namenode.rpc-address")
		if isAddress && (value == nameNode || value+":8020" == nameNode) && conf[setting+suffix] != "" {
			configured, own = conf[setting+suffix], true
		}
	}
	webHost, port, err := net.SplitHostPort(configured)
	if err != nil {
		port = map[string]string{"http": "9870", "https": "9871"}[w.scheme]
	} else if own && !net.ParseIP(webHost).IsUnspecified() {
		host = webHost
	}
	return net.JoinHostPort(host, port)
}

// ask makes a request of the active NameNode. The caller closes the answer.
func (w *web) ask(ctx context.Context, method, path string, query url.Values) (*http.Response, error) {
	c := w.cluster
	s, err := c.borrow(ctx)
	if err != nil {
		return nil, err
	}
	s.giveBack(true)
	query = maps.Clone(query)
	if c.login == nil {
		query.Set("user.name", c.options.User)
	} else {
		token, err := c.token(ctx)
		if err != nil {
			return nil, err
		}
		query.Set("delegation", spell(token))
	}
	// Hadoop takes a plus for a space and a semicolon for the end, unless they are escaped.
	escaped := strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(path))
	to := &url.URL{Scheme: w.scheme, Host: w.address(s.address), Path: webRoot + path, RawPath: webRoot + escaped, RawQuery: query.Encode()}
	return w.send((&http.Request{Method: method, URL: to, Header: http.Header{}}).WithContext(ctx))
}

const webRoot = "/webhdfs/v1"

// askFor decodes the NameNode's answer.
func askFor[Answer webStatus | webBlocks](ctx context.Context, w *web, path string, query url.Values) (answer Answer, _ error) {
	ctx, cancel := context.WithTimeout(ctx, stallLimit)
	defer cancel()
	response, err := w.ask(ctx, http.MethodGet, path, query)
	if err != nil {
		return answer, err
	}
	defer response.Body.Close()
	if err := json.NewDecoder(io.LimitReader(response.Body, longestAnswer)).Decode(&answer); err != nil {
		return answer, passingError{fmt.Errorf("the answer of %s: %s", response.Request.URL.Host, err.Error())}
	}
	return answer, nil
}

// dataNodeFor returns the request to which the NameNode redirects one that moves data.
func (w *web) dataNodeFor(ctx context.Context, method, path string, query url.Values) (*http.Request, error) {
	asking, cancel := context.WithTimeout(ctx, stallLimit)
	defer cancel()
	response, err := w.ask(asking, method, path, query)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	to, err := response.Location()
	if err != nil || to.Scheme != w.scheme {
		return nil, fmt.Errorf("%s does not name a DataNode that speaks %s", response.Request.URL.Host, w.scheme)
	}
	return (&http.Request{Method: method, URL: to, Header: http.Header{}}).WithContext(ctx), nil
}

// unansweredError is a failure to get any answer from a server.
type unansweredError struct{ error }

// send turns an answer that reports a failure into an error.
func (w *web) send(request *http.Request) (*http.Response, error) {
	server := request.URL.Host
	response, err := w.transport.RoundTrip(request)
	if _, distrusted := errors.AsType[*tls.CertificateVerificationError](err); distrusted {
		return nil, fmt.Errorf("%s: %w; %w", server, err, cmp.Or(w.untrusted, errors.New("name its authority in ssl-client.xml or SSL_CERT_FILE")))
	} else if err != nil {
		// Not wrapped: a broken connection may be an io.EOF or an EPIPE, which mean other things to a caller.
		return nil, passingError{unansweredError{fmt.Errorf("%s: %s", server, printable(err.Error()))}}
	}
	if response.StatusCode < http.StatusBadRequest {
		return response, nil
	}
	defer response.Body.Close()
	var failure struct {
		RemoteException struct{ JavaClassName, Message string }
	}
	_ = json.NewDecoder(io.LimitReader(response.Body, longestAnswer)).Decode(&failure) // if it is not JSON, the status will do
	thrown := exception{failure.RemoteException.JavaClassName, failure.RemoteException.Message}
	if token := request.URL.Query().Get("delegation"); token != "" {
		thrown.text = strings.ReplaceAll(thrown.text, token, "TOKEN")
	}
	switch {
	case exceptionOf(thrown) == "FileNotFoundException":
		return nil, errMissing
	case thrown.class != "":
		return nil, explainHDFS(thrown)
	case response.StatusCode >= http.StatusInternalServerError:
		return nil, passingError{fmt.Errorf("%s answers %d", server, response.StatusCode)}
	}
	return nil, fmt.Errorf("%s answers %d %s", server, response.StatusCode, http.StatusText(response.StatusCode))
}

// sendToDataNode is send, and shuns a DataNode that is down. The NameNode takes ten minutes to notice.
func (w *web) sendToDataNode(request *http.Request) (*http.Response, error) {
	response, err := w.send(request)
	if errors.As(err, new(unansweredError)) && request.Context().Err() == nil {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.shunned[request.URL.Hostname()] = time.Now()
	}
	return response, err
}

// shunnedHosts has first the one that failed longest ago.
func (w *web) shunnedHosts() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	maps.DeleteFunc(w.shunned, func(_ string, since time.Time) bool { return time.Since(since) > shunTime })
	return slices.SortedFunc(maps.Keys(w.shunned), func(a, b string) int { return w.shunned[a].Compare(w.shunned[b]) })
}

var errWebStalled = errors.New("the DataNode has stopped answering")

// unlessStalled makes a transfer's call, and stops the transfer if that takes too long.
// A deadline on the connection would also count the time for which the job is busy.
func unlessStalled(stop context.CancelCauseFunc, call func([]byte) (int, error), p []byte) (int, error) {
	defer time.AfterFunc(webStallLimit, func() { stop(errWebStalled) }).Stop()
	return call(p)
}

// throughWeb adds to a failure why WebHDFS was used at all.
func throughWeb(reason string, err error) error {
	if err == nil || errors.Is(err, errChanged) {
		return err
	}
	return fmt.Errorf("it is %s, and so needs WebHDFS: %w", reason, err)
}
