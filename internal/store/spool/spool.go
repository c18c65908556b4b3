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

	"github.com/klauspost/compress/s2"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

const blockSize = 256 << 10

// A Writer is a sink that makes a spool.
type Writer struct {
	encoder
	file                  *spill.Writer
	record, block, packed []byte
}

// Create starts a spool, which appears at path on Commit.
func Create(path string) (*Writer, error) {
	file, err := spill.Create(path, 1, 2*blockSize)
	if err != nil {
		return nil, err
	}
	return &Writer{file: file}, nil
}

// Write adds a document.
func (w *Writer) Write(doc refinedweb.Document) error {
	w.record = w.append(w.record[:0], doc)
	w.block = appendString(w.block, w.record)
	if len(w.block) >= blockSize {
		w.flush()
	}
	return w.file.Err()
}

func (w *Writer) flush() {
	w.packed = s2.EncodeSnappy(w.packed[:cap(w.packed)], w.block)
	w.file.Append(0, binary.AppendUvarint(nil, uint64(len(w.packed))))
	w.file.Append(0, w.packed)
	w.block = w.block[:0]
}

// Commit publishes the spool.
func (w *Writer) Commit() error {
	if len(w.block) > 0 {
		w.flush()
	}
	return w.file.Commit()
}

// Abort removes the spool. After Commit it does nothing.
func (w *Writer) Abort() { w.file.Abort() }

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
	var packed, block []byte
	var d decoder
	for in.More() {
		packed = in.Next(packed[:0], int(in.Uvarint()))
		if in.Err() != nil {
			break
		}
		if block, err = s2.Decode(block[:cap(block)], packed); err != nil {
			return file.Corrupt("holds a bad block")
		}
		for rest := block; len(rest) > 0; {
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
