package remote

import (
	"context"
	"errors"
	"fmt"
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

// Erasure-coded files go through WebHDFS, where a DataNode runs Hadoop's own client
// for them. The library would take their stripes for plain blocks.

const (
	// webStallLimit is long, since that client waits a minute for each DataNode that has vanished.
	webStallLimit = 5 * time.Minute
	// avoidTime is how long a DataNode that did not answer is avoided.
	avoidTime = 10 * time.Minute
)

// isErasureCoded is true of a directory whose new files will be.
func isErasureCoded(info fs.FileInfo) bool { return statusOf(info).GetEcPolicy() != nil }

// storedAlike reports whether two files or directories have one kind of encryption and erasure coding.
func storedAlike(a, b fs.FileInfo) bool {
	return isEncrypted(a) == isEncrypted(b) && statusOf(a).GetEcPolicy().GetId() == statusOf(b).GetEcPolicy().GetId()
}

// web is a cluster's WebHDFS.
type web struct {
	httpClient
	cluster *cluster
	scheme  string

	mu      sync.Mutex
	avoided map[string]time.Time // DataNodes by host name, and when they failed
}

func (h Hadoop) servesHTTPS() bool {
	return strings.Contains(strings.ToUpper(h.Conf["dfs.http.policy"]), "HTTPS")
}

func (c *cluster) newWeb() (*web, error) {
	w := &web{httpClient: c.http(), cluster: c, scheme: "http", avoided: map[string]time.Time{}}
	if c.site.servesHTTPS() {
		w.scheme = "https"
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
	// Of a NameNode that the configuration does not know, only the port is guessed from it.
	defaults, _ := conf.NameNodes("")
	configured, own := conf[setting], slices.Equal(defaults, []string{nameNode})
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
	err = decodeAnswer(response, &answer)
	return answer, err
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

// sendToDataNode is send, and avoids a DataNode that is down. The NameNode takes ten minutes to notice.
func (w *web) sendToDataNode(request *http.Request) (*http.Response, error) {
	response, err := w.send(request)
	if errors.As(err, new(unansweredError)) && request.Context().Err() == nil {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.avoided[request.URL.Hostname()] = time.Now()
	}
	return response, err
}

// avoidedHosts has first the one that failed longest ago.
func (w *web) avoidedHosts() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	maps.DeleteFunc(w.avoided, func(_ string, since time.Time) bool { return time.Since(since) > avoidTime })
	return slices.SortedFunc(maps.Keys(w.avoided), func(a, b string) int { return w.avoided[a].Compare(w.avoided[b]) })
}

var errWebStalled = errors.New("the DataNode has stopped answering")

// unlessStalled makes a transfer's call, and stops the transfer if that takes too long.
// A deadline on the connection would also count the time for which the job is busy.
func unlessStalled(stop context.CancelCauseFunc, call func([]byte) (int, error), p []byte) (int, error) {
	defer time.AfterFunc(webStallLimit, func() { stop(errWebStalled) }).Stop()
	return call(p)
}

// throughWeb adds to a failure why WebHDFS was used at all.
func throughWeb(err error) error {
	if err == nil || errors.Is(err, errChanged) {
		return err
	}
	return fmt.Errorf("it is erasure-coded, and so needs WebHDFS: %w", err)
}
