package remote

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
)

type webStatus struct {
	FileStatus struct {
		FileID, ModificationTime uint64
		Length                   int64
	}
}

type webBlocks struct {
	LocatedBlocks struct {
		LocatedBlocks []struct {
			Locations []struct {
				HostName, IPAddr string
				XferPort         int
			}
		}
	}
}

// readOverWeb returns the bytes from offset up to end, or up to the end of their block.
// The DataNode looks each block up by the file's name, which may by then be another
// file's. So the file is checked after the block's first byte has come.
func (c *cluster) readOverWeb(ctx context.Context, path string, file Entry, offset, end, blockSize int64) (_ io.ReadCloser, err error) {
	w, err := c.web()
	if err != nil {
		return nil, err
	}
	r := &webReader{left: end - offset}
	if blockSize > 0 {
		r.left = min(r.left, blockSize-offset%blockSize)
	}
	transfer, stop := context.WithCancelCause(ctx)
	r.stop = stop
	readErr := r.open(transfer, w, path, offset)
	status, err := askFor[webStatus](ctx, w, path, url.Values{"op": {"GETFILESTATUS"}})
	switch now := status.FileStatus; {
	case errors.Is(err, fs.ErrNotExist), err == nil && (version(now.FileID, now.ModificationTime) != file.Version || now.Length < file.Size):
		err = errChanged
	case readErr != nil:
		err = readErr
	case err == nil:
		return r, nil
	}
	_ = r.Close()
	return nil, err
}

type webReader struct {
	body *bufio.Reader
	left int64
	stop context.CancelCauseFunc
}

func (r *webReader) open(ctx context.Context, w *web, path string, offset int64) error {
	excluded, err := w.avoidedAt(ctx, path, offset)
	if err != nil {
		return err
	}
	request, err := w.dataNodeFor(ctx, http.MethodGet, path, url.Values{
		"op": {"OPEN"}, "offset": {strconv.FormatInt(offset, 10)}, "length": {strconv.FormatInt(r.left, 10)}, "excludedatanodes": {excluded},
	})
	if err != nil {
		return err
	}
	response, err := w.sendToDataNode(request) //nolint:bodyclose // stop ends the transfer
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK || response.ContentLength != r.left {
		return fmt.Errorf("%s offers %d bytes, with status %d, for the %d that were asked for", request.URL.Host, response.ContentLength, response.StatusCode, r.left)
	}
	r.body = bufio.NewReader(response.Body)
	_, err = unlessStalled(r.stop, func([]byte) (int, error) {
		first, err := r.body.Peek(1)
		return len(first), err
	}, nil)
	if err != nil {
		// It gives no reason, once it has begun its answer.
		return transientError{fmt.Errorf("%s cannot read byte %d; too many DataNodes may be down, which hdfs fsck tells", request.URL.Host, offset)}
	}
	return nil
}

// avoidedAt names, as the NameNode knows them, the DataNodes of a block that are better not asked.
func (w *web) avoidedAt(ctx context.Context, path string, offset int64) (string, error) {
	hosts := w.avoidedHosts()
	if hosts == nil {
		return "", nil
	}
	found, err := askFor[webBlocks](ctx, w, path, url.Values{"op": {"GET_BLOCK_LOCATIONS"}, "offset": {strconv.FormatInt(offset, 10)}, "length": {"1"}})
	if err != nil || len(found.LocatedBlocks.LocatedBlocks) == 0 {
		return "", err
	}
	nodes := found.LocatedBlocks.LocatedBlocks[0].Locations
	var avoided []string
	for _, host := range hosts {
		for _, node := range nodes {
			if node.HostName == host {
				avoided = append(avoided, net.JoinHostPort(node.IPAddr, strconv.Itoa(node.XferPort)))
			}
		}
	}
	if len(avoided) == len(nodes) && avoided != nil {
		avoided = avoided[1:] // the likeliest to be back
	}
	return strings.Join(avoided, ","), nil
}

// Read gives io.EOF with the last bytes, so that its caller goes on to the next block at once.
func (r *webReader) Read(p []byte) (int, error) {
	n, err := unlessStalled(r.stop, r.body.Read, p)
	if r.left -= int64(n); r.left == 0 {
		err = io.EOF
	}
	return n, err
}

func (r *webReader) Close() error {
	r.stop(nil)
	return nil
}
