// Package spool parks documents on disk between the phases of a stage.
//
// A spool is a spill file of one section, which holds Snappy blocks, each
// behind its length. A block holds records, each behind its length. All numbers
// are uvarints, and a string is its length and its bytes:
//
//	record = flags position [file] [schema] text url count (name value)* [type body] [read-url]
//
// File and schema are left out when they are those of the record before. The
// field that stands for the text has an empty value. The URL as it was read is
// left out unless it has been changed.
package spool

import (
	"encoding/binary"
	"iter"
	"sync"

	"github.com/klauspost/compress/s2"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

const blockSize = 256 << 10

// A Writer is a sink that makes a spool.
type Writer struct {
	// Plain stores text uncompressed, which takes twice the space and hardly any
	// time. Pages shrink far more, and are always compressed.
	Plain bool

	encoder
	file    *spill.Writer
	hasPage bool
	*buffers
}

// buffers outlive a spool, as a job may make thousands of small ones.
type buffers struct{ record, block, packed []byte }

var pool = sync.Pool{New: func() any { return new(buffers) }}

func (b *buffers) release() {
	if cap(b.block) <= 4*blockSize { // one huge document must not pin its room
		b.block = b.block[:0]
		pool.Put(b)
	}
}

// Create starts a spool, which appears at path on Commit.
func Create(path string) (*Writer, error) {
	file, err := spill.Create(path, 1, 2*blockSize)
	if err != nil {
		return nil, err
	}
	return &Writer{file: file, buffers: pool.Get().(*buffers)}, nil
}

// Write adds a document.
func (w *Writer) Write(doc refinedweb.Document) error {
	w.record = w.append(w.record[:0], doc)
	w.block = appendString(w.block, w.record)
	w.hasPage = w.hasPage || doc.Page != nil
	if len(w.block) >= blockSize {
		w.flush()
	}
	return w.file.Err()
}

func (w *Writer) flush() {
	var literal []byte
	if w.Plain && !w.hasPage {
		w.packed = appendLiteralHeader(w.packed[:0], len(w.block))
		literal = w.block
	} else {
		w.packed = s2.EncodeSnappy(w.packed[:cap(w.packed)], w.block)
	}
	w.file.Append(0, binary.AppendUvarint(nil, uint64(len(w.packed)+len(literal))))
	w.file.Append(0, w.packed)
	w.file.Append(0, literal)
	w.block = w.block[:0]
}

// appendLiteralHeader starts a Snappy block that is one literal of so many bytes.
func appendLiteralHeader(dst []byte, size int) []byte {
	const literalWithFourLengthBytes = 63 << 2
	dst = binary.AppendUvarint(dst, uint64(size))
	dst = append(dst, literalWithFourLengthBytes)
	return binary.LittleEndian.AppendUint32(dst, uint32(size-1))
}

// Commit publishes the spool.
func (w *Writer) Commit() error {
	defer w.Abort()
	if len(w.block) > 0 {
		w.flush()
	}
	return w.file.Commit()
}

// Abort removes the spool. After Commit it does nothing.
func (w *Writer) Abort() {
	w.file.Abort()
	if w.buffers != nil {
		w.release()
		w.buffers = nil
	}
}

// Read returns the documents of a spool as a source.
func Read(path string) refinedweb.Source {
	return func(run *refinedweb.Run) iter.Seq[refinedweb.Document] {
		return func(yield func(refinedweb.Document) bool) {
			if err := read(path, yield); err != nil {
				run.Fail(err)
			}
		}
	}
}

func read(path string, yield func(refinedweb.Document) bool) error {
	file, err := spill.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	in := file.Section(0)
	b := pool.Get().(*buffers)
	defer b.release()
	var d decoder
	for in.More() {
		b.packed = in.Next(b.packed[:0], int(in.Uvarint()))
		if in.Err() != nil {
			break
		}
		b.block, err = s2.Decode(b.block[:cap(b.block)], b.packed)
		if err != nil {
			return file.Corrupt("holds a bad block")
		}
		for rest := b.block; len(rest) > 0; {
			size, n := binary.Uvarint(rest)
			if n <= 0 || size > uint64(len(rest)-n) {
				return file.Corrupt("holds a bad record")
			}
			// One copy for the whole record, so that no document pins the block.
			d.rest = string(rest[n : n+int(size)])
			rest = rest[n+int(size):]
			doc := d.document()
			if d.bad {
				return file.Corrupt("holds a bad record")
			}
			if !yield(doc) {
				return nil
			}
		}
	}
	return in.Err()
}
