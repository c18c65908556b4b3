// Package warc reads the records of WARC files (ISO 28500, and the drafts from
// 0.17 on) and the HTTP responses in them.
//
// A record is a version line, "name: value" fields, a blank line, a block of
// Content-Length bytes, and two line ends:
//
//	WARC/1.1 CRLF  fields  CRLF  block  CRLF CRLF
//
// The length is believed only if the record then ends as it should. Otherwise
// the reader looks for the next version line from the start of the block, so a
// wrong length, long or short, costs only its own record.
package warc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/refinedweb-go/refinedweb/internal/unpack"
)

// ErrCut is the fault of a record that the file ends in.
var ErrCut = errors.New("the file is cut short")

const (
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
	Length      int64 // of the block
	// Block is shorter than Length if that is over the limit.
	Block []byte
	// Raw is the header and Block, or all that was skipped of a faulty record.
	Raw []byte
}

// A Reader reads records.
type Reader struct {
	In        *unpack.Reader
	MaxHeader int
	MaxBlock  int

	record Record
}

// Next returns the next record. With any error but io.EOF, the record is a
// faulty one that has been skipped, and reading can go on. After io.EOF, In.Err
// says why the input ended.
func (r *Reader) Next() (*Record, error) {
	for {
		data := r.In.Peek(1)
		if len(data) == 0 {
			return nil, io.EOF
		}
		gap := lineEnds(data)
		if r.In.Discard(gap); gap < len(data) {
			break
		}
	}
	rec := &r.record
	*rec = Record{Offset: r.In.Offset()}
	size, err := r.readHeader()
	switch {
	case err != nil:
		return rec, r.skip(1, err)
	case rec.Length > int64(r.MaxBlock):
		return rec, r.skipBlock(size)
	}
	end, err := r.blockEnd(size, size+int(rec.Length))
	if err != nil {
		return rec, r.skip(size, err)
	}
	rec.Raw = r.In.Peek(end)[:end]
	rec.Block = rec.Raw[size:]
	rec.Length = int64(len(rec.Block))
	r.In.Discard(end)
	return rec, nil
}

