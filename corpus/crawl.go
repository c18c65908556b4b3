package corpus

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus/internal/jsonl"
	"github.com/refinedweb-go/refinedweb/corpus/internal/warc"
)

func crawlCodecs() []Codec {
	const textRatio = 0.04 // most of a page is markup, and most pages are filtered out
	magic := []string{"WARC/"}
	return []Codec{
		{Format: "warc", Magic: magic, Detect: detectWARC, Read: readWARC, TextRatio: textRatio},
		{Format: "wet", Magic: magic, Read: readWARC},
		{Format: "arc", Magic: []string{warc.ARCMagic}, Read: readARC, TextRatio: textRatio},
	}
}

// detectWARC finds a file whose first record is garbled or cut short.
func detectWARC(_ string, head []byte) bool {
	if len(head) > 0 && strings.HasPrefix("WARC/", string(head[:min(len(head), 6)])) {
		return true
	}
	return warc.Find(head) >= 0 && foreign(head) == ""
}

func readWARC(f *File) error {
	const versionBytes = len("WARC/0.18\r\r\n")
	head := f.Peek(versionBytes)
	head = head[:min(len(head), versionBytes)]
	if bytes.Contains(head, []byte("\r\r\n")) {
		return errors.New("its lines end in CR CR LF, so it was copied as text, which spoils every record's length: copy it again as binary")
	}
	records := warc.Reader{In: f, MaxHeader: f.Config.MaxHeaderBytes, MaxBlock: f.Config.MaxRecordBytes}
	c := crawlReader{File: f, bareLF: bytes.Contains(head, []byte("\n")) && !bytes.Contains(head, []byte("\r"))}
	return c.read(records.Next)
}

func readARC(f *File) error {
	records := warc.ARCReader{In: f, MaxHeader: f.Config.MaxHeaderBytes, MaxBlock: f.Config.MaxRecordBytes}
	c := crawlReader{File: f}
	return c.read(records.Next)
}

// A crawlReader turns the records of WARC, WET and ARC files into documents.
type crawlReader struct {
	*File
	record   *warc.Record
	position int64  // of record
	dump     string // the crawl's name, from the last warcinfo record
	scratch  []byte
	bareLF   bool // it is a WARC whose first line lacks its CR

	captures, descriptions int64 // records of pages, and of JSON about them
}

func (c *crawlReader) read(next func() (*warc.Record, error)) error {
	for more := true; more; {
		var err error
		c.record, err = next()
		switch {
		case errors.Is(err, io.EOF):
			more, err = c.Resume(fmt.Sprintf("after record %d", c.position))
		case err != nil:
			c.position++
			err = c.skipped(err)
		default:
			c.position++
			err = c.take()
		}
		if err != nil {
			return err
		}
	}
	if c.captures == 0 && c.descriptions > 1 {
		return errors.New("this is a WAT file, which holds no pages: give the crawl's WARC or WET files")
	}
	return nil
}

func (c *crawlReader) place() string {
	place := fmt.Sprintf("record %d at byte %d", c.position, c.record.Offset)
	if c.Compressed() {
		place += " (decompressed)"
	}
	return place
}

// skipped accounts for a record whose framing is at fault.
func (c *crawlReader) skipped(fault error) error {
	if c.bareLF {
		fault = fmt.Errorf("%w; its lines end in LF and not CRLF, so it may have been copied as text", fault)
	}
	cut := errors.Is(fault, warc.ErrCut)
	// If the bytes ran out, the reason for that is the better explanation.
	if cut || len(c.Peek(1)) == 0 {
		if err := c.Ended(c.place()); err != nil {
			return err
		}
	}
	if cut || errors.Is(fault, warc.ErrLost) {
		if err := c.Damaged(fmt.Errorf("%s: %w", c.place(), fault)); err != nil {
			return err
		}
	}
	if cut {
		return c.broken("cut_short", fault)
	}
	return c.broken("bad_warc", fault)
}

// take emits, rejects or passes over a whole record.
func (c *crawlReader) take() error {
	switch rec := c.record; rec.Type {
	case "response":
		c.captures++
		return c.takeResponse()
	case "conversion":
		c.captures++
		return c.takeText()
	case "revisit", "continuation":
		c.captures++
		return c.unwanted(rec.Type)
	case "resource":
		// Crawlers also keep their logs as resources, under other schemes.
		if isHTML(warc.MediaType(rec.ContentType)) || strings.HasPrefix(rec.URI, "http") {
			c.captures++
			return c.takePage(warc.Response{ContentType: rec.ContentType, Body: rec.Block})
		}
	case "warcinfo":
		if dump := warc.Field(rec.Block, "isPartOf"); dump != "" {
			c.dump = dump
		}
	case "metadata":
		if rec.ContentType == "application/json" && bytes.Contains(rec.Block, []byte(`"Envelope"`)) {
			c.descriptions++
		}
	}
	c.Skip()
	return nil
}

func (c *crawlReader) takeResponse() error {
	rec := c.record
	switch media := warc.MediaType(rec.ContentType); {
	case len(rec.Block) == 0:
		return c.unwanted("empty_response")
	case media == "application/http" || warc.IsHTTP(rec.Block):
	case isHTML(media): // fetched by another protocol
		return c.takePage(warc.Response{ContentType: rec.ContentType, Body: rec.Block})
	default:
		return c.unwanted("not_http")
	}
	switch response, err := warc.ParseResponse(rec.Block, c.Config.MaxHeaderBytes); {
	case err != nil:
		return c.broken("bad_http", err)
	case response.Status >= 400:
		return c.unwanted("http_error")
	case response.Status == http.StatusNotModified:
		return c.unwanted("revisit")
	case response.Status >= 300:
		return c.unwanted("redirect")
	case response.Status == http.StatusPartialContent:
		return c.unwanted("partial_content")
	case response.Status < 200:
		return c.unwanted("empty_response")
	default:
		return c.takePage(response)
	}
}

