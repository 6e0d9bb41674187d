package remote_test

import (
	"bytes"
	"crypto/md5"
	"crypto/rand"
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"mrx/internal/storage/remote"
)

const accessKey, secretKey = "AKIAFAKEKEY", "fake/secret"

// fakeS3 is one bucket in memory, whose requests a test can spoil.
type fakeS3 struct {
	url string

	mu      sync.Mutex
	objects map[string]*object
	uploads map[string]*object
	// meddle, if set, stands before serve.
	meddle func(w http.ResponseWriter, r *http.Request)
}

type object struct {
	data       []byte
	etag, mark string
	pieces     map[int][]byte
}

func newFakeS3(t *testing.T) *fakeS3 {
	f := &fakeS3{url: "s3://" + strings.ToLower(rand.Text()), objects: map[string]*object{}, uploads: map[string]*object{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.mu.Lock()
		defer f.mu.Unlock()
		if f.meddle != nil {
			f.meddle(w, r)
		} else {
			f.serve(w, r)
		}
	}))
	t.Cleanup(server.Close)
	clearAWS(t)
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL": server.URL, "AWS_REGION": "us-east-1", "AWS_ACCESS_KEY_ID": accessKey, "AWS_SECRET_ACCESS_KEY": secretKey,
	} {
		t.Setenv(name, value)
	}
	remote.SetPatience(t, 500*time.Millisecond)
	return f
}

// clearAWS hides the user's own settings until the test ends.
func clearAWS(t *testing.T) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "") // which has it restored
			must(t, os.Unsetenv(name))
		}
	}
	t.Setenv("AWS_CONFIG_FILE", os.DevNull)
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", os.DevNull)
}

func (f *fakeS3) setMeddle(meddle func(w http.ResponseWriter, r *http.Request)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.meddle = meddle
}

func (f *fakeS3) put(key, data string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.objects[key] = &object{data: []byte(data), etag: etagOf([]byte(data))}
}

// state returns the keys, and the number of unfinished uploads.
func (f *fakeS3) state() ([]string, int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Sorted(maps.Keys(f.objects)), len(f.uploads)
}

func etagOf(data []byte) string { return fmt.Sprintf(`"%x"`, md5.Sum(data)) }

func send(w http.ResponseWriter, format string, args ...any) { _, _ = fmt.Fprintf(w, format, args...) }

func refuse(w http.ResponseWriter, status int, code, message string) {
	w.WriteHeader(status)
	send(w, "<Error><Code>%s</Code><Message>%s</Message></Error>", code, message)
}

func (f *fakeS3) serve(w http.ResponseWriter, r *http.Request) {
	_, key, _ := strings.Cut(r.URL.Path[1:], "/")
	query := r.URL.Query()
	switch o := f.objects[key]; {
	case query.Has("list-type"):
		f.list(w, query)
	case query.Has("uploads"):
		id := rand.Text()
		f.uploads[id] = &object{mark: r.Header.Get("X-Amz-Meta-Mrx-Output"), pieces: map[int][]byte{}}
		send(w, "<InitiateMultipartUploadResult><UploadId>%s</UploadId></InitiateMultipartUploadResult>", id)
	case query.Has("uploadId"):
		f.continueUpload(w, r, key)
	case r.Method == http.MethodDelete:
		delete(f.objects, key)
		w.WriteHeader(http.StatusNoContent)
	case o == nil:
		refuse(w, http.StatusNotFound, "NoSuchKey", "")
	default:
		w.Header().Set("ETag", o.etag)
		w.Header().Set("X-Amz-Meta-Mrx-Output", o.mark)
		http.ServeContent(w, r, "", time.Unix(1, 0), bytes.NewReader(o.data))
	}
}

func (f *fakeS3) continueUpload(w http.ResponseWriter, r *http.Request, key string) {
	id := r.URL.Query().Get("uploadId")
	body, err := io.ReadAll(r.Body)
	switch o := f.uploads[id]; {
	case err != nil:
		refuse(w, http.StatusBadRequest, "IncompleteBody", "")
	case o == nil:
		refuse(w, http.StatusNotFound, "NoSuchUpload", "")
	case r.Method == http.MethodPut:
		number, _ := strconv.Atoi(r.URL.Query().Get("partNumber"))
		o.pieces[number] = body
		w.Header().Set("ETag", etagOf(body))
	case r.Method == http.MethodDelete:
		delete(f.uploads, id)
		w.WriteHeader(http.StatusNoContent)
	default:
		var wanted struct{ Part []struct{ PartNumber int } }
		if xml.Unmarshal(body, &wanted) != nil || len(wanted.Part) == 0 {
			refuse(w, http.StatusBadRequest, "MalformedXML", "")
			return
		}
		for _, part := range wanted.Part {
			o.data = append(o.data, o.pieces[part.PartNumber]...)
		}
		o.etag, f.objects[key] = etagOf(o.data), o
		delete(f.uploads, id)
		send(w, "<CompleteMultipartUploadResult><Bucket>b</Bucket></CompleteMultipartUploadResult>")
	}
}

// list sends pages of three at most.
func (f *fakeS3) list(w http.ResponseWriter, query url.Values) {
	send(w, "<ListBucketResult><EncodingType>url</EncodingType>")
	defer send(w, "</ListBucketResult>")
	prefix, last, sent := query.Get("prefix"), query.Get("continuation-token"), 0
	for _, key := range slices.Sorted(maps.Keys(f.objects)) {
		rest, ok := strings.CutPrefix(key, prefix)
		dir, _, nested := strings.Cut(rest, "/")
		if nested = nested && query.Get("delimiter") != ""; nested {
			key = prefix + dir + "/"
		}
		switch {
		case !ok || key <= last:
			continue
		case sent == 3:
			send(w, "<IsTruncated>true</IsTruncated><NextContinuationToken>%s</NextContinuationToken>", last)
			return
		case nested:
			send(w, "<CommonPrefixes><Prefix>%s</Prefix></CommonPrefixes>", url.QueryEscape(key))
		default:
			o := f.objects[key]
			send(w, "<Contents><Key>%s</Key><Size>%d</Size><ETag>%s</ETag></Contents>", url.QueryEscape(key), len(o.data), o.etag)
		}
		last = key
		sent++
	}
}