// readHeader fills in the record from its header, whose size it returns.
func (r *Reader) readHeader() (int, error) {
	data := r.In.Peek(lookahead)
	if !startsWithVersion(data) {
		return 0, fmt.Errorf("a record starts with %.20q, not with a WARC version", data)
	}
	size := headerEnd(data[:min(len(data), r.MaxHeader)])
	for size < 0 {
		seen := len(data)
		if seen >= r.MaxHeader {
			return 0, fmt.Errorf("the header is over max_header_bytes (%d)", r.MaxHeader)
		}
		if data = r.In.Peek(2 * seen); len(data) == seen {
			return 0, fmt.Errorf("%w inside a header", ErrCut)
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
		case is(name, "Content-Length"):
			field = &length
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
	if strings.HasPrefix(rec.URI, "<") && strings.HasSuffix(rec.URI, ">") { // as WARC 1.0's grammar has it
		rec.URI = rec.URI[1 : len(rec.URI)-1]
	}
	n, err := strconv.ParseUint(length, 10, 63)
	switch rec.Length = int64(n); {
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
	data := r.In.Peek(end + lookahead)
	last := len(data) < end+lookahead
	switch {
	case len(data) < end:
		return 0, r.errRemain()
	case last && r.In.Suspect(r.In.Offset()+int64(end)):
		return 0, errors.New("it is in corrupt data")
	}
	const trailer = "\r\n\r\n"
	after := data[end:min(len(data), end+lookahead)]
	if bytes.HasPrefix(after, []byte(trailer)) {
		return end, nil
	}
	// Some writers end records otherwise, or count line ends into the block.
	gap := lineEnds(after)
	if gap < len(after) && !startsWithVersion(after[gap:]) {
		return 0, r.errLength()
	}
	if bytes.HasSuffix(data[start:end+gap], []byte(trailer)) {
		return min(end, end+gap-len(trailer)), nil
	}
	return end, nil
}

func (r *Reader) errRemain() error {
	return fmt.Errorf("%w: Content-Length is %d, more bytes than remain", ErrCut, r.record.Length)
}

func (r *Reader) errLength() error {
	return fmt.Errorf("the record does not end after its Content-Length of %d", r.record.Length)
}

// skip passes over a faulty record, whose first n bytes hold no other.
func (r *Reader) skip(n int, fault error) error {
	r.keep(n, r.MaxBlock)
	found := r.seek(math.MaxInt64, r.MaxBlock)
	raw := r.record.Raw
	whole := int64(len(raw)) == r.In.Offset()-r.record.Offset
	if !found && !errors.Is(fault, ErrCut) && (!whole || !bytes.HasSuffix(raw, []byte("\n"))) {
		return fmt.Errorf("%w: %w", ErrCut, fault)
	}
	return fault
}

// skipBlock passes over a block that is too large to hold, and keeps its start.
func (r *Reader) skipBlock(headerSize int) error {
	rec := &r.record
	room := headerSize + min(r.MaxBlock, keptBytes)
	r.keep(headerSize, room)
	start := r.In.Offset()

	// There is no going back, so pause at what may be the next record, and see
	// from there whether the length is credible.
	r.seek(rec.Length, room)
	rest := rec.Length - (r.In.Offset() - start)
	if rest > int64(r.MaxBlock) {
		if len(r.In.Peek(r.MaxBlock)) < r.MaxBlock || !r.In.Skip(rest) {
			return r.errRemain()
		}
		if _, err := r.blockEnd(0, 0); err != nil {
			return r.skip(0, fmt.Errorf("%w, or records were skipped: %w", ErrCut, err))
		}
	} else {
		end, err := r.blockEnd(0, int(rest))
		if err != nil {
			return r.skip(0, err)
		}
		r.In.Discard(end)
	}
	rec.Block = rec.Raw[headerSize:]
	return nil
}

// keep passes over n buffered bytes, and adds them to Raw while there is room.
func (r *Reader) keep(n, room int) {
	raw := &r.record.Raw
	*raw = append(*raw, r.In.Peek(n)[:min(n, max(room-len(*raw), 0))]...)
	r.In.Discard(n)
}

// seek keeps the bytes before the next record, but at most limit of them. It
// reports whether it found a record.
func (r *Reader) seek(limit int64, room int) bool {
	for limit > 0 {
		data := r.In.Peek(2 * lookahead)
		n := len(data)
		if n >= 2*lookahead {
			n -= lookahead // a version line may lie across the end
		}
		at := Find(data)
		if at >= 0 {
			n = at
		}
		n = int(min(int64(n), limit))
		r.keep(n, room)
		if limit -= int64(n); at >= 0 || len(data) == 0 {
			return n == at
		}
	}
	return false
}

// Find returns the offset of the first version line in data, or -1. It need not
// start a line, since what went before may have been cut.
func Find(data []byte) int {
	for at := 0; ; at++ {
		i := bytes.Index(data[at:], []byte("WARC/"))
		if i < 0 {
			return -1
		}
		if at += i; versionLine(data[at:]) {
			return at
		}
	}
}

// versionLine reports whether data starts with a line such as "WARC/1.1".
func versionLine(data []byte) bool {
	line, _, ok := bytes.Cut(data[:min(len(data), 16)], []byte("\n"))
	line = trim(line)
	return ok && len(line) >= len("WARC/1.0") && is(line[:5], "WARC/") && len(bytes.Trim(line[5:], "0123456789.")) == 0
}

// startsWithVersion is like versionLine, but allows for data that ends early.
func startsWithVersion(data []byte) bool {
	const usual = "WARC/1.0\r\n"
	if len(data) < len(usual) {
		return versionLine(append(bytes.Clone(data), usual[len(data):]...))
	}
	return versionLine(data)
}

// lineEnds counts the CR and LF bytes that data starts with.
func lineEnds(data []byte) int { return len(data) - len(bytes.TrimLeft(data, "\r\n")) }
