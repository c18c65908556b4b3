package minhash

// A shard's catalog has four sections: the number of documents, and three with
// a record for each document, in order:
//
//	names   length-of-text name
//	fields  date count                    empty unless the settings need them
//	bits    (size<<1 | isText) byte*      empty unless the settings need them
//
// A short text is stored in place of its bits, which are then computed only if
// it becomes a candidate. The first release wrote only the first two sections.

import (
	"slices"

	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

const (
	countSection = iota
	namesSection
	fieldsSection
	bitsSection
	catalogSections
)

// An entry is what the catalog says of a document, besides its bits.
type entry struct {
	length      uint64
	name        string
	date, count uint64
}

type catalogWriter struct {
	out                *spill.Writer
	hasBits, hasFields bool
	documents          uint64
	record             []byte
}

func createCatalog(t *phase.Task, hasBits, hasFields bool) (*catalogWriter, error) {
	out, err := t.Create(catalogKind, catalogSections, smallBuffer)
	return &catalogWriter{out: out, hasBits: hasBits, hasFields: hasFields}, err
}

func (w *catalogWriter) add(e entry, h hashes) {
	w.documents++
	w.append(namesSection, appendString(appendNumbers(w.record, e.length), e.name))
	if w.hasFields {
		w.append(fieldsSection, appendNumbers(w.record, e.date, e.count))
	}
	switch {
	case !w.hasBits:
	case h.keys == nil:
		w.append(bitsSection, append(appendNumbers(w.record, uint64(len(h.text))<<1|1), h.text...))
	default:
		w.append(bitsSection, append(appendNumbers(w.record, uint64(len(h.bits))<<1), h.bits...))
	}
}

func (w *catalogWriter) append(section int, record []byte) {
	w.out.Append(section, record)
	w.record = record[:0]
}

func (w *catalogWriter) commit() error {
	w.out.Append(countSection, appendNumbers(nil, w.documents))
	return w.out.Commit()
}

// A numbering gives the documents of the corpus their numbers.
type numbering struct {
	starts           []uint64 // of each shard, and the end
	protected, total uint64
}

func numberDocuments(t *phase.Task) (numbering, error) {
	docs := numbering{starts: make([]uint64, 1, t.Layout.Shards+1)}
	err := t.Gather(catalogKind, t.Layout.Shards, countSection, countSection+1, func(_ int, in *spill.Stream) error {
		docs.total += in.Uvarint()
		docs.starts = append(docs.starts, docs.total)
		return nil
	})
	if err != nil {
		return numbering{}, err
	}
	docs.protected = docs.starts[t.Layout.Protected]
	return docs, nil
}

// rangeOf returns the last i for which starts[i] is at most doc.
func rangeOf(starts []uint64, doc uint64) int {
	after, _ := slices.BinarySearch(starts, doc+1)
	return after - 1
}

// A catalogReader reads the records of chosen documents, in rising order.
type catalogReader struct {
	task     *phase.Task
	docs     numbering
	sections []int // those to read

	file    *spill.File
	shard   int
	streams [catalogSections]*spill.Stream
	next    uint64 // the document that the streams are at

	// Of the document that was sought last.
	length, date, count uint64
	name, bits          []byte
	isText              bool // bits holds the text
}

func readCatalogs(t *phase.Task, docs numbering, sections ...int) *catalogReader {
	return &catalogReader{task: t, docs: docs, sections: sections}
}

// seek reads the records of doc, which must not come before the last one sought.
func (r *catalogReader) seek(doc uint64) error {
	if r.file == nil || doc >= r.docs.starts[r.shard+1] {
		if err := r.open(rangeOf(r.docs.starts, doc)); err != nil {
			return err
		}
	}
	for ; r.next <= doc; r.next++ {
		r.readRecords()
		if r.next%checkEvery == 0 && r.task.Err() != nil {
			return r.task.Err()
		}
	}
	for _, in := range r.streams {
		if in != nil && in.Err() != nil {
			return in.Err()
		}
	}
	return nil
}

func (r *catalogReader) open(shard int) error {
	r.close()
	file, err := r.task.Open(catalogKind, shard)
	if err != nil {
		return err
	}
	*r = catalogReader{task: r.task, docs: r.docs, sections: r.sections, file: file, shard: shard, next: r.docs.starts[shard]}
	for _, section := range r.sections {
		isOldIndex := section >= file.Sections() && shard < r.task.Layout.Protected
		if !isOldIndex {
			r.streams[section] = file.Section(section)
		}
	}
	return nil
}

func (r *catalogReader) readRecords() {
	if in := r.streams[namesSection]; in != nil {
		r.length = in.Uvarint()
		r.name = readString(r.name, in)
	}
	if in := r.streams[fieldsSection]; in != nil {
		r.date = in.Uvarint()
		r.count = in.Uvarint()
	}
	if in := r.streams[bitsSection]; in != nil {
		header := in.Uvarint()
		r.isText = header&1 == 1
		r.bits = in.Next(r.bits[:0], int(header>>1))
	}
}

func (r *catalogReader) close() {
	if r.file != nil {
		r.file.Close()
		r.file = nil
	}
}
