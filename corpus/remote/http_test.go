package remote

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/internal/notice"
)

// quick is Default with short waits, and with no host to fall back on.
func quick() Config {
	c := Default()
	c.BaseURL, c.Retries, c.FirstWaitSeconds, c.MaxWaitSeconds = "", 5, 0.001, 0.004
	return c
}

func noise(seed byte, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

var content = noise(1, 300_000)

// A script answers requests with its steps in turn, and then with the last again.
type script struct {
	*httptest.Server
	mu       sync.Mutex
	requests []*http.Request
}

func serve(t *testing.T, steps ...http.HandlerFunc) *script {
	s := new(script)
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		step := steps[min(len(s.requests), len(steps)-1)]
		s.requests = append(s.requests, r)
		s.mu.Unlock()
		step(w, r)
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *script) seen() []*http.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func file(data []byte, etag string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if etag != "" {
			w.Header().Set("ETag", etag)
		}
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
	}
}

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { http.Error(w, "<html>Not now: "+r.URL.String(), code) }
}

func withoutRanges(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		r.Header.Del("Range")
		next(w, r)
	}
}

// A cutter lets some bytes of a body through, and then calls end.
type cutter struct {
	http.ResponseWriter
	left int
	end  func()
}

func (c *cutter) Write(p []byte) (int, error) {
	n, err := c.ResponseWriter.Write(p[:min(len(p), c.left)])
	if c.left -= n; n < len(p) {
		_ = http.NewResponseController(c.ResponseWriter).Flush()
		c.end()
		panic(http.ErrAbortHandler)
	}
	return n, err
}

func dropAfter(n int, next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { next(&cutter{w, n, func() {}}, r) }
}

func stallAfter(n int, next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { next(&cutter{w, n, func() { <-r.Context().Done() }}, r) }
}

func readAll(ctx context.Context, input corpus.Input) ([]byte, error) {
	body, err := input.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	return io.ReadAll(body)
}

func wantContent(t *testing.T, input corpus.Input, want []byte) {
	t.Helper()
	if got, err := readAll(t.Context(), input); err != nil || !bytes.Equal(got, want) {
		t.Errorf("%s: read %d of %d bytes, error %v", input.Name, len(got), len(want), err)
	}
}

func expand(t *testing.T, c Config, args ...string) []corpus.Input {
	t.Helper()
	inputs, err := c.Expand(t.Context(), args...)
	if err != nil {
		t.Fatal(err)
	}
	return inputs
}

func TestThrottledAndDropped(t *testing.T) {
	good := file(content, `"v1"`)
	s := serve(t, status(503), good, // the probe
		status(503), status(429), status(403), dropAfter(1000, good),
		status(403), status(500), dropAfter(0, good), status(429), dropAfter(99_000, good), good)
	input := expand(t, quick(), s.URL+"/a.warc.gz")[0]
	if input.Size != int64(len(content)) || input.Version != "v1" {
		t.Errorf("got %+v", input)
	}
	wantContent(t, input, content)
	if seen := s.seen(); len(seen) != 12 || seen[11].Header.Get("Range") != "bytes=100000-" {
		t.Errorf("%d requests, the last for %q", len(seen), seen[len(seen)-1].Header.Get("Range"))
	}
}

func TestServersOfEveryKind(t *testing.T) {
	good, plain, weak := file(content, `"v1"`), file(content, ""), file(content, `W/"v1"`)
	chunked := func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(content) }
	hangUp := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	labelled := func(key, value string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) { w.Header().Set(key, value); chunked(w, r) }
	}
	page := func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>Busy</html>") }
	for name, steps := range map[string][]http.HandlerFunc{
		"more drops than retries": {dropAfter(9000, good)},
		"no ranges":               {dropAfter(9000, good), dropAfter(10, withoutRanges(good)), withoutRanges(good)},
		"no version":              {dropAfter(9000, plain), plain},
		"weak version":            {dropAfter(9000, weak), weak},
		"no length":               {dropAfter(9000, chunked), chunked},
		"no answer":               {hangUp, hangUp, good},
		"content encoding":        {labelled("Content-Encoding", "gzip")},
		"wrong content type":      {labelled("Content-Type", "text/html")},
		"error page as 200":       {dropAfter(9000, good), page, page, page, good},
	} {
		t.Run(name, func(t *testing.T) { wantContent(t, quick().Input(serve(t, steps...).URL, -1, ""), content) })
	}
	wantContent(t, expand(t, quick(), serve(t, file(nil, `"empty"`)).URL)[0], nil)
}

func TestStalls(t *testing.T) {
	c, good := quick(), file(content, `"v1"`)
	c.StallSeconds, c.Retries = 0.1, 50
	silent := func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }
	wantContent(t, expand(t, c, serve(t, silent, good, silent, stallAfter(9000, good), good).URL)[0], content)

	c.Retries = 0
	if _, err := readAll(t.Context(), c.Input(serve(t, stallAfter(9000, good)).URL, -1, "")); !errors.Is(err, errStalled) {
		t.Errorf("got %v", err)
	}
}

func TestChangedObject(t *testing.T) {
	other := noise(2, len(content))
	for name, steps := range map[string][]http.HandlerFunc{
		"version":    {file(content, `"v1"`), dropAfter(9000, file(content, `"v1"`)), file(other, `"v2"`)},
		"since plan": {file(content, `"v1"`), file(other, `"v2"`)},
		"size":       {file(content, `"v1"`), dropAfter(9000, file(content, `"v1"`)), file(other[:50_000], `"v1"`)},
		"shrunk":     {file(content, `"v1"`), dropAfter(9000, file(content, `"v1"`)), file(other[:50], `"v1"`)},
		"bytes only": {file(content, ""), dropAfter(9000, file(content, "")), file(other, "")},
	} {
		got, err := readAll(t.Context(), expand(t, quick(), serve(t, steps...).URL)[0])
		if !errors.Is(err, errChanged) || !bytes.HasPrefix(content, got) {
			t.Errorf("%s: read %d bytes, error %v", name, len(got), err)
		}
	}
}

