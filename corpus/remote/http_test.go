package remote

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/internal/dev/httpscript"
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
	good := httpscript.File(content, `"v1"`)
	s := httpscript.Serve(t, httpscript.Status(503), good, // the probe
		httpscript.Status(503), httpscript.Status(429), httpscript.Status(403), httpscript.DropAfter(1000, good),
		httpscript.Status(403), httpscript.Status(500), httpscript.DropAfter(0, good), httpscript.Status(429), httpscript.DropAfter(99_000, good), good)
	input := expand(t, quick(), s.URL+"/a.warc.gz")[0]
	if input.Size != int64(len(content)) || input.Version != "v1" {
		t.Errorf("got %+v", input)
	}
	wantContent(t, input, content)
	if seen := s.Seen(); len(seen) != 12 || seen[11].Header.Get("Range") != "bytes=100000-" {
		t.Errorf("%d requests, the last for %q", len(seen), seen[len(seen)-1].Header.Get("Range"))
	}
}

func TestServersOfEveryKind(t *testing.T) {
	good, plain, weak := httpscript.File(content, `"v1"`), httpscript.File(content, ""), httpscript.File(content, `W/"v1"`)
	chunked := func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(content) }
	hangUp := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	labelled := func(key, value string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) { w.Header().Set(key, value); chunked(w, r) }
	}
	page := func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>Busy</html>") }
	for name, steps := range map[string][]http.HandlerFunc{
		"more drops than retries": {httpscript.DropAfter(9000, good)},
		"no ranges":               {httpscript.DropAfter(9000, good), httpscript.DropAfter(10, httpscript.WithoutRanges(good)), httpscript.WithoutRanges(good)},
		"no version":              {httpscript.DropAfter(9000, plain), plain},
		"weak version":            {httpscript.DropAfter(9000, weak), weak},
		"no length":               {httpscript.DropAfter(9000, chunked), chunked},
		"no answer":               {hangUp, hangUp, good},
		"content encoding":        {labelled("Content-Encoding", "gzip")},
		"wrong content type":      {labelled("Content-Type", "text/html")},
		"error page as 200":       {httpscript.DropAfter(9000, good), page, page, page, good},
	} {
		t.Run(name, func(t *testing.T) { wantContent(t, quick().Input(httpscript.Serve(t, steps...).URL, -1, ""), content) })
	}
	wantContent(t, expand(t, quick(), httpscript.Serve(t, httpscript.File(nil, `"empty"`)).URL)[0], nil)
}

func TestStalls(t *testing.T) {
	c, good := quick(), httpscript.File(content, `"v1"`)
	c.StallSeconds, c.Retries = 0.1, 50
	silent := func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }
	wantContent(t, expand(t, c, httpscript.Serve(t, silent, good, silent, httpscript.StallAfter(9000, good), good).URL)[0], content)

	c.Retries = 0
	if _, err := readAll(t.Context(), c.Input(httpscript.Serve(t, httpscript.StallAfter(9000, good)).URL, -1, "")); !errors.Is(err, errStalled) {
		t.Errorf("got %v", err)
	}
}

func TestChangedObject(t *testing.T) {
	other := noise(2, len(content))
	for name, steps := range map[string][]http.HandlerFunc{
		"version":    {httpscript.File(content, `"v1"`), httpscript.DropAfter(9000, httpscript.File(content, `"v1"`)), httpscript.File(other, `"v2"`)},
		"since plan": {httpscript.File(content, `"v1"`), httpscript.File(other, `"v2"`)},
		"size":       {httpscript.File(content, `"v1"`), httpscript.DropAfter(9000, httpscript.File(content, `"v1"`)), httpscript.File(other[:50_000], `"v1"`)},
		"shrunk":     {httpscript.File(content, `"v1"`), httpscript.DropAfter(9000, httpscript.File(content, `"v1"`)), httpscript.File(other[:50], `"v1"`)},
		"bytes only": {httpscript.File(content, ""), httpscript.DropAfter(9000, httpscript.File(content, "")), httpscript.File(other, "")},
	} {
		got, err := readAll(t.Context(), expand(t, quick(), httpscript.Serve(t, steps...).URL)[0])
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
		{httpscript.Status(404), "404 Not Found", 1},
		{httpscript.Status(401), "401 Unauthorized", 1},
		{httpscript.Status(503), "gave up after 6 tries: the server answers 503", 6},
		{page, "an HTML page", 3},
		{loop, "redirects more than 10 times", 11},
		{badRedirect, "Location", 6},
		{httpscript.DropAfter(9000, httpscript.WithoutRanges(httpscript.File(content, ""))), "at byte 9000: gave up", 7},
	} {
		s := httpscript.Serve(t, c.step)
		url := strings.Replace(s.URL, "//", "//me:SECRET@", 1) + "/a?Signature=SECRET"
		_, err := readAll(t.Context(), quick().Input(url, -1, ""))
		if err == nil || !strings.Contains(err.Error(), c.cause) || strings.Contains(err.Error(), "SECRET") || len(s.Seen()) != c.requests {
			t.Errorf("%s: %d requests, error %v", c.cause, len(s.Seen()), err)
		}
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("%v could pass for the end of the file", err)
		}
	}
}

