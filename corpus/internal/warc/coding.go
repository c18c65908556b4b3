package warc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"github.com/refinedweb-go/refinedweb/corpus/internal/unpack"
)

// ErrTooLarge is the fault of a body that expands past the limit.
var ErrTooLarge = errors.New("the body expands to over max_page_bytes")

// maxCodings bounds the work on a body that is compressed again and again.
const maxCodings = 4

// Decode returns the body with its transfer and content codings undone. Of a
// body that the crawler cut, it returns what is there. The result may be Body.
//
// Many crawlers store a decoded body under the header that it came with, and
// some the reverse, so the bytes decide and the header only suggests.
func (r Response) Decode(limit int) ([]byte, error) {
	body, err := dechunk(r.Body, r.chunked)
	if err != nil {
		return nil, err
	}
	codings := r.codings
	for layers := 0; len(body) > 0; layers++ {
		var coding string
		declared := len(codings) > 0
		if declared {
			coding = codings[len(codings)-1]
			codings = codings[:len(codings)-1]
		}
		switch {
		case unpack.IsGzip(body):
			coding = "gzip"
		case unpack.IsZstd(body):
			coding = "zstd"
		case !declared:
			return body, nil
		}
		if layers == maxCodings {
			return nil, fmt.Errorf("the body has more than %d codings", maxCodings)
		}
		plain, err := decompress(coding, body, limit)
		switch {
		case err == nil:
		case errors.Is(err, ErrTooLarge):
			return nil, fmt.Errorf("%w (%d)", err, limit)
		case isText(body):
			return body, nil
		case errors.Is(err, io.ErrUnexpectedEOF) && len(plain) > 0:
		default:
			return nil, fmt.Errorf("the body is not valid %.20s: %w", coding, err)
		}
		body = plain
	}
	return body, nil
}

// isText reports whether data starts without the control characters that one
// compressed byte in ten is, or is marked as UTF-16.
func isText(data []byte) bool {
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		return true
	}
	if unpack.IsGzip(data) || unpack.IsZstd(data) { // they may hold text as it is
		return false
	}
	head := data[:min(len(data), 1024)]
	controls := 0
	for _, c := range head {
		if c < ' ' && c != '\t' && c != '\n' && c != '\r' && c != '\f' && c != 0x1b {
			controls++
		}
	}
	return controls <= len(head)/128 // real pages have a stray one
}

// dechunk joins the chunks of a body, if it has any. If the header did not
// declare them, all must be there.
func dechunk(body []byte, declared bool) ([]byte, error) {
	var joined []byte
	for rest := body; ; {
		// The size is in hexadecimal, and may be followed by extensions.
		digits := len(rest) - len(bytes.TrimLeft(rest, "0123456789abcdefABCDEF"))
		if digits == 0 && joined == nil {
			return body, nil
		}
		size, err := strconv.ParseUint(string(rest[:digits]), 16, 63)
		extension, data, whole := bytes.Cut(rest[digits:], []byte("\n"))
		extension = trim(extension)
		sized := err == nil && (len(extension) == 0 || extension[0] == ';')
		end := int(min(size, uint64(len(data))))
		gap, next, ended := bytes.Cut(data[end:], []byte("\n"))

		switch {
		case sized && size == 0 && (joined != nil || whole && len(trim(data)) == 0):
			return joined, nil
		case sized && size > 0 && len(trim(gap)) == 0 && ended:
			if joined == nil {
				joined = make([]byte, 0, len(body))
			}
			joined = append(joined, data[:end]...)
			rest = next
		case !declared:
			return body, nil
		case sized && size > 0 && len(trim(gap)) == 0 && (whole || joined != nil), len(trim(rest)) == 0:
			return append(joined, data[:end]...), nil // cut by the crawler
		case joined == nil:
			return body, nil
		default:
			return nil, fmt.Errorf("the chunk at byte %d of the body is malformed", len(body)-len(rest))
		}
	}
}

// decoders are kept for reuse, since making one takes longer than a page does.
type decoders struct {
	gzip   gzip.Reader
	flate  io.ReadCloser
	zlib   io.ReadCloser
	brotli *brotli.Reader
	zstd   *zstd.Decoder
}

var idleDecoders = sync.Pool{New: func() any { return new(decoders) }}

// decompress undoes one coding. With an error, it returns what came before it.
func decompress(coding string, body []byte, limit int) ([]byte, error) {
	d := idleDecoders.Get().(*decoders)
	defer idleDecoders.Put(d)
	in := bytes.NewReader(body)
	defer in.Reset(nil) // so that the pool does not pin the body
	r, err := d.open(coding, in, body, limit)
	if err != nil {
		return nil, err
	}
	plain, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	switch {
	case len(plain) > limit, errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return nil, ErrTooLarge
	case len(plain) > 0 && (errors.Is(err, gzip.ErrHeader) || errors.Is(err, zstd.ErrMagicMismatch)):
		return plain, nil // servers add bytes after the end, and browsers ignore them
	case err == nil && r == d.flate && in.Len() > 0:
		return plain, io.ErrUnexpectedEOF // with no header or checksum, text can pass for this
	}
	return plain, err
}

func (d *decoders) open(coding string, in *bytes.Reader, body []byte, limit int) (_ io.Reader, err error) {
	switch {
	case coding == "gzip" || coding == "x-gzip":
		return &d.gzip, d.gzip.Reset(in)
	case coding == "zstd":
		d.zstd, err = unpack.ResetZstd(d.zstd, in, max(limit, 8<<20)) // the window that RFC 9659 allows
		return d.zstd, err
	case coding == "br":
		if d.brotli == nil {
			d.brotli = brotli.NewReader(nil)
		}
		return d.brotli, d.brotli.Reset(in)
	case coding != "deflate":
		return nil, errors.New("no such coding is known")
	case len(body) < 2 || body[0]&0x0f != 8 || (int(body[0])<<8|int(body[1]))%31 != 0:
		// RFC 9110 wants zlib's wrapper, and notes that some servers leave it out.
		if d.flate == nil {
			d.flate = flate.NewReader(in)
		}
		return d.flate, d.flate.(flate.Resetter).Reset(in, nil)
	case d.zlib == nil:
		d.zlib, err = zlib.NewReader(in)
		return d.zlib, err
	}
	return d.zlib, d.zlib.(zlib.Resetter).Reset(in, nil)
}
