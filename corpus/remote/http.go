package remote

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

const (
	maxRedirects = 10
	// userAgent tells a server's keepers where to complain.
	userAgent = "refinedweb (+https://github.com/refinedweb-go/refinedweb)"
)

var (
	sharedTransport = &http.Transport{
		Proxy:           http.ProxyFromEnvironment,
		IdleConnTimeout: time.Minute,
		// Without pings, each try after a stall would join the same dead connection.
		HTTP2: &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
	}

	errRedirect = errors.New("the server redirects")
)

// An httpStore serves HTTP URLs, which may hold credentials.
type httpStore struct{ client *http.Client }

func newHTTPStore(c Config) Store {
	return httpStore{&http.Client{CheckRedirect: checkRedirect, Transport: bearerTransport{c.token(), c.tokenOrigin()}}}
}

func checkRedirect(next *http.Request, before []*http.Request) error {
	next.Header.Del("Referer") // it would hand a signed query to the next host
	switch {
	case len(before) > maxRedirects:
		return fmt.Errorf("%w more than %d times", errRedirect, maxRedirects)
	case before[0].URL.Scheme == "https" && next.URL.Scheme != "https":
		return fmt.Errorf("%w from https to %s", errRedirect, next.URL.Scheme)
	}
	return nil
}

func (httpStore) Check(address string) error {
	if u, err := url.Parse(address); err != nil || u.Hostname() == "" {
		// The parser's error quotes what it took for a port: often a password.
		return errors.New("a URL is malformed; in a user name or password, write / ? # and % as %2F %3F %23 and %25")
	}
	return nil
}

// Stat asks for the first byte with GET, since a URL is signed for one method.
func (s httpStore) Stat(ctx context.Context, url string) (Object, error) {
	reply, err := s.request(ctx, url, "bytes=0-0")
	if refusal, ok := errors.AsType[*StatusError](err); ok && refusal.Status == http.StatusRequestedRangeNotSatisfiable {
		return Object{Version: versionOf(refusal.Header)}, nil // it is empty
	}
	if err != nil {
		return Object{}, err
	}
	_ = reply.Body.Close()
	_, reply.Size, err = reply.span()
	return reply.Object, err
}

func (s httpStore) Get(ctx context.Context, url string, offset int64) (Reply, error) {
	if offset == 0 {
		return s.request(ctx, url, "")
	}
	return s.request(ctx, url, fmt.Sprintf("bytes=%d-", offset))
}

func (s httpStore) request(ctx context.Context, url, byteRange string) (Reply, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return Reply{}, redacted{err}
	}
	request.Header.Set("User-Agent", userAgent)
	request.Header.Set("Accept-Encoding", "identity") // offsets count stored bytes
	if byteRange != "" {
		request.Header.Set("Range", byteRange)
	}
	response, err := s.client.Do(request)
	if err != nil {
		cause := errors.Unwrap(err) // the outer error quotes the URL
		if errors.Is(cause, errRedirect) {
			return Reply{}, cause
		}
		return Reply{}, NetworkError(cause)
	}
	reply := Reply{Object: Object{Size: response.ContentLength, Version: versionOf(response.Header)}, Body: response.Body}
	switch response.StatusCode {
	case http.StatusOK:
		err = reply.refuseErrorPage(response.Header)
	case http.StatusPartialContent:
		reply.ContentRange = cmp.Or(response.Header.Get("Content-Range"), "(none)")
	default:
		err = &StatusError{Status: response.StatusCode, Header: response.Header}
	}
	if err != nil {
		_ = response.Body.Close()
	}
	return reply, err
}

// refuseErrorPage catches the proxies and log-in forms that answer 200.
func (r *Reply) refuseErrorPage(header http.Header) error {
	if !strings.HasPrefix(strings.ToLower(header.Get("Content-Type")), "text/html") {
		return nil
	}
	buffered := bufio.NewReader(r.Body)
	head, err := buffered.Peek(64)
	if err != nil && err != io.EOF {
		return broken(err)
	}
	if bytes.HasPrefix(bytes.TrimSpace(head), []byte("<")) {
		return &transientError{error: errors.New("the server sends an HTML page, not the file"), doubtful: true}
	}
	r.Body = struct {
		io.Reader
		io.Closer
	}{buffered, r.Body}
	return nil
}

// versionOf passes over a weak ETag, which does not promise the same bytes.
func versionOf(header http.Header) string {
	if etag := header.Get("ETag"); etag != "" && !strings.HasPrefix(etag, "W/") {
		return strings.Trim(etag, `"`)
	}
	return header.Get("Last-Modified")
}

// span returns where the body starts in the object, and the object's size or -1.
func (r *Reply) span() (start, size int64, err error) {
	if r.ContentRange == "" {
		return 0, r.Size, nil
	}
	var last int64
	var total string
	_, err = fmt.Sscanf(r.ContentRange, "bytes %d-%d/%s", &start, &last, &total)
	if err == nil && total == "*" {
		return start, -1, nil
	}
	if size, err = strconv.ParseInt(total, 10, 64); err != nil {
		return 0, 0, fmt.Errorf("the server sends the malformed Content-Range %.80q", r.ContentRange)
	}
	return start, size, nil
}
