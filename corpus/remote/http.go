package remote

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/refinedweb-go/refinedweb/corpus"
)

const maxRedirects = 10

var (
	httpClient = &http.Client{CheckRedirect: checkRedirect, Transport: &http.Transport{
		Proxy:           http.ProxyFromEnvironment,
		IdleConnTimeout: time.Minute,
		// Without pings, each try after a stall would join the same dead connection.
		HTTP2: &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
	}}

	errRedirect = errors.New("the server redirects")
)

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

// An httpObject is a URL, with any credentials.
type httpObject string

func parseHTTP(raw string) (httpObject, error) {
	if u, err := url.Parse(raw); err != nil || u.Hostname() == "" {
		// The parser's error quotes what it took for a port: often a password.
		return "", errors.New("a URL is malformed; in a user name or password, write / ? # and % as %2F %3F %23 and %25")
	}
	return httpObject(raw), nil
}

// get probes with GET too, since a URL is signed for one method.
func (o httpObject) get(ctx context.Context, offset int64, probe bool) (reply, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, string(o), nil)
	if err != nil {
		return reply{}, redacted{err}
	}
	request.Header.Set("User-Agent", "refinedweb")
	request.Header.Set("Accept-Encoding", "identity") // offsets count stored bytes
	if span := rangeOf(offset, probe); span != "" {
		request.Header.Set("Range", span)
	}
	response, err := httpClient.Do(request)
	if err != nil {
		if err = errors.Unwrap(err); errors.Is(err, errRedirect) { // the outer error quotes the URL
			return reply{}, err
		}
		return reply{}, networkError(err)
	}
	r, err := parseResponse(response)
	if err != nil {
		_ = response.Body.Close()
	}
	return r, err
}

func rangeOf(offset int64, probe bool) string {
	switch {
	case probe:
		return "bytes=0-0"
	case offset > 0:
		return fmt.Sprintf("bytes=%d-", offset)
	}
	return ""
}

func parseResponse(response *http.Response) (r reply, err error) {
	r = reply{state: state{response.ContentLength, versionOf(response.Header)}, body: response.Body}
	switch status := response.StatusCode; status {
	case http.StatusOK:
		return r, r.refuseErrorPage(response.Header)
	case http.StatusPartialContent:
		r.start, r.size, err = parseContentRange(response.Header.Get("Content-Range"))
		return r, err
	case http.StatusRequestedRangeNotSatisfiable:
		if response.Request.Header.Get("Range") == rangeOf(0, true) {
			r.size = 0
			return r, nil
		}
		return r, fmt.Errorf("%w: it has shrunk", errChanged)
	default:
		err = fmt.Errorf("the server answers %d %s", status, http.StatusText(status))
		if status == http.StatusNotFound {
			err = fmt.Errorf("%w: %w", corpus.ErrMissing, err)
		} else if isBusy(status) || status == http.StatusForbidden { // Common Crawl throttles with that too
			err = &passing{error: err, wait: retryAfter(response.Header)}
		}
		return r, err
	}
}

// refuseErrorPage catches the proxies and log-in forms that answer 200.
func (r *reply) refuseErrorPage(header http.Header) error {
	if !strings.HasPrefix(strings.ToLower(header.Get("Content-Type")), "text/html") {
		return nil
	}
	buffered := bufio.NewReader(r.body)
	head, err := buffered.Peek(64)
	if err != nil && err != io.EOF {
		return broken(err)
	}
	if bytes.HasPrefix(bytes.TrimSpace(head), []byte("<")) {
		return &passing{error: errors.New("the server sends an HTML page, not the file"), doubtful: true}
	}
	r.body = struct {
		io.Reader
		io.Closer
	}{buffered, r.body}
	return nil
}

// versionOf passes over a weak ETag, which does not promise the same bytes.
func versionOf(header http.Header) string {
	if etag := header.Get("ETag"); etag != "" && !strings.HasPrefix(etag, "W/") {
		return strings.Trim(etag, `"`)
	}
	return header.Get("Last-Modified")
}

// parseContentRange gives the size -1 where the server does not know it.
func parseContentRange(value string) (start, size int64, err error) {
	var last int64
	var total string
	if _, err = fmt.Sscanf(value, "bytes %d-%d/%s", &start, &last, &total); err == nil && total == "*" {
		size = -1
	} else if size, err = strconv.ParseInt(total, 10, 64); err != nil {
		return 0, 0, fmt.Errorf("the server sends the malformed Content-Range %.80q", value)
	}
	return start, size, nil
}

func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if n, err := strconv.ParseInt(value, 10, 32); err == nil {
		return time.Duration(n) * time.Second
	}
	if when, err := http.ParseTime(value); err == nil {
		return time.Until(when)
	}
	return 0
}
