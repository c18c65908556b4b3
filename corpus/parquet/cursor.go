package parquet

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/bits"
	"strings"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/format"
)

// A cursor steps through the entries of one leaf column, holding a page at a time.
//
// It frames the pages itself and leaves their encodings to parquet-go, whose own
// reader trusts the sizes in a file, so that one changed byte can exhaust the
// memory, and holds several copies of DuckDB's pages of 100 MB.
type cursor struct {
	leaf
	file        *file
	codec       format.CompressionCodec
	offset, end int64 // of the pages left in this row group

	body       []byte // of the current page, unpacked
	reps, defs []byte // empty where the column has no such levels
	entries    int
	entry      int // the next one
	value      int // the next one that is not null

	values, dictionary values
	indexes            []int32 // into dictionary, if indexed
	indexed            bool
	stream             *io.LimitedReader // the values of a large page, in place of those above
}

var (
	errOutOfStep = errors.New("its values do not match the rows")
	errChecksum  = errors.New("it fails its checksum")
)

// start moves to a row group's chunk of the column.
func (c *cursor) start(chunk *format.ColumnMetaData) error {
	c.codec = chunk.Codec
	c.offset = cmp.Or(chunk.DictionaryPageOffset, chunk.DataPageOffset)
	c.end = c.offset + chunk.TotalCompressedSize
	c.entry = c.entries
	c.dictionary.count = 0
	c.stream = nil
	if c.offset < 0 || c.end < c.offset || c.end > c.file.size {
		return c.fault(errors.New("it lies outside the file"))
	}
	return nil
}

// peek returns the levels of the next entry, if there is one.
func (c *cursor) peek() (rep, def byte, ok bool, err error) {
	for c.entry == c.entries {
		if c.stream != nil {
			if err := c.endStream(); err != nil {
				return 0, 0, false, c.fault(err)
			}
		}
		if c.offset == c.end {
			return 0, 0, false, nil
		}
		offset := c.offset
		if err := c.readPage(); err != nil {
			return 0, 0, false, c.fault(fmt.Errorf("the page at byte %d: %w", offset, err))
		}
	}
	if c.rep > 0 {
		rep = c.reps[c.entry]
	}
	if c.def > 0 {
		def = c.defs[c.entry]
	}
	return rep, def, true, nil
}

// take returns the next entry, which is valid until the next page is read. It
// must have the given levels: the columns of a damaged file could drift apart.
func (c *cursor) take(rep, def byte) (pq.Value, error) {
	switch r, d, ok, err := c.peek(); {
	case err != nil:
		return pq.Value{}, err
	case !ok || r != rep || d != def:
		return pq.Value{}, c.fault(errOutOfStep)
	}
	c.entry++
	if def < c.def {
		return pq.Value{}, nil
	}
	if c.stream != nil {
		v, err := c.nextStreamed()
		if err != nil {
			err = c.fault(err)
		}
		return v, err
	}
	from := &c.values
	i := c.value
	c.value++
	if c.indexed {
		from = &c.dictionary
		i = int(c.indexes[i])
	}
	if i < 0 || i >= from.count {
		return pq.Value{}, c.fault(errors.New("a value is not in its dictionary"))
	}
	return from.at(i), nil
}

func (c *cursor) fault(err error) error {
	return fmt.Errorf("column %q: %w", strings.Join(c.path, "."), err)
}