func TestFailures(t *testing.T) {
	page := func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<!DOCTYPE html>Log in") }
	loop := func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, r.URL.String(), http.StatusFound) }
	badRedirect := func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", "/%zz?token=SECRET")
		w.WriteHeader(http.StatusFound)
	}
	for _, c := range []struct {
		step     http.HandlerFunc
		cause    string
		requests int
	}{
		{status(404), "404 Not Found", 1},
		{status(401), "401 Unauthorized", 1},
		{status(503), "gave up after 6 tries: the server answers 503", 6},
		{page, "an HTML page", 3},
		{loop, "redirects more than 10 times", 11},
		{badRedirect, "Location", 6},
		{dropAfter(9000, withoutRanges(file(content, ""))), "at byte 9000: gave up", 7},
	} {
		s := serve(t, c.step)
		url := strings.Replace(s.URL, "//", "//me:SECRET@", 1) + "/a?Signature=SECRET"
		_, err := readAll(t.Context(), quick().Input(url, -1, ""))
		if err == nil || !strings.Contains(err.Error(), c.cause) || strings.Contains(err.Error(), "SECRET") || len(s.seen()) != c.requests {
			t.Errorf("%s: %d requests, error %v", c.cause, len(s.seen()), err)
		}
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("%v could pass for the end of the file", err)
		}
	}
}

func TestUntrustedCertificateIsNotRetried(t *testing.T) {
	s := httptest.NewUnstartedServer(file(content, ""))
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.StartTLS()
	defer s.Close()
	if _, err := quick().Expand(t.Context(), s.URL); err == nil || !strings.Contains(err.Error(), "certificate") || strings.Contains(err.Error(), "tries") {
		t.Errorf("got %v", err)
	}
}

func TestCancelEndsTheWaitThatTheServerAskedFor(t *testing.T) {
	s := serve(t, func(w http.ResponseWriter, r *http.Request) { w.Header().Set("Retry-After", "500"); status(429)(w, r) })
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if _, err := quick().Expand(ctx, s.URL); !errors.Is(err, context.DeadlineExceeded) || len(s.seen()) > 1 {
		t.Errorf("%d requests, error %v", len(s.seen()), err)
	}
}

func TestCredentialsAreSentAndNotShown(t *testing.T) {
	mirror := serve(t, file(content, `"v1"`))
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "SECRET" || r.URL.Query().Get("token") != "SECRET" {
			status(401)(w, r)
			return
		}
		http.Redirect(w, r, mirror.URL, http.StatusFound)
	})
	signed := func(path string) string {
		return strings.Replace(s.URL, "//", "//me:SECRET@", 1) + path + "?token=SECRET"
	}
	c := quick()
	input := expand(t, c, signed("/dump/a.warc.gz"))[0]
	if input.Name != s.URL+"/dump/a.warc.gz" {
		t.Errorf("name %s", input.Name)
	}
	wantContent(t, input, content)
	wantContent(t, c.Input(input.Name, input.Size, input.Version, "other", signed("/dump/a.warc.gz")), content)
	c.BaseURL = signed("/dump")
	wantContent(t, c.Input(input.Name, input.Size, input.Version), content)
	if _, err := readAll(t.Context(), c.Input(s.URL+"/dumpster/a.warc.gz", -1, "")); err == nil {
		t.Error("the base's credentials went to a URL that is not under it")
	}
	if settings, _ := json.Marshal(c); bytes.Contains(settings, []byte("SECRET")) {
		t.Errorf("settings %s", settings)
	}
	for _, r := range mirror.seen() {
		if r.Referer() != "" {
			t.Errorf("the mirror was told of %s", r.Referer())
		}
	}
}

func TestMalformedURLs(t *testing.T) {
	for _, url := range []string{
		"https://me:SECRET/x@host.invalid/a", "https://me:a#SECRET@host.invalid/a", "https://me:SECRET%@host.invalid/a", "https:///a?k=SECRET",
		"ftp://me:SECRET@host.invalid/a", "s3://KEY:SE/CRET@bucket/a", "s3://bucket/a?X-Amz-Signature=SECRET",
	} {
		_, err := quick().client().locate(url)
		if shown := fmt.Sprint(err, redact(url)); err == nil || strings.Contains(shown, "CRET") {
			t.Errorf("%s: got %s", url, shown)
		}
	}
}

func TestValidate(t *testing.T) {
	err := Config{BaseURL: "ftp://host.invalid", Retries: -1}.Validate()
	for _, key := range []string{"base_url", "retries", "first_wait_seconds", "max_wait_seconds", "stall_seconds"} {
		if err == nil || !strings.Contains(err.Error(), key) {
			t.Errorf("%s is not in %v", key, err)
		}
	}
	if err := Default().Validate(); err != nil {
		t.Error(err)
	}
}

func TestLongWaitsAreExplained(t *testing.T) {
	busy := status(http.StatusForbidden)
	server := serve(t, busy, busy, busy, busy, file(content, `"1"`))
	var said []string
	ctx := notice.With(t.Context(), func(text string) { said = append(said, text) })
	if _, err := quick().Expand(ctx, server.URL+"/a.warc?key=SECRET"); err != nil {
		t.Fatal(err)
	}
	if all := strings.Join(said, "\n"); len(said) != 2 || !strings.Contains(all, "403") || !strings.Contains(all, "retry 4 of 5") || strings.Contains(all, "SECRET") {
		t.Errorf("the user was told %q", said)
	}
}
