// Package warc reads the records of WARC files (ISO 28500, and the drafts from
// 0.17 on) and of ARC files, and the HTTP responses in them.
//
// A record is a version line, "name: value" fields, a blank line, a block of
// Content-Length bytes, and two line ends:
//
//	WARC/1.1 CRLF  fields  CRLF  block  CRLF CRLF
//
// The length is believed only if the record then ends as it should. Otherwise
// the reader looks for the next version line from the start of the block, so a
// wrong length, long or short, costs only its own record, and not even that if
// the record's digest vouches for what lies between.
package warc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"mime"
	"strconv"
	"strings"
)

// Faults that reach beyond one record.
var (
	ErrCut  = errors.New("the file is cut short")
	ErrLost = errors.New("more than a record's worth was skipped")
)

var errCorrupt = errors.New("it is in corrupt data")

const (
	trailer = "\r\n\r\n"
	// lookahead is how far past a block the next record is sought.
	lookahead = 64
	// keptBytes is how much is kept of a record that is too large.
	keptBytes = 1 << 20
)

// A Record is valid until the next one is read.
type Record struct {
	Offset      int64  // in the decompressed file
	Type        string // in lower case
	ID          string
	URI         string
	Date        string
	ContentType string
	PayloadType string // WARC-Identified-Payload-Type: what the crawler took the body for
	Length      int64  // of the block
	// Block is shorter than Length if that is over the limit.
	Block []byte
	// Raw is the header and Block, or all that was skipped of a faulty record.
	Raw []byte

	digest []byte // WARC-Block-Digest
}

// An Input is a window on a file's bytes, as corpus.File is.
type Input interface {
	Peek(n int) []byte
	Discard(n int)
	Offset() int64
	Sound(n int) bool
}

// A Reader reads records.
type Reader struct {
	In        Input
	MaxHeader int
	MaxBlock  int

	record Record
}

// Next returns the next record. With any error but io.EOF, the record is a
// faulty one that has been skipped, and reading can go on.
func (r *Reader) Next() (*Record, error) {
	if !skipLineEnds(r.In) {
		return nil, io.EOF
	}
	rec := &r.record
	*rec = Record{Offset: r.In.Offset(), digest: rec.digest[:0]}
	size, err := r.readHeader()
	switch {
	case err != nil:
		return rec, r.skip(lastStart(r.In.Peek(size)[:size]), err)
	case rec.Length > int64(r.MaxBlock):
		return rec, r.skipBlock(size)
	}
	end, err := r.blockEnd(size, size+int(rec.Length))
	if err != nil {
		err = r.skip(size, err)
		if rec.mend(size) {
			return rec, nil
		}
		return rec, err
	}
	rec.Raw = r.In.Peek(end)[:end]
	rec.Block = rec.Raw[size:]
	rec.Length = int64(len(rec.Block))
	r.In.Discard(end)
	return rec, nil
}

// skipLineEnds passes over the gap between records, and reports whether more follows.
func skipLineEnds(in Input) bool {
	for {
		data := in.Peek(1)
		gap := lineEnds(data)
		in.Discard(gap)
		if gap < len(data) || len(data) == 0 {
			return len(data) > 0
		}
	}
}

// readHeader fills in the record from its header. It returns the size of that,
// or with an error of what it looked at.
func (r *Reader) readHeader() (int, error) {
	data := r.In.Peek(lookahead)
	if !startsWithVersion(data) {
		return 1, fmt.Errorf("a record starts with %.20q, not with a WARC version", data)
	}
	size := headerEnd(data[:min(len(data), r.MaxHeader)])
	for size < 0 {
		seen := len(data)
		if seen >= r.MaxHeader {
			return r.MaxHeader, fmt.Errorf("the header is over max_header_bytes (%d)", r.MaxHeader)
		}
		data = r.In.Peek(2 * seen)
		if len(data) == seen {
			return seen, fmt.Errorf("%w inside a header", ErrCut)
		}
		size = headerEnd(data[:min(len(data), r.MaxHeader)])
	}
	_, header := cutLine(data[:size])
	return size, r.record.parse(header)
}

func (rec *Record) parse(header []byte) error {
	var length string
	for name, value := range fields(header) {
		var field *string
		switch {
		case name == nil:
			return fmt.Errorf("the header has the line %.40q, which is no field", value)
		case is(name, "WARC-Type"):
			field = &rec.Type
		case is(name, "WARC-Record-ID"):
			field = &rec.ID
		case is(name, "WARC-Target-URI"):
			field = &rec.URI
		case is(name, "WARC-Date"):
			field = &rec.Date
		case is(name, "Content-Type"):
			field = &rec.ContentType
		case is(name, "WARC-Identified-Payload-Type"):
			rec.PayloadType = string(value)
			continue
		case is(name, "Content-Length"):
			field = &length
		case is(name, "WARC-Block-Digest"):
			rec.digest = append(rec.digest[:0], value...)
			continue
		default:
			continue
		}
		// A header that was cut, and runs into the next, has its fields twice.
		if *field != "" && *field != string(value) {
			return fmt.Errorf("the header has two values for %s", name)
		}
		*field = string(value)
	}
	rec.Type = strings.ToLower(rec.Type)
	if strings.HasPrefix(rec.URI, "=?") { // the standard allows RFC 2047's encoded words
		if uri, err := new(mime.WordDecoder).DecodeHeader(rec.URI); err == nil {
			rec.URI = uri
		}
	}
	if strings.HasPrefix(rec.URI, "<") && strings.HasSuffix(rec.URI, ">") { // as WARC 1.0's grammar has it
		rec.URI = rec.URI[1 : len(rec.URI)-1]
	}
	n, err := strconv.ParseUint(length, 10, 63)
	rec.Length = int64(n)
	switch {
	case rec.Type == "":
		return errors.New("the header has no WARC-Type")
	case err != nil:
		return fmt.Errorf("the header's Content-Length is %.40q, which is no length", length)
	}
	return nil
}

// blockEnd checks that a record ends after the block that is said to lie from
// start to end in the unread input, and returns where the block does end.
func (r *Reader) blockEnd(start, end int) (int, error) {
	data := r.In.Peek(end + len(trailer))
	if len(data) < end {
		return 0, errRemain(&r.record)
	}
	ended := bytes.HasPrefix(data[end:], []byte(trailer))
	if !r.In.Sound(end) {
		return 0, errCorrupt
	}
	if ended {
		return end, nil
	}
	data = r.In.Peek(end + lookahead)
	after := data[end:min(len(data), end+lookahead)]
	// Some writers end records otherwise, or count line ends into the block.
	gap := lineEnds(after)
	if gap < len(after) && !startsWithVersion(after[gap:]) {
		return 0, errLength(&r.record)
	}
	if bytes.HasSuffix(data[start:end+gap], []byte(trailer)) {
		return end + gap - len(trailer), nil
	}
	return end, nil
}

func errRemain(rec *Record) error {
	return fmt.Errorf("%w: Content-Length is %d, more bytes than remain", ErrCut, rec.Length)
}

func errLength(rec *Record) error {
	return fmt.Errorf("the record does not end after its Content-Length of %d", rec.Length)
}