func (c *cursor) readPage() error {
	header, length, err := c.file.pageHeader(c.offset, c.end)
	if err != nil {
		return fmt.Errorf("its header: %w", err)
	}
	v1, v2, dictionary := &header.DataPageHeader.V, &header.DataPageHeaderV2.V, &header.DictionaryPageHeader.V
	size := int(header.UncompressedPageSize)
	entries := int(max(v1.NumValues, v2.NumValues, dictionary.NumValues))
	switch {
	case header.CompressedPageSize < 0 || int64(header.CompressedPageSize) > c.end-c.offset-length:
		return errors.New("it runs past the column's end")
	case size < 0 || size > c.file.limit || entries < 0 || entries > c.file.limit/8:
		return fmt.Errorf("it unpacks to more than max_line_bytes (%d)", c.file.limit)
	}
	start := c.offset + length
	c.offset = start + int64(header.CompressedPageSize)
	if c.canStream(&header) {
		return c.startStream(&header, start, entries)
	}
	stored, err := c.file.read(start, c.offset-start)
	if err != nil {
		return err
	}
	if header.CRC != 0 && uint32(header.CRC) != crc32.ChecksumIEEE(stored) {
		return errChecksum
	}
	c.body = grown(c.body, size)
	if header.Type == format.DataPageV2 {
		return c.readV2(v2, stored, entries)
	}
	if err := decompress(c.body, stored, c.codec); err != nil {
		return err
	}
	switch header.Type {
	case format.DataPage:
		return c.readV1(v1, c.body, entries)
	case format.DictionaryPage:
		body := c.body
		c.body, c.dictionary.page = c.dictionary.page, body // the values stay in it
		return c.dictionary.decode(&c.elements[0], format.Plain, body, entries)
	}
	return nil
}

// readV1 reads a page whose levels are packed with its values, each kind behind its length.
func (c *cursor) readV1(header *format.DataPageHeader, rest []byte, entries int) error {
	cut := func(most byte, encoding format.Encoding) (levels []byte, ok bool) {
		if most == 0 {
			return nil, true
		}
		if encoding != format.RLE || len(rest) < 4 || int64(le.Uint32(rest)) > int64(len(rest)-4) {
			return nil, false
		}
		levels = rest[4:][:le.Uint32(rest)]
		rest = rest[4+len(levels):]
		return levels, true
	}
	reps, hasReps := cut(c.rep, header.RepetitionLevelEncoding)
	defs, hasDefs := cut(c.def, header.DefinitionLevelEncoding)
	if !hasReps || !hasDefs {
		return errors.New("its levels are cut short, or not run-length encoded")
	}
	return c.decode(reps, defs, rest, header.Encoding, entries)
}

// readV2 reads a page whose levels are stored as they are, before its values.
func (c *cursor) readV2(header *format.DataPageHeaderV2, stored []byte, entries int) error {
	reps, defs := int(header.RepetitionLevelsByteLength), int(header.DefinitionLevelsByteLength)
	if reps < 0 || defs < 0 || defs > min(len(stored), len(c.body))-reps {
		return errors.New("its levels are cut short")
	}
	data := c.body[reps+defs:]
	codec := c.codec
	if header.IsCompressed.Valid && !header.IsCompressed.V {
		codec = format.Uncompressed
	}
	if err := decompress(data, stored[reps+defs:], codec); err != nil {
		return err
	}
	return c.decode(stored[:reps], stored[reps:][:defs], data, header.Encoding, entries)
}

func (c *cursor) decode(reps, defs, data []byte, encoding format.Encoding, entries int) (err error) {
	if c.reps, err = decodeLevels(c.reps, reps, c.rep, entries); err != nil {
		return err
	}
	if c.defs, err = decodeLevels(c.defs, defs, c.def, entries); err != nil {
		return err
	}
	c.entries = entries
	c.entry = 0
	c.value = 0
	c.indexed = encoding == format.RLEDictionary || encoding == format.PlainDictionary //nolint:staticcheck // files still use it

	count := entries // of values that are not null
	if c.def > 0 {
		count = bytes.Count(c.defs, []byte{c.def})
	}
	if count == 0 || c.stream != nil {
		return nil
	}
	if !c.indexed {
		return c.values.decode(&c.elements[0], encoding, data, count)
	}
	if len(data) == 0 || !runsWithin(data[1:], int(data[0]), count) {
		return errOutOfStep
	}
	if c.indexes, err = pq.RLEDictionary.DecodeInt32(c.indexes, data); err == nil && len(c.indexes) < count {
		return io.ErrUnexpectedEOF
	}
	return err
}

func decodeLevels(dst, src []byte, most byte, entries int) ([]byte, error) {
	if most == 0 {
		return nil, nil
	}
	width := bits.Len8(most)
	if !runsWithin(src, width, entries) {
		return nil, errOutOfStep
	}
	dst, err := (&rle.Encoding{BitWidth: width}).DecodeLevels(dst, src)
	if err != nil || len(dst) < entries {
		return nil, cmp.Or(err, errOutOfStep)
	}
	return dst[:entries], nil
}
