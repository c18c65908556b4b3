package corpus

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus/internal/codec"
	"github.com/refinedweb-go/refinedweb/corpus/internal/unpack"
	"github.com/refinedweb-go/refinedweb/internal/store/atomicfile"
)

// Read returns a source of the documents in paths, which [Expand] lists when a
// run starts, with the [Default] settings.
func Read(paths ...string) refinedweb.Source {
	return func(run *refinedweb.Run) iter.Seq[refinedweb.Document] {
		inputs, err := Expand(paths...)
		if err != nil {
			run.Fail(err)
		}
		return Default().Source(inputs...)(run)
	}
}

// Source returns a source of the documents in inputs, in order.
func (c Config) Source(inputs ...Input) refinedweb.Source {
	return func(run *refinedweb.Run) iter.Seq[refinedweb.Document] {
		return func(yield func(refinedweb.Document) bool) {
			if err := c.Validate(); err != nil {
				run.Fail(err)
			}
			for _, input := range inputs {
				if run.Err() != nil {
					return
				}
				r := reader{Config: c, run: run, name: input.Name, yield: yield}
				if err := r.read(input); errors.Is(err, errStopped) {
					return
				} else if err != nil {
					run.Fail(fmt.Errorf("%s: %w", input.Name, err))
				}
			}
		}
	}
}

// errStopped unwinds a reader whose documents are no longer wanted.
var errStopped = errors.New("stopped")

// A reader reads one input, and keeps the tally that says whether it is damaged.
type reader struct {
	Config
	run   *refinedweb.Run
	name  string
	yield func(refinedweb.Document) bool
	in    *unpack.Reader

	position  int64 // of the current line or record
	good, bad int64
	firstBad  error
	damaged   bool
}

func (r *reader) read(input Input) error {
	if err := r.run.CheckInput(input.Name); err != nil {
		return err
	}
	stored, err := input.Open(r.run.Context())
	if errors.Is(err, ErrMissing) {
		return r.damage(err)
	} else if err != nil {
		return err
	}
	defer stored.Close()
	if f, ok := stored.(*os.File); ok { // it may be a pipe that stays silent
		defer context.AfterFunc(r.run.Context(), func() { _ = f.Close() })()
	}
	r.in = unpack.Open(r.run.Context(), stored, r.MaxWindowBytes)
	defer r.in.Release()

	for {
		switch content, err := r.sniff(); {
		case err != nil:
			return err
		case content == linesContent:
			return r.judge(r.readLines())
		case content == warcContent:
			return r.judge(r.readWARC())
		case content == parquetContent:
			return r.readParquet(stored, input.Size)
		}
		if more, err := r.resume("at the start"); !more {
			return err
		}
	}
}

// judge ends a file that was read without failure, by the share of bad records.
func (r *reader) judge(err error) error {
	total := r.good + r.bad
	if err == nil && codec.TooBad(r.bad, total) {
		return r.damage(fmt.Errorf("%d of %d records are bad; the first is %w", r.bad, total, r.firstBad))
	}
	return err
}

// damage reports the file's first damage. It returns nil if reading goes on.
func (r *reader) damage(err error) error {
	if !r.damaged {
		r.damaged = true
		r.run.Damaged(r.name, fmt.Errorf("%s: %w", r.name, err))
	}
	return r.stopped()
}

// streamFault looks at why the bytes ran out, at a place in the file. It
// returns a failure to read, and reports damage.
func (r *reader) streamFault(place string) error {
	err := r.in.Err()
	if _, ok := errors.AsType[*unpack.Damage](err); ok {
		return r.damage(fmt.Errorf("%s: %w", place, err))
	}
	if err == io.EOF { //nolint:errorlint // an error that wraps io.EOF is a failure
		return nil
	}
	return err
}

// resume is for when the bytes have run out. It reports whether there are more,
// beyond damage that the run skips.
func (r *reader) resume(place string) (bool, error) {
	if err := r.streamFault(place); err != nil || !r.damaged {
		return false, err
	}
	if r.in.Resume() {
		return true, nil
	}
	return false, r.streamFault(place)
}

func (r *reader) stopped() error {
	if r.run.Err() != nil {
		return errStopped
	}
	return nil
}

func (r *reader) origin() refinedweb.Origin {
	return refinedweb.Origin{File: r.name, Position: r.position}
}

func (r *reader) emit(doc refinedweb.Document) error {
	r.good++
	if !r.yield(doc) {
		return errStopped
	}
	return nil
}

// rejectBad sets aside a record with its raw bytes. JSON cannot hold all bytes,
// so those that are not UTF-8 come in base 64 too.
func (r *reader) rejectBad(doc refinedweb.Document, raw []byte, reason string, cause error) error {
	if r.bad++; r.firstBad == nil {
		r.firstBad = cause
	}
	doc.Text, doc.Origin = strings.ToValidUTF8(string(raw), "\uFFFD"), r.origin()
	if !utf8.Valid(raw) {
		doc.Fields.SetText("raw_base64", base64.StdEncoding.EncodeToString(raw))
	}
	r.run.RejectBad(doc, reason, cause)
	return r.stopped()
}

// readParquet hands the file to the registered codec, which needs to seek.
func (r *reader) readParquet(stored io.Reader, size int64) error {
	parquet, err := codec.Parquet()
	if err != nil {
		return err
	}
	at, seekable := stored.(io.ReaderAt)
	if !seekable || size < 0 || r.in.Compressed() {
		var spool *os.File
		err := atomicfile.InFolder(r.run.TempDir(), func() (err error) {
			spool, err = os.CreateTemp(r.run.TempDir(), "refinedweb-*.parquet")
			return err
		})
		if err != nil {
			return err
		}
		// Where an open file can lose its name, not even a kill leaves it behind.
		if os.Remove(spool.Name()) != nil {
			defer os.Remove(spool.Name())
		}
		defer spool.Close()
		if size, err = io.Copy(spool, r.in); err != nil {
			if _, ok := errors.AsType[*unpack.Damage](err); ok {
				return r.damage(err)
			}
			return err
		}
		at = spool
	}
	file := codec.File{ReaderAt: at, Name: r.name, Size: size, TextFields: r.textFields(), MaxRowBytes: r.MaxLineBytes}
	var urls urlFinder
	for doc := range parquet.Read(r.run, file) {
		if doc.URL == "" {
			doc.URL = urls.find(doc.Fields)
		}
		if err := r.emit(doc); err != nil {
			return err
		}
	}
	return nil
}
