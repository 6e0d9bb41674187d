//go:build services

package remote_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"mrx/internal/storage"
	"mrx/internal/testkit/servertest"
)

// beforeS3 puts a proxy between mrx and the real server, which shows meddle each request.
func beforeS3(t *testing.T, meddle func(*http.Request)) {
	server, err := url.Parse(os.Getenv("AWS_ENDPOINT_URL"))
	must(t, err)
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.Out.URL.Scheme, r.Out.URL.Host = server.Scheme, server.Host
		meddle(r.Out)
	}})
	t.Cleanup(proxy.Close)
	t.Setenv("AWS_ENDPOINT_URL", proxy.URL)
}

func put(t *testing.T, client *minio.Client, root, key string) {
	_, err := client.PutObject(t.Context(), strings.TrimPrefix(root, "s3://"), key, strings.NewReader(key), int64(len(key)), minio.PutObjectOptions{})
	must(t, err)
}

func TestS3GlobListsOnlyItsPrefix(t *testing.T) {
	servers := servertest.Shared(t)
	root := servers.NewDirectory(servertest.S3)
	for _, key := range []string{"logs/03-01.a", "logs/03-01.b", "logs/03-02.a"} {
		put(t, servers.S3Client(), root, key)
	}
	var prefixes sync.Map
	beforeS3(t, func(r *http.Request) {
		// To see that a folder exists takes only two keys.
		if query := r.URL.Query(); query.Has("list-type") && query.Get("max-keys") != "2" {
			prefixes.Store(query.Get("prefix"), true)
		}
	})
	if files := list(t, root+"/logs/03-01*"); len(files) != 2 {
		t.Errorf("got %v", files)
	}
	if _, asked := prefixes.Load("logs/03-01"); !asked {
		t.Error("the prefix was not listed")
	}
	if _, asked := prefixes.Load("logs/"); asked {
		t.Error("the whole folder was listed")
	}
}

func TestS3GivesItsReasonToForbid(t *testing.T) {
	servers := servertest.Shared(t)
	root := servers.NewDirectory(servertest.S3)
	put(t, servers.S3Client(), root, "a")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "mistyped")
	_, err := storage.List([]string{root + "/a"}, "", nil)
	wantError(t, err, "The request signature we calculated does not match")
}

func TestS3BucketIsFollowedToItsRegion(t *testing.T) {
	t.Setenv("MINIO_SITE_REGION", "eu-north-1")
	servertest.Private(t, servertest.S3)
	client, err := minio.New(strings.TrimPrefix(os.Getenv("AWS_ENDPOINT_URL"), "http://"), &minio.Options{Creds: credentials.NewEnvAWS(), Region: "eu-north-1"})
	must(t, err)
	for _, bucket := range []string{"read-far-away", "written-far-away"} {
		must(t, client.MakeBucket(t.Context(), bucket, minio.MakeBucketOptions{Region: "eu-north-1"}))
	}
	put(t, client, "read-far-away", "a")
	t.Setenv("AWS_REGION", "ap-south-1")
	wantBytes(t, list(t, "s3://read-far-away/a")[0], 0, []byte("a"))
	wantBytes(t, write(t, "s3://written-far-away/b", []byte("b")), 0, []byte("b"))
}
