package remote

import (
	"cmp"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
)

// longestAnswer bounds an answer in JSON.
const longestAnswer = 1 << 20

// httpClient reaches a cluster's web servers. A URL may hold a token, so no error quotes one.
type httpClient struct {
	transport *http.Transport
	untrusted error // why Hadoop's trust store is not used
}

// newHTTPClient uses no proxy, like Hadoop's own clients.
func (h Hadoop) newHTTPClient() httpClient {
	roots, untrusted := h.roots()
	return httpClient{&http.Transport{
		DialContext: (&net.Dialer{Timeout: stallLimit}).DialContext, TLSClientConfig: &tls.Config{RootCAs: roots},
		TLSHandshakeTimeout: stallLimit, ResponseHeaderTimeout: webStallLimit, IdleConnTimeout: stallLimit, DisableCompression: true,
	}, untrusted}
}

// unansweredError is a failure to get any answer from a server.
type unansweredError struct{ error }

// send follows no redirect, and turns an answer that reports a failure into an error.
func (c httpClient) send(request *http.Request) (*http.Response, error) {
	server := request.URL.Host
	response, err := c.transport.RoundTrip(request)
	if _, distrusted := errors.AsType[*tls.CertificateVerificationError](err); distrusted {
		return nil, fmt.Errorf("%s: %w; %w", server, err, cmp.Or(c.untrusted, errors.New("name its authority in ssl-client.xml or SSL_CERT_FILE")))
	} else if err != nil {
		// Not wrapped: a broken connection may be an io.EOF or an EPIPE, which mean other things to a caller.
		return nil, transientError{unansweredError{fmt.Errorf("%s: %s", server, printable(err.Error()))}}
	}
	if response.StatusCode < http.StatusBadRequest {
		return response, nil
	}
	var failure struct {
		RemoteException struct{ JavaClassName, Message string }
	}
	_ = decodeAnswer(response, &failure) // if it is not JSON, the status will do
	thrown := exception{failure.RemoteException.JavaClassName, failure.RemoteException.Message}
	if token := request.URL.Query().Get("delegation"); token != "" {
		thrown.text = strings.ReplaceAll(thrown.text, token, "***")
	}
	switch {
	case exceptionOf(thrown) == "FileNotFoundException":
		return nil, errMissing
	case thrown.class != "":
		return nil, explainHDFS(thrown)
	}
	err = fmt.Errorf("%s answers %d %s", server, response.StatusCode, http.StatusText(response.StatusCode))
	if response.StatusCode >= http.StatusInternalServerError {
		return nil, transientError{err}
	}
	return nil, err
}

// decodeAnswer reads and closes the response.
func decodeAnswer[Answer any](response *http.Response, answer *Answer) error {
	defer response.Body.Close()
	if err := json.NewDecoder(io.LimitReader(response.Body, longestAnswer)).Decode(answer); err != nil {
		return transientError{fmt.Errorf("the answer of %s: %s", response.Request.URL.Host, err.Error())}
	}
	return nil
}
