package parquet

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/zstd"
	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// Most writers end a page at 1 MiB, but DuckDB at 100. A page of plain strings
// above this size is read as a stream, a value at a time.
const largePageBytes = 8 << 20

func (c *cursor) canStream(header *format.PageHeader) bool {
	return header.UncompressedPageSize > largePageBytes && header.Type == format.DataPage &&
		header.DataPageHeader.V.Encoding == format.Plain && c.elements[0].Type.V == format.ByteArray &&
		(c.codec == format.Snappy || c.codec == format.Zstd || c.codec == format.Uncompressed)
}

func (c *cursor) startStream(header *format.PageHeader, offset int64, entries int) (err error) {
	stored := func() *io.SectionReader { return io.NewSectionReader(c.file, offset, int64(header.CompressedPageSize)) }
	if header.CRC != 0 {
		sum := crc32.NewIEEE()
		if _, err := io.Copy(sum, stored()); err != nil || sum.Sum32() != uint32(header.CRC) {
			return errChecksum
		}
	}
	size := int(header.UncompressedPageSize)
	var unpacked io.Reader = bufio.NewReaderSize(stored(), 64<<10)
	switch c.codec {
	case format.Snappy:
		unpacked = newSnappyStream(stored, size)
	case format.Zstd: // alone, the decoder starts no goroutine and needs no Close
		unpacked, err = zstd.NewReader(unpacked, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(uint64(2*size)))
		if err != nil {
			return err
		}
	}
	c.stream = &io.LimitedReader{R: unpacked, N: int64(size)}

	var levels []byte // as they start an ordinary page
	for _, most := range []byte{c.rep, c.def} {
		if most > 0 {
			v, err := c.nextStreamed()
			if err != nil {
				return err
			}
			levels = append(le.AppendUint32(levels, uint32(len(v.ByteArray()))), v.ByteArray()...)
		}
	}
	return c.readV1(&header.DataPageHeader.V, levels, entries)
}

// nextStreamed reads bytes behind their length.
func (c *cursor) nextStreamed() (pq.Value, error) {
	c.body = grown(c.body, 4)
	if _, err := io.ReadFull(c.stream, c.body); err != nil {
		return pq.Value{}, err
	}
	length := int64(le.Uint32(c.body))
	if length > c.stream.N {
		return pq.Value{}, errOutOfStep
	}
	c.body = grown(c.body, int(length))
	_, err := io.ReadFull(c.stream, c.body)
	return pq.ByteArrayValue(c.body), err
}

// endStream reads to the end, where zstd has its checksum.
func (c *cursor) endStream() error {
	stream := c.stream
	c.stream = nil
	n, err := io.Copy(io.Discard, io.LimitReader(stream.R, stream.N+1))
	if err == nil && n != stream.N {
		return errOutOfStep
	}
	return err
}

// A snappyStream decodes one Snappy block piece by piece. The format lets a copy
// reach back any distance, but the reference encoder starts afresh every 64 KiB.
// A block that does not is decoded whole.
type snappyStream struct {
	stored     func() *io.SectionReader
	in         *bufio.Reader
	size, done int // unpacked bytes: of the block, and of the pieces so far

	block, piece []byte
	unread       bytes.Reader
}

const snappyPiece = 64 << 10

func newSnappyStream(stored func() *io.SectionReader, size int) *snappyStream {
	s := &snappyStream{stored: stored, in: bufio.NewReaderSize(stored(), 16*snappyPiece), size: size}
	_, _ = binary.ReadUvarint(s.in) // the size again
	return s
}

func (s *snappyStream) Read(p []byte) (int, error) {
	if s.unread.Len() == 0 && s.done < s.size && !s.nextPiece() {
		block, err := io.ReadAll(s.stored())
		if err != nil {
			return 0, err
		}
		whole := make([]byte, s.size)
		if err := decompress(whole, block, format.Snappy); err != nil {
			return 0, err
		}
		s.unread.Reset(whole[s.done:])
		s.done = s.size
	}
	return s.unread.Read(p)
}

func (s *snappyStream) nextPiece() bool {
	want := min(snappyPiece, s.size-s.done)
	ahead, _ := s.in.Peek(2 * snappyPiece)
	length, ok := snappyLength(ahead, want)
	if !ok {
		return false
	}
	s.block = append(binary.AppendUvarint(s.block[:0], uint64(want)), ahead[:length]...)
	s.piece = grown(s.piece, want)
	if decompress(s.piece, s.block, format.Snappy) != nil {
		return false
	}
	_, _ = s.in.Discard(length)
	s.unread.Reset(s.piece)
	s.done += want
	return true
}

// snappyLength returns how many bytes of src's elements unpack to exactly want.
func snappyLength(src []byte, want int) (length int, ok bool) {
	for want > 0 && length < len(src) {
		tag := int(src[length])
		size := tag>>2 + 1 // unpacked
		stored := 1
		switch tag & 3 {
		case 0: // a literal, whose size may take further bytes
			if extra := size - 60; extra > 0 {
				var wide [4]byte
				copy(wide[:extra], src[length+1:])
				size = int(min(le.Uint32(wide[:]), snappyPiece)) + 1
				stored += extra
			}
			stored += size
		case 1:
			size = tag>>2&7 + 4
			stored = 2
		case 2:
			stored = 3
		case 3:
			stored = 5
		}
		want -= size
		length += stored
	}
	return length, want == 0 && length <= len(src)
}