func (c *crawlReader) takePage(response warc.Response) error {
	media := warc.MediaType(response.ContentType)
	if isUnknown(media) {
		media = identifiedType(c.record)
	}
	declared := isHTML(media)
	switch {
	case !declared && !isUnknown(media):
		return c.unwanted("not_html")
	case c.oversize() && (declared || startsLikeHTML(response.Body)):
		return c.tooLarge()
	case c.oversize():
		return c.unwanted("not_html")
	case c.record.URI == "":
		return c.broken("bad_warc", errors.New("the header has no WARC-Target-URI"))
	}
	switch body, err := response.Decode(c.Config.MaxPageBytes); {
	case errors.Is(err, warc.ErrTooLarge):
		return c.broken("too_large", err)
	case err != nil:
		return c.broken("bad_encoding", err)
	case len(body) == 0:
		return c.unwanted("empty_response")
	case declared && isBinary(body), !declared && !startsLikeHTML(body):
		return c.unwanted("not_html")
	default:
		doc := c.document()
		doc.Page = c.Page(body)
		doc.Page.ContentType = response.ContentType
		doc.Page.Header = response.Terms
		return c.Emit(doc)
	}
}

func (c *crawlReader) takeText() error {
	rec := c.record
	switch media := warc.MediaType(rec.ContentType); {
	case media != "text/plain" && media != "":
		return c.takePage(warc.Response{ContentType: rec.ContentType, Body: rec.Block})
	case c.oversize():
		return c.tooLarge()
	}
	doc := c.document()
	doc.Text = jsonl.ValidUTF8(string(rec.Block))
	return c.Emit(doc)
}

func (c *crawlReader) oversize() bool { return int64(len(c.record.Block)) < c.record.Length }

func (c *crawlReader) tooLarge() error {
	return c.broken("too_large", fmt.Errorf("its %d bytes are over max_record_bytes (%d)", c.record.Length, c.Config.MaxRecordBytes))
}

func (c *crawlReader) broken(reason string, fault error) error {
	return c.RejectBad(c.document(), c.record.Raw, reason, fmt.Errorf("%s: %w", c.place(), fault))
}

// unwanted counts a sound record that holds no page.
func (c *crawlReader) unwanted(reason string) error {
	return c.Reject(c.document(), reason)
}

// document returns the record's document, with FineWeb's fields but no text.
func (c *crawlReader) document() refinedweb.Document {
	quote := func(text string) string {
		c.scratch = jsonl.AppendQuoted(c.scratch[:0], text)
		return string(c.scratch)
	}
	url := escapeInvalid(c.record.URI)
	return refinedweb.Document{URL: url, ReadURL: url, Origin: refinedweb.Origin{Position: c.position}, Fields: refinedweb.Fields{
		refinedweb.TextField("text"),
		{Name: "id", Value: quote(c.record.ID)},
		{Name: "url", Value: quote(url)},
		{Name: "date", Value: quote(c.record.Date)},
		{Name: "dump", Value: quote(c.dump)},
	}}
}

// escapeInvalid percent-encodes the bytes of a URL that are not UTF-8, which
// keeps it the same URL.
func escapeInvalid(url string) string {
	if utf8.ValidString(url) {
		return url
	}
	var escaped []byte
	for len(url) > 0 {
		r, size := utf8.DecodeRuneInString(url)
		if r == utf8.RuneError && size == 1 {
			escaped = fmt.Appendf(escaped, "%%%02X", url[0])
		} else {
			escaped = append(escaped, url[:size]...)
		}
		url = url[size:]
	}
	return string(escaped)
}

// identifiedType returns the type that the crawler found the body to have, or ""
// if it gave one of the two that stand for "no idea".
func identifiedType(rec *warc.Record) string {
	media := warc.MediaType(rec.PayloadType)
	if media == "text/plain" || media == "application/octet-stream" {
		return ""
	}
	return media
}

func isHTML(media string) bool { return media == "text/html" || media == "application/xhtml+xml" }

// isUnknown reports whether a media type says nothing, as the WHATWG's MIME
// Sniffing standard has it.
func isUnknown(media string) bool {
	return !strings.Contains(media, "/") || media == "unknown/unknown" || media == "application/unknown" || media == "*/*"
}

// startsLikeHTML is the test for a body of unknown type.
func startsLikeHTML(body []byte) bool {
	head := bytes.TrimPrefix(body[:min(len(body), 1024)], []byte(byteOrderMark))
	if strings.HasPrefix(http.DetectContentType(head), "text/html") {
		return true
	}
	// That misses XHTML, and pages that start with another tag or a line break in one.
	head = bytes.ToLower(bytes.TrimLeft(head, blanks))
	for _, tag := range []string{"<!doctype html", "<html", "<head", "<body", "<meta "} {
		if hasPrefix(head, "<") && bytes.Contains(head, []byte(tag)) {
			return true
		}
	}
	return false
}

// isBinary finds the PDFs and images that servers label as HTML. Some signatures
// are a mere two letters, so a signature alone does not do.
func isBinary(body []byte) bool {
	if hasPrefix(body, "%PDF-") {
		return true
	}
	if bytes.IndexByte(body[:min(len(body), 512)], 0) < 0 {
		return false
	}
	sniffed := http.DetectContentType(body)
	return !strings.HasPrefix(sniffed, "text/") && sniffed != "application/octet-stream"
}
