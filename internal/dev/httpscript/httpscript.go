// Package httpscript runs servers that misbehave on cue, for tests.
package httpscript

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"
)

// A Script answers requests with its steps in turn, and then with the last again.
type Script struct {
	*httptest.Server
	mu       sync.Mutex
	requests []*http.Request
}

// Serve starts a server on loopback for the length of the test.
func Serve(t *testing.T, steps ...http.HandlerFunc) *Script {
	s := new(Script)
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

// Seen returns the requests so far.
func (s *Script) Seen() []*http.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// File serves data, with ranges, and with the ETag unless that is empty.
func File(data []byte, etag string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if etag != "" {
			w.Header().Set("ETag", etag)
		}
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
	}
}

// Status refuses a request, and quotes its URL as some servers do.
func Status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { http.Error(w, "<html>Not now: "+r.URL.String(), code) }
}

// WithoutRanges makes next ignore ranges.
func WithoutRanges(next http.HandlerFunc) http.HandlerFunc {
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
	c.left -= n
	if n < len(p) {
		_ = http.NewResponseController(c.ResponseWriter).Flush()
		c.end()
		panic(http.ErrAbortHandler)
	}
	return n, err
}

// CutAfter calls end after n bytes of the body, and then breaks the connection.
func CutAfter(n int, next http.HandlerFunc, end func(*http.Request)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { next(&cutter{w, n, func() { end(r) }}, r) }
}

// DropAfter breaks the connection after n bytes of the body.
func DropAfter(n int, next http.HandlerFunc) http.HandlerFunc {
	return CutAfter(n, next, func(*http.Request) {})
}

// StallAfter falls silent after n bytes of the body.
func StallAfter(n int, next http.HandlerFunc) http.HandlerFunc {
	return CutAfter(n, next, func(r *http.Request) { <-r.Context().Done() })
}
