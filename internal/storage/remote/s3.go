package remote

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"sync/atomic"
	"unicode"

	"mrx/internal/base/memory"

	"github.com/minio/minio-go/v7"
)

// bucket is a store in S3.
type bucket struct {
	retrier
	name string
	// region is the configured one, and connect makes a client for any.
	region  string
	connect func(region string) (*minio.Core, error)
	current atomic.Pointer[minio.Core]
}

func (b *bucket) client() *minio.Core { return b.current.Load() }

// moveTo sends further requests to a region.
func (b *bucket) moveTo(region string) error {
	client, err := b.connect(region)
	if err == nil {
		b.current.Store(client)
	}
	return err
}

// do makes a request, again if need be.
func (b *bucket) do(ctx context.Context, request func() error) error {
	return b.retry(ctx, func() error { return b.explain(request()) })
}

// refusal is an error that the server sent.
type refusal struct {
	status     int
	code, text string
}

func (r refusal) Error() string { return r.text }

// explain puts a client's error in words that are safe to show, and marks it if it is transient.
func (b *bucket) explain(err error) error {
	if err == nil {
		return nil
	}
	answer, answered := errors.AsType[minio.ErrorResponse](err)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return err
	}
	if !answered {
		return transientError{errors.New(b.censor(err.Error()))}
	}
	r := refusal{answer.StatusCode, answer.Code, b.censor(fmt.Sprintf("%s (%s)", strings.TrimSuffix(answer.Error(), "."), answer.Code))}
	switch {
	case r.code == minio.NoSuchKey:
		return errMissing
	case r.status >= 500 && r.status != http.StatusNotImplemented, r.status == http.StatusTooManyRequests,
		r.status == http.StatusRequestTimeout, r.code == "RequestTimeout", r.code == "InternalError", r.code == "SlowDown":
		return transientError{r}
	case r.status == http.StatusForbidden:
		r.text += "; check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE"
	case b.isElsewhere(answer):
		return cmp.Or(b.moveTo(answer.Region), error(transientError{r}))
	}
	return r
}

// isElsewhere reports whether a request failed because the bucket is not in the
// configured region. The client follows a bucket only if it was given no region.
func (b *bucket) isElsewhere(answer minio.ErrorResponse) bool {
	if answer.Region == "" || answer.Region == b.region || b.region == "" {
		return false
	}
	// The answer to a HEAD has no code but its status.
	return answer.StatusCode == http.StatusMovedPermanently || answer.Code == minio.AuthorizationHeaderMalformed ||
		answer.Code == minio.InvalidRegion || answer.Code == "400 Bad Request"
}

