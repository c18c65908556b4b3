// Package spool parks documents on disk between the phases of a stage.
//
// A spool is a spill file of one section, which holds Snappy blocks, each
// behind its length. A block holds records, each behind its length. All numbers
// are uvarints, and a string is its length and its bytes:
//
//	record = flags position [file] [schema] text url count (name value)* [type body]
//
// File and schema are left out when they are those of the record before.
package spool

import (
	"encoding/binary"
	"iter"

	"github.com/klauspost/compress/s2"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/store/spill"
)

const blockSize = 256 << 10

const (
	hasFile = 1 << iota
	hasSchema
	hasPage
)

// A Writer is a sink that makes a spool.
type Writer struct {
	file                  *spill.Writer
	record, block, packed []byte
	lastFile, lastSchema  string
}

// Create starts a spool, which appears at path on Commit.
func Create(path string) (*Writer, error) {
	file, err := spill.Create(path, 1, 2*blockSize)
	if err != nil {
		return nil, err
	}
	return &Writer{file: file}, nil
}

func appendString[T string | []byte](dst []byte, s T) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(s))), s...)
}

// Write adds a document.
func (w *Writer) Write(doc refinedweb.Document) error {
	r := binary.AppendUvarint(append(w.record[:0], 0), uint64(doc.Origin.Position))
	if doc.Origin.File != w.lastFile {
		r[0], w.lastFile = r[0]|hasFile, doc.Origin.File
		r = appendString(r, doc.Origin.File)
	}
	if doc.Schema != w.lastSchema {
		r[0], w.lastSchema = r[0]|hasSchema, doc.Schema
		r = appendString(r, doc.Schema)
	}
	r = appendString(appendString(r, doc.Text), doc.URL)
	r = binary.AppendUvarint(r, uint64(len(doc.Fields)))
	for _, field := range doc.Fields {
		r = appendString(appendString(r, field.Name), field.Value)
	}
	if doc.Page != nil {
		r[0] |= hasPage
		r = appendString(appendString(r, doc.Page.ContentType), doc.Page.Body)
	}
	w.record, w.block = r, appendString(w.block, r)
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
		if packed = in.Next(packed[:0], int(in.Uvarint())); in.Err() != nil {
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
			d.rest, rest = string(rest[n:n+int(size)]), rest[n+int(size):]
			if doc := d.document(); d.bad {
				return file.Corrupt("holds a bad record")
			} else if !yield(doc) {
				return nil
			}
		}
	}
	return in.Err()
}

type decoder struct {
	rest         string
	file, schema string
	bad          bool
}

func (d *decoder) document() refinedweb.Document {
	flags, position := d.number(), int64(d.number())
	if flags&hasFile != 0 {
		d.file = d.text()
	}
	if flags&hasSchema != 0 {
		d.schema = d.text()
	}
	doc := refinedweb.Document{Origin: refinedweb.Origin{File: d.file, Position: position}, Schema: d.schema}
	doc.Text, doc.URL = d.text(), d.text()
	if count := d.length(); count > 0 {
		doc.Fields = make(refinedweb.Fields, count)
	}
	for i := range doc.Fields {
		doc.Fields[i] = refinedweb.Field{Name: d.text(), Value: d.text()}
	}
	if flags&hasPage != 0 {
		doc.Page = &refinedweb.Page{ContentType: d.text(), Body: []byte(d.text())}
	}
	return doc
}

func (d *decoder) number() uint64 {
	v, n := binary.Uvarint([]byte(d.rest[:min(len(d.rest), binary.MaxVarintLen64)]))
	if n <= 0 {
		d.bad = true
		return 0
	}
	d.rest = d.rest[n:]
	return v
}

// length reads a number that cannot exceed the bytes that are left.
func (d *decoder) length() int {
	if n := d.number(); n <= uint64(len(d.rest)) {
		return int(n)
	}
	d.bad = true
	return 0
}

func (d *decoder) text() string {
	n := d.length()
	s := d.rest[:n]
	d.rest = d.rest[n:]
	return s
}
