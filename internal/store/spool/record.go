package spool

import (
	"encoding/binary"
	"errors"
	"maps"
	"slices"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

// A record's flags.
const (
	hasFile = 1 << iota
	hasSchema
	hasPage
	hasReadURL
	hasHeader
)

// Append appends a record that stands alone, behind its length.
func Append(dst []byte, doc refinedweb.Document) []byte {
	start := len(dst)
	dst = new(encoder).append(dst, doc)
	var length [binary.MaxVarintLen64]byte
	return slices.Insert(dst, start, binary.AppendUvarint(length[:0], uint64(len(dst)-start))...)
}

// Next reads what [Append] wrote.
func Next(in *spill.Stream) (refinedweb.Document, error) {
	record := in.Next(nil, int(in.Uvarint()))
	if in.Err() != nil {
		return refinedweb.Document{}, in.Err()
	}
	return decode(record)
}

// Decode is [Next] for what one call of Append gave.
func Decode(data []byte) (refinedweb.Document, error) {
	_, n := binary.Uvarint(data)
	return decode(data[max(n, 0):])
}

func decode(record []byte) (refinedweb.Document, error) {
	d := decoder{rest: string(record)}
	doc := d.document()
	if d.bad {
		return doc, errors.New("an intermediate file holds a bad document")
	}
	return doc, nil
}

// An encoder remembers what the next record may leave out.
type encoder struct{ file, schema string }

func (e *encoder) append(dst []byte, doc refinedweb.Document) []byte {
	flags := len(dst)
	dst = binary.AppendUvarint(append(dst, 0), uint64(doc.Origin.Position))
	if doc.Origin.File != e.file {
		e.file = doc.Origin.File
		dst[flags] |= hasFile
		dst = appendString(dst, e.file)
	}
	if doc.Schema != e.schema {
		e.schema = doc.Schema
		dst[flags] |= hasSchema
		dst = appendString(dst, e.schema)
	}
	dst = appendString(appendString(dst, doc.Text), doc.URL)
	dst = binary.AppendUvarint(dst, uint64(len(doc.Fields)))
	for _, field := range doc.Fields {
		dst = appendString(appendString(dst, field.Name), field.JSON())
	}
	if doc.Page != nil {
		dst[flags] |= hasPage
		dst = appendString(appendString(dst, doc.Page.ContentType), doc.Page.Body)
		if len(doc.Page.Header) > 0 {
			dst[flags] |= hasHeader
			dst = appendHeader(dst, doc.Page.Header)
		}
	}
	if doc.ReadURL != doc.URL {
		dst[flags] |= hasReadURL
		dst = appendString(dst, doc.ReadURL)
	}
	return dst
}

func appendHeader(dst []byte, header map[string][]string) []byte {
	dst = binary.AppendUvarint(dst, uint64(len(header)))
	for _, name := range slices.Sorted(maps.Keys(header)) {
		dst = appendString(dst, name)
		dst = binary.AppendUvarint(dst, uint64(len(header[name])))
		for _, value := range header[name] {
			dst = appendString(dst, value)
		}
	}
	return dst
}

func appendString[T string | []byte](dst []byte, s T) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(s))), s...)
}

type decoder struct {
	rest         string
	file, schema string
	bad          bool
}

func (d *decoder) document() refinedweb.Document {
	flags := d.number()
	position := int64(d.number())
	if flags&hasFile != 0 {
		d.file = d.text()
	}
	if flags&hasSchema != 0 {
		d.schema = d.text()
	}
	doc := refinedweb.Document{Origin: refinedweb.Origin{File: d.file, Position: position}, Schema: d.schema}
	doc.Text = d.text()
	doc.URL = d.text()
	if count := d.length(); count > 0 {
		doc.Fields = make(refinedweb.Fields, count)
	}
	for i := range doc.Fields {
		doc.Fields[i] = d.field()
	}
	if flags&hasPage != 0 {
		doc.Page = &refinedweb.Page{ContentType: d.text(), Body: []byte(d.text())}
		if flags&hasHeader != 0 {
			doc.Page.Header = d.header()
		}
	}
	doc.ReadURL = doc.URL
	if flags&hasReadURL != 0 {
		doc.ReadURL = d.text()
	}
	return doc
}

func (d *decoder) header() map[string][]string {
	header := map[string][]string{}
	for range d.length() {
		name := d.text()
		for range d.length() {
			header[name] = append(header[name], d.text())
		}
	}
	return header
}

func (d *decoder) field() refinedweb.Field {
	name := d.text()
	if value := d.text(); value != "" {
		return refinedweb.Field{Name: name, Value: value}
	}
	return refinedweb.TextField(name)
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
