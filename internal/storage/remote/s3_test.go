package remote_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"mrx/internal/output/publish"
	"mrx/internal/storage"
	"mrx/internal/storage/remote"
)

func TestContractWithAFake(t *testing.T) {
	f := newFakeS3(t)
	testContract(t, f.url)
	if _, unfinished := f.state(); unfinished != 0 {
		t.Errorf("%d uploads were neither completed nor aborted", unfinished)
	}
}

func TestKeysThatNoDiskHas(t *testing.T) {
	f := newFakeS3(t)
	for key, data := range map[string]string{"d/": "", "d/a": "x", "d/a/b": "x", "d//c": "x", "d/e/": "", "m": "", "m/f": "x", "empty/": ""} {
		f.put(key, data)
	}
	for arg, want := range map[string]string{"d": "d//c d/a d/a/b", "d/a": "d/a", "d/a/": "d/a/b", "d/?": "d/a d/a/b", "m": "m/f", "empty": ""} {
		var names []string
		for _, file := range list(t, f.url+"/"+arg) {
			names = append(names, strings.TrimPrefix(file.Name, f.url+"/"))
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%s: got %q, want %q", arg, got, want)
		}
	}
	must(t, start(t, publish.Target{Path: f.url + "/empty", Parts: 1}).Commit())
}

// cutShort breaks the connection after some of a body.
type cutShort struct {
	http.ResponseWriter
	left int
}

func (c *cutShort) Write(p []byte) (int, error) {
	n, err := c.ResponseWriter.Write(p[:min(len(p), c.left)])
	if c.left -= n; c.left == 0 {
		_ = http.NewResponseController(c.ResponseWriter).Flush()
		panic(http.ErrAbortHandler)
	}
	return n, err
}

func TestReadsResume(t *testing.T) {
	f := newFakeS3(t)
	data := noise(100_000)
	file := write(t, f.url+"/a", data)
	f.setMeddle(func(w http.ResponseWriter, r *http.Request) { f.serve(&cutShort{w, 9999}, r) })
	wantBytes(t, file, 7, data[7:])

	f.setMeddle(func(w http.ResponseWriter, r *http.Request) {
		defer func() { f.objects["a"].etag = `"other"` }()
		f.serve(&cutShort{w, 9999}, r)
	})
	_, err := read(t.Context(), file, 0)
	wantError(t, err, "changed")
}

func TestAnIgnoredRangeIsRefused(t *testing.T) {
	f := newFakeS3(t)
	file := write(t, f.url+"/a", []byte("abcdef"))
	f.setMeddle(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Del("Range")
		f.serve(w, r)
	})
	_, err := read(t.Context(), file, 2)
	wantError(t, err, "6 bytes for a range of 4")
}

func TestRetriesAreBounded(t *testing.T) {
	f := newFakeS3(t)
	file := write(t, f.url+"/a", []byte("a"))
	f.setMeddle(func(w http.ResponseWriter, _ *http.Request) {
		refuse(w, http.StatusServiceUnavailable, "SlowDown", "Busy")
	})
	_, err := read(t.Context(), file, 0)
	wantError(t, err, "Busy (SlowDown) (tried for")
}

func completes(r *http.Request) bool {
	return r.Method == http.MethodPost && r.URL.Query().Has("uploadId")
}

func TestLostAnswersDoNotFailAnUpload(t *testing.T) {
	f := newFakeS3(t)
	lost := map[string]bool{}
	var completed []string
	f.setMeddle(func(w http.ResponseWriter, r *http.Request) {
		if request := r.Method + r.URL.String(); !lost[request] && (completes(r) || r.Method == http.MethodPut) {
			lost[request] = true
			f.serve(httptest.NewRecorder(), r)
			if completes(r) {
				completed = append(completed, path.Base(r.URL.Path))
			}
			panic(http.ErrAbortHandler)
		}
		f.serve(w, r)
	})
	must(t, start(t, publish.Target{Path: f.url + "/out", Parts: 2}, []byte("a"), []byte("b")).Commit())
	f.setMeddle(nil)
	if slices.Index(completed, "_SUCCESS") != 2 {
		t.Errorf("completed in the order %q", completed)
	}
	wantBytes(t, list(t, f.url+"/out")[1], 0, []byte("b"))
}

// TestAnyRefusalLeavesNothing refuses each request of a job in turn.
func TestAnyRefusalLeavesNothing(t *testing.T) {
	for victim := 0; ; victim++ {
		f := newFakeS3(t)
		seen := 0
		f.setMeddle(func(w http.ResponseWriter, r *http.Request) {
			if r.Method != http.MethodDelete && r.Method != http.MethodHead {
				if seen++; seen == victim+1 {
					refuse(w, http.StatusForbidden, "AccessDenied", "No")
					return
				}
			}
			f.serve(w, r)
		})
		d, err := publish.Create(publish.Target{Path: f.url + "/out", Parts: 3}, nil)
		if err == nil {
			err = d.Commit()
		}
		keys, unfinished := f.state()
		if seen <= victim {
			must(t, err)
			return
		}
		wantError(t, err, "cannot write "+f.url+"/out: No (AccessDenied)")
		if len(keys) > 0 || unfinished > 0 {
			t.Errorf("request %d: left %q and %d uploads", victim, keys, unfinished)
		}
	}
}

