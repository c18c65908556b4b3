package warc

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
)

// A Response is an HTTP response as a crawler stored it.
//
// It is not read by net/http, which refuses much that browsers take and
// crawlers store, and believes a Content-Length that decoding has made stale.
type Response struct {
	Status      int
	ContentType string
	Body        []byte // still coded
	// Terms holds the fields that say how the page may be used, or is nil.
	Terms map[string][]string

	chunked bool
	codings []string // in the order in which they were applied
}

// ParseResponse splits a response record's block. Interim responses, such as
// 100 Continue, are passed over.
func ParseResponse(block []byte, maxHeader int) (Response, error) {
	for {
		data := block[lineEnds(block):]
		size := headerEnd(data)
		if size < 0 {
			size = len(data)
		}
		if size > maxHeader {
			return Response{}, fmt.Errorf("the HTTP header is over max_header_bytes (%d)", maxHeader)
		}
		line, header := cutLine(data[:size])
		r := Response{Status: status(line), Body: data[size:]}
		if r.Status == 0 {
			return r, fmt.Errorf("the response starts with %.40q, not with an HTTP status", line)
		}
		if r.Status >= 200 || !IsHTTP(r.Body) {
			r.parse(header)
			return r, nil
		}
		block = r.Body
	}
}

// IsHTTP reports whether a block starts like an HTTP response.
func IsHTTP(block []byte) bool {
	block = block[lineEnds(block):]
	return len(block) >= 5 && is(block[:5], "HTTP/")
}

// status returns the code of a status line, or 0.
func status(line []byte) int {
	_, rest, _ := bytes.Cut(line, []byte(" "))
	digits, _, _ := bytes.Cut(trim(rest), []byte(" "))
	code, err := strconv.Atoi(string(digits))
	if err != nil || code < 100 || code > 999 || !IsHTTP(line) {
		return 0
	}
	return code
}

func (r *Response) parse(header []byte) {
	var transfer []string
	for name, value := range fields(header) {
		switch {
		case is(name, "Content-Type") && len(value) > 0:
			// Of several, the last counts, but keeps an earlier one's charset.
			if next := string(value); MediaType(next) != MediaType(r.ContentType) || strings.Contains(next, ";") {
				r.ContentType = next
			}
		case is(name, "Content-Encoding"):
			r.codings = r.appendCodings(r.codings, value)
		case is(name, "Transfer-Encoding"):
			transfer = r.appendCodings(transfer, value)
		case is(name, "X-Robots-Tag"):
			r.addTerm("X-Robots-Tag", value)
		case is(name, "Tdm-Reservation"):
			r.addTerm("Tdm-Reservation", value)
		case is(name, "Link") && bytes.Contains(value, []byte("license")):
			r.addTerm("Link", value)
		}
	}
	r.codings = append(r.codings, transfer...)
}

func (r *Response) addTerm(name string, value []byte) {
	if r.Terms == nil {
		r.Terms = map[string][]string{}
	}
	r.Terms[name] = append(r.Terms[name], string(value))
}

func (r *Response) appendCodings(codings []string, list []byte) []string {
	for item := range strings.SplitSeq(string(list), ",") {
		switch coding := MediaType(item); coding {
		case "", "identity":
		case "chunked":
			r.chunked = true
		default:
			codings = append(codings, coding)
		}
	}
	return codings
}

// MediaType returns a Content-Type without its parameters, in lower case.
func MediaType(contentType string) string {
	contentType = strings.TrimPrefix(strings.TrimSpace(contentType), `"`)
	if end := strings.IndexAny(contentType, ";, \t\""); end >= 0 {
		contentType = contentType[:end]
	}
	return strings.ToLower(contentType)
}