// censor takes credentials and control characters out of a server's words.
func (b *bucket) censor(text string) string {
	keys, _ := b.client().GetCreds() // without any, none was sent
	for _, secret := range []string{keys.SessionToken, keys.SecretAccessKey, keys.AccessKeyID} {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	return printable(text)
}

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

func (b *bucket) stat(ctx context.Context, at location) (Entry, error) {
	dir := at.asDirectory()
	file, fileErr := Entry{}, errMissing
	if at.path != dir.path {
		var info minio.ObjectInfo
		info, fileErr = b.head(ctx, at.path)
		file = Entry{URL: at.url, Size: info.Size, Version: info.ETag}
		// Some tools mark a directory with an empty object of its name.
		if fileErr == nil && file.Size > 0 || isTransient(fileErr) {
			return file, fileErr
		}
	}
	keys, err := b.firstKeys(ctx, dir.path)
	switch {
	case err == nil && (len(keys) > 0 || dir.path == ""):
		return Entry{URL: dir.url, Dir: true}, nil
	case err == nil || !errors.Is(fileErr, errMissing) && !isTransient(err):
		return file, fileErr
	}
	return Entry{}, err
}

func (b *bucket) head(ctx context.Context, key string) (info minio.ObjectInfo, err error) {
	err = b.do(ctx, func() (err error) {
		info, err = b.client().StatObject(ctx, b.name, key, minio.StatObjectOptions{})
		return err
	})
	if r, _ := errors.AsType[refusal](err); r.status == http.StatusForbidden {
		// The answer to a HEAD has no body, so only a GET gives the reason.
		_, reason := b.read(ctx, location{path: key}, Entry{}, 0, 1)
		if _, refused := errors.AsType[refusal](reason); refused {
			err = reason
		}
	}
	return info, err
}

// pages passes on the pages of a listing until visit returns false.
func (b *bucket) pages(ctx context.Context, prefix, delimiter string, size int, visit func(*minio.ListBucketV2Result) bool) error {
	for token := ""; ctx.Err() == nil; {
		var page minio.ListBucketV2Result
		err := b.do(ctx, func() (err error) {
			page, err = b.client().ListObjectsV2(b.name, prefix, "", token, delimiter, size)
			return err
		})
		if err != nil || !visit(&page) || !page.IsTruncated {
			return err
		}
		token = page.NextContinuationToken
	}
	return context.Cause(ctx)
}

// firstKeys returns enough of the keys under prefix to tell whether there is
// any but the directory's own marker.
func (b *bucket) firstKeys(ctx context.Context, prefix string) (keys []string, err error) {
	const enough = 2
	err = b.pages(ctx, prefix, "", enough, func(page *minio.ListBucketV2Result) bool {
		for i := range page.Contents {
			keys = append(keys, page.Contents[i].Key)
		}
		return len(keys) < enough
	})
	return keys, err
}

func (b *bucket) list(ctx context.Context, dir location, wanted Wanted, account *memory.Account) ([]Entry, error) {
	const pageSize = 1000
	delimiter := "/"
	if wanted.Deep {
		delimiter = ""
	}
	root := strings.TrimSuffix(dir.url, dir.path)
	tree := &tree{entries: map[string][]Entry{dir.url: nil}}
	var refusal error
	err := b.pages(ctx, dir.path+wanted.Prefix, delimiter, pageSize, func(page *minio.ListBucketV2Result) bool {
		for i := range page.Contents {
			switch object := &page.Contents[i]; {
			case !strings.HasPrefix(object.Key, dir.path):
			case strings.HasSuffix(object.Key, "/") && object.Size == 0:
				tree.addDirectory(root + object.Key)
			default:
				tree.add(Entry{URL: root + object.Key, Size: object.Size, Version: strings.Trim(object.ETag, `"`)})
			}
		}
		for _, common := range page.CommonPrefixes {
			if strings.HasPrefix(common.Prefix, dir.path) && strings.HasSuffix(common.Prefix, "/") {
				tree.addDirectory(root + common.Prefix)
			}
		}
		refusal = account.Charge(tree.added)
		tree.added = 0
		return refusal == nil
	})
	return tree.link(dir.url), cmp.Or(refusal, err)
}

// tree sorts a flat listing into directories.
type tree struct {
	entries map[string][]Entry // by the URL of their directory
	added   memory.Size        // not yet charged
}

func (t *tree) add(entry Entry) {
	end := len(entry.URL) - len(entry.Name())
	if entry.Dir {
		end--
	}
	parent := entry.URL[:end]
	t.addDirectory(parent)
	t.entries[parent] = append(t.entries[parent], entry)
	t.added += entry.Memory()
}

func (t *tree) addDirectory(url string) {
	if _, known := t.entries[url]; !known {
		t.entries[url] = nil
		t.add(Entry{URL: url, Dir: true})
	}
}

// link returns a directory's entries, each holding what is known to lie below it.
func (t *tree) link(url string) []Entry {
	entries := t.entries[url]
	for i := range entries {
		if entries[i].Dir {
			entries[i].below = t.link(entries[i].URL)
		}
	}
	return entries
}

func (b *bucket) read(ctx context.Context, at location, file Entry, offset, end int64) (io.ReadCloser, error) {
	var options minio.GetObjectOptions
	if err := options.SetRange(offset, end-1); err != nil {
		return nil, err
	}
	body, info, _, err := b.client().GetObject(ctx, b.name, at.path, options)
	err = b.explain(err)
	r, _ := errors.AsType[refusal](err)
	switch {
	case errors.Is(err, fs.ErrNotExist), r.status == http.StatusRequestedRangeNotSatisfiable:
		return nil, errChanged
	case err != nil:
		return nil, err
	case info.ETag != file.Version:
		err = errChanged
	case info.Size != end-offset:
		err = fmt.Errorf("the server sent %d bytes for a range of %d", info.Size, end-offset)
	default:
		return body, nil
	}
	_ = body.Close() // only read
	return nil, err
}