func TestUntrustedCertificateIsNotRetried(t *testing.T) {
	s := httptest.NewUnstartedServer(httpscript.File(content, ""))
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.StartTLS()
	defer s.Close()
	if _, err := quick().Expand(t.Context(), s.URL); err == nil || !strings.Contains(err.Error(), "certificate") || strings.Contains(err.Error(), "tries") {
		t.Errorf("got %v", err)
	}
}

func TestCancelEndsTheWaitThatTheServerAskedFor(t *testing.T) {
	s := httpscript.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Retry-After", "500")
		httpscript.Status(429)(w, r)
	})
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if _, err := quick().Expand(ctx, s.URL); !errors.Is(err, context.DeadlineExceeded) || len(s.Seen()) > 1 {
		t.Errorf("%d requests, error %v", len(s.Seen()), err)
	}
}

func TestCredentialsAreSentAndNotShown(t *testing.T) {
	mirror := httpscript.Serve(t, httpscript.File(content, `"v1"`))
	s := httpscript.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "SECRET" || r.URL.Query().Get("token") != "SECRET" {
			httpscript.Status(401)(w, r)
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
	for _, r := range mirror.Seen() {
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
		if shown := fmt.Sprint(err, redactURL(url)); err == nil || strings.Contains(shown, "CRET") {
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
	busy := httpscript.Status(http.StatusForbidden)
	server := httpscript.Serve(t, busy, busy, busy, busy, httpscript.File(content, `"1"`))
	var said strings.Builder
	c := quick()
	c.Log = slog.New(slog.NewTextHandler(&said, nil))
	if _, err := c.Expand(t.Context(), server.URL+"/a.warc?key=SECRET"); err != nil {
		t.Fatal(err)
	}
	if all := said.String(); strings.Count(all, "\n") != 2 || !strings.Contains(all, "403") || !strings.Contains(all, "retry 4 of 5") || strings.Contains(all, "SECRET") {
		t.Errorf("the user was told %q", all)
	}
}

func TestLastingRefusal(t *testing.T) {
	s := httpscript.Serve(t, httpscript.Status(http.StatusForbidden))
	c := quick()
	c.Retries = 100
	_, err := readAll(t.Context(), c.Input(s.URL+"/a.warc.gz", -1, ""))
	if !errors.Is(err, ErrForbidden) || !strings.Contains(err.Error(), "403") || len(s.Seen()) != 1+forbiddenRetries {
		t.Errorf("%d requests, error %v", len(s.Seen()), err)
	}
}

func TestConnectionLimit(t *testing.T) {
	c := Default()
	for name, want := range map[string]int{
		c.BaseURL + "a.warc.gz": 10, "s3://commoncrawl/a": 0, "https://data.commoncrawl.org.mirror.invalid/a": 0, "a.warc.gz": 0,
	} {
		if got := c.ConnectionLimit(name); got != want {
			t.Errorf("%s: got %d, want %d", name, got, want)
		}
	}
}

func TestS3NeedsItsImport(t *testing.T) {
	if _, err := quick().Expand(t.Context(), "s3://bucket/key"); !strings.Contains(fmt.Sprint(err), `import _ "github.com/refinedweb-go/refinedweb/corpus/remote/s3"`) {
		t.Errorf("got %v", err)
	}
}

func TestRedact(t *testing.T) {
	for message, want := range map[string]string{
		`Get "https://me:SECRET@a.test/b?key=SECRET": EOF`: `Get "https://a.test/b": EOF`,
		`stat https:/me:SECRET@a.test/b?key=SECRET: gone`:  `stat https:/a.test/b: gone`,
		`Location "/%zz?token=SECRET" is bad`:              `Location "/%zz" is bad`,
		`s3://bucket/why?.gz: why? a?.gz`:                  `s3://bucket/why?.gz: why? a?.gz`,
	} {
		if got := Redact(message); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
