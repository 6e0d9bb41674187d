package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strconv"
	"strings"
	"sync"
)

// webWriter sends one new file to a DataNode, which encodes it as its directory says.
type webWriter struct {
	body  *io.PipeWriter
	stop  context.CancelCauseFunc
	ended chan struct{}
	err   error // not to be read before ended is closed
}

// createOverWeb returns once a DataNode is ready for the bytes.
func (c *cluster) createOverWeb(ctx context.Context, path string) (_ *webWriter, err error) {
	w, err := c.web()
	if err != nil {
		return nil, err
	}
	var excluded []string
	for _, host := range w.avoidedHosts() {
		numbers, _ := net.DefaultResolver.LookupHost(ctx, host) // at worst it is tried again
		excluded = append(excluded, numbers...)
	}
	request, err := w.dataNodeFor(ctx, http.MethodPut, path, url.Values{
		"op": {"CREATE"}, "createparent": {"false"}, "permission": {strconv.FormatUint(uint64(0o666&^c.umask), 8)},
		"excludedatanodes": {strings.Join(excluded, ",")},
	})
	if err != nil {
		return nil, err
	}
	file, ready := &webWriter{ended: make(chan struct{})}, make(chan struct{})
	ctx, file.stop = context.WithCancelCause(ctx)
	request = request.WithContext(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteHeaders: sync.OnceFunc(func() { close(ready) })}))
	source, body := io.Pipe()
	file.body, request.Body, request.ContentLength = body, source, -1
	request.Header.Set("Content-Type", "application/octet-stream")
	// The transport waits for the body even when it is cancelled.
	context.AfterFunc(ctx, func() { body.CloseWithError(context.Cause(ctx)) })
	go func() {
		defer close(file.ended)
		defer file.stop(nil)
		response, err := w.sendToDataNode(request)
		if file.err = err; err != nil {
			return
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusCreated {
			file.err = fmt.Errorf("%s answers %d", request.URL.Host, response.StatusCode)
		}
	}()
	select {
	case <-ready:
		return file, nil
	case <-file.ended:
		return nil, cmp.Or(file.err, errEndedEarly)
	}
}

var errEndedEarly = errors.New("the DataNode ended the file early")

func (w *webWriter) Write(p []byte) (int, error) {
	n, err := unlessStalled(w.stop, w.body.Write, p)
	if err != nil {
		<-w.ended
		err = cmp.Or(w.err, errEndedEarly)
	}
	return n, throughWeb(err)
}

// finish returns when the DataNode has closed the file.
func (w *webWriter) finish() error {
	_ = w.body.Close() // never fails
	<-w.ended
	return throughWeb(w.err)
}
