package corpus

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus/internal/tempfile"
	"github.com/refinedweb-go/refinedweb/corpus/internal/unpack"
)

// A File is an input as a [Codec] reads it: decompressed, without a byte order
// mark, and in UTF-8 if it was marked as UTF-16. It takes the records that the
// codec finds, and counts the bad ones, of which too many make the file damaged.
type File struct {
	Name   string
	Config Config

	ctx     context.Context
	tempDir string
	run     *refinedweb.Run // nil if only the format or schema is wanted
	yield   func(refinedweb.Document) bool

	stored io.ReadCloser
	size   int64 // of stored, or -1
	in     *unpack.Reader
	copied *tempfile.File // made by Section
	urls   urlFinder

	good, bad int64
	firstBad  error
	damaged   bool
}

// errStopped unwinds a codec whose documents are no longer wanted.
var errStopped = errors.New("stopped")

// open starts on the input. After a success the caller must close f.
func (f *File) open(input Input) error {
	stored, err := input.Open(f.ctx)
	if err != nil {
		return err
	}
	f.Name = input.Name
	f.stored = stored
	f.size = input.Size
	options := unpack.Options{MaxWindow: f.Config.MaxWindowBytes, Lend: f.Config.LendPages}
	if f.run != nil {
		options.Memory = f.run.Memory()
		options.Workers = f.run.Workers()
	}
	f.in = unpack.Open(f.ctx, stored, options)
	return nil
}

func (f *File) close() {
	_ = f.stored.Close()
	f.in.Release()
	if f.copied != nil {
		f.copied.Discard()
	}
}

// Read implements [io.Reader]. A codec that returns one of its errors, wrapped
// or not, need not tell damage from a failure of the disk or network.
func (f *File) Read(p []byte) (int, error) { return f.in.Read(p) }

// Peek returns unread bytes without copying them: n or more, unless the bytes
// run out. They are valid until the next Peek or Read.
func (f *File) Peek(n int) []byte { return f.in.Peek(n) }

// Page returns a page whose body is bytes from Peek, and outlasts the next one.
// It may take over their memory, so use no other bytes from that Peek afterwards.
func (f *File) Page(body []byte) *refinedweb.Page {
	body, release := f.in.Keep(body)
	page := &refinedweb.Page{Body: body}
	if release != nil {
		page.Release = sync.OnceFunc(func() {
			page.Body = nil
			release()
		})
	}
	return page
}

// Discard passes over n bytes that Peek has returned.
func (f *File) Discard(n int) { f.in.Discard(n) }

// Offset returns how many bytes have been read or discarded.
func (f *File) Offset() int64 { return f.in.Offset() }

// Compressed reports whether offsets count other bytes than the stored ones.
func (f *File) Compressed() bool { return f.in.Compression() != "" }

// Sound reports whether the next n bytes exist, and are not known to be corrupt.
func (f *File) Sound(n int) bool { return f.in.Sound(n) }

// Ended is for when Peek has returned fewer bytes than were asked for. It reports
// any damage as being at place, such as "line 7", and returns any failure.
func (f *File) Ended(place string) error {
	err := f.in.Err()
	if _, ok := errors.AsType[*unpack.Damage](err); ok {
		return f.Damaged(fmt.Errorf("%s: %w", place, err))
	}
	if err == io.EOF { //nolint:errorlint // an error that wraps io.EOF is a failure
		return nil
	}
	return err
}

// Resume is like Ended, and then moves past damage that the run skips, to the
// next gzip member. It reports whether there is more to read.
func (f *File) Resume(place string) (more bool, err error) {
	if err := f.Ended(place); err != nil || !f.damaged {
		return false, err
	}
	if f.in.Resume() {
		return true, nil
	}
	return false, f.Ended(place)
}

// Section returns the whole file for reading in any order, in place of Read and
// Peek. A stream or a compressed file is first copied to a temporary file.
func (f *File) Section() (*io.SectionReader, error) {
	if at, ok := f.stored.(io.ReaderAt); ok && f.size >= 0 && !f.Compressed() {
		return io.NewSectionReader(at, 0, f.size), nil
	}
	if f.copied == nil {
		copied, err := tempfile.Create(f.tempDir)
		if err != nil {
			return nil, err
		}
		f.copied = copied
	}
	size, err := io.Copy(f.copied, f.in)
	return io.NewSectionReader(f.copied, 0, size), err
}

// Emit passes on a document. It fills in the origin's file, a position of zero
// by counting the records, and an empty URL from the fields.
func (f *File) Emit(doc refinedweb.Document) error {
	f.good++
	f.locate(&doc)
	if doc.URL == "" {
		doc.URL = f.urls.find(doc.Fields).url
		doc.ReadURL = doc.URL
	}
	if !f.yield(doc) {
		return errStopped
	}
	return nil
}

// Skip counts a sound record that is no document and needs no mention.
func (f *File) Skip() { f.good++ }

// Reject counts, under a reason, a sound record that gives no document.
func (f *File) Reject(doc refinedweb.Document, reason string) error {
	f.good++
	f.locate(&doc)
	f.run.Reject(doc, reason)
	return f.stopped()
}

// RejectBad sets aside a record that cannot be read, with its raw bytes as the
// text. JSON cannot hold bytes that are not UTF-8, so those come in base 64 too.
func (f *File) RejectBad(doc refinedweb.Document, raw []byte, reason string, cause error) error {
	f.bad++
	if f.firstBad == nil {
		f.firstBad = cause
	}
	f.locate(&doc)
	doc.Text = strings.ToValidUTF8(string(raw), "\uFFFD")
	if !utf8.Valid(raw) {
		doc.Fields.SetText("raw_base64", base64.StdEncoding.EncodeToString(raw))
	}
	f.run.RejectBad(doc, reason, cause)
	return f.stopped()
}

func (f *File) locate(doc *refinedweb.Document) {
	doc.Origin.File = f.Name
	if doc.Origin.Position == 0 {
		doc.Origin.Position = f.good + f.bad
	}
}

// Damaged reports that the file is cut short or corrupt. It returns nil if the
// run skips damage, and reading should go on. Only a file's first report counts.
func (f *File) Damaged(cause error) error {
	first := !f.damaged
	f.damaged = true
	if f.run == nil {
		return errStopped
	}
	if first {
		f.run.Damaged(f.Name, fmt.Errorf("%s: %w", f.Name, cause))
	}
	return f.stopped()
}

func (f *File) stopped() error {
	if f.run.Err() != nil {
		return errStopped
	}
	return nil
}

// judge ends a file by what its codec returned, and by its share of bad records.
func (f *File) judge(err error) error {
	if _, ok := errors.AsType[*unpack.Damage](err); ok {
		return f.Damaged(err)
	}
	total := f.good + f.bad
	if err == nil && (2*f.bad > total || f.bad > max(10, total/100)) {
		return f.Damaged(fmt.Errorf("%d of %d records are bad; the first is %w", f.bad, total, f.firstBad))
	}
	return err
}