func TestAbortEndsAWrite(t *testing.T) {
	f := newFakeS3(t)
	d := start(t, publish.Target{Path: f.url + "/out"})
	w, err := d.Part(0)
	must(t, err)
	f.setMeddle(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPut {
			go d.Abort()
		}
		f.serve(w, r)
	})
	for data := noise(remote.FirstPiece); err == nil; {
		_, err = w.Write(data)
	}
	d.Abort()
	if keys, unfinished := f.state(); len(keys) > 0 || unfinished > 0 {
		t.Errorf("left %q and %d uploads", keys, unfinished)
	}
}

func TestErrorsHoldNoCredentials(t *testing.T) {
	f := newFakeS3(t)
	f.setMeddle(func(w http.ResponseWriter, _ *http.Request) {
		refuse(w, http.StatusForbidden, "InvalidAccessKeyId", "Who is "+accessKey+" with "+secretKey)
	})
	check := func(url, want string) {
		t.Helper()
		_, listErr := storage.List([]string{url}, "", nil)
		_, createErr := publish.Create(publish.Target{Path: url}, nil)
		wantError(t, listErr, want)
		wantError(t, createErr, want)
		if text := fmt.Sprint(listErr, createErr); strings.Contains(text, accessKey) || strings.Contains(text, "secret") {
			t.Errorf("a credential shows in %s", text)
		}
	}
	check(f.url+"/a", "Who is *** with *** (InvalidAccessKeyId); check AWS_ACCESS_KEY_ID")
	check("s3://"+accessKey+":"+secretKey+"@bucket/a", "cannot hold a user or a key")
	check("hdfs://me:secret@127.0.0.1/a", "cannot hold a user or a key")

	t.Setenv("AWS_ENDPOINT_URL", strings.Replace(os.Getenv("AWS_ENDPOINT_URL"), "//", "//me:secret@", 1))
	check(f.url+"2/a", "AWS_ENDPOINT_URL must be")
}

func TestAGlobListsOnlyItsPrefix(t *testing.T) {
	f := newFakeS3(t)
	for _, key := range []string{"logs/a/03-01.x", "logs/a/03-02.x", "logs/a/04-01.x", "logs/ab/03-01.d/x", "logs/b/03-01.x"} {
		f.put(key, "x")
	}
	var listed []string
	f.setMeddle(func(w http.ResponseWriter, r *http.Request) {
		if query := r.URL.Query(); query.Get("delimiter") != "" {
			listed = append(listed, query.Get("prefix"))
		}
		f.serve(w, r)
	})
	for glob, want := range map[string]string{
		"a/03-*":          "a/03-01.x a/03-02.x; logs/a/03-",
		"a*/03-01*":       "a/03-01.x ab/03-01.d/x; logs/a logs/a/03-01 logs/ab/03-01",
		"a/0{3,4}-01.?":   "a/03-01.x a/04-01.x; logs/a/0",
		"{a/04,b/03}-*.x": "a/04-01.x b/03-01.x; logs/a/ logs/b/",
	} {
		listed = nil
		var names []string
		for _, file := range list(t, f.url+"/logs/"+glob) {
			names = append(names, strings.TrimPrefix(file.Name, f.url+"/logs/"))
		}
		if got := strings.Join(names, " ") + "; " + strings.Join(listed, " "); got != want {
			t.Errorf("%s: got %q, want %q", glob, got, want)
		}
	}
}

func TestABucketIsFollowedToItsRegion(t *testing.T) {
	for status, code := range map[int]string{http.StatusMovedPermanently: "PermanentRedirect", http.StatusBadRequest: "AuthorizationHeaderMalformed"} {
		f := newFakeS3(t)
		f.put("a", "abc")
		f.setMeddle(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("X-Amz-Bucket-Region", "eu-north-1")
			if strings.Contains(r.Header.Get("Authorization"), "/eu-north-1/") {
				f.serve(w, r)
			} else {
				refuse(w, status, code, "Elsewhere")
			}
		})
		wantBytes(t, list(t, f.url+"/a")[0], 0, []byte("abc"))
	}
}

func TestAnObjectThatHasExpiredIsRead(t *testing.T) {
	f := newFakeS3(t)
	f.put("a", "abc")
	f.setMeddle(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Expires", "0")
		f.serve(w, r)
	})
	wantBytes(t, list(t, f.url+"/a")[0], 0, []byte("abc"))
}

func TestAForbiddenObjectGivesTheReason(t *testing.T) {
	f := newFakeS3(t)
	f.setMeddle(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("list-type") {
			f.serve(w, r)
		} else {
			refuse(w, http.StatusForbidden, "AccessDenied", "Not allowed to perform kms:Decrypt")
		}
	})
	_, err := storage.List([]string{f.url + "/a"}, "", nil)
	wantError(t, err, "kms:Decrypt")
}
