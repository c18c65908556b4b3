package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// values are those of one page, decoded.
type values struct {
	kind    pq.Kind
	count   int
	width   int      // of one value, if there are no offsets
	data    []byte   // in buffer or page
	offsets []uint32 // of byte arrays

	buffer, page []byte
}

func (v *values) at(i int) pq.Value {
	switch v.kind {
	case pq.Boolean:
		return pq.BooleanValue(v.data[i/8]>>(i%8)&1 == 1)
	case pq.ByteArray:
		return pq.ByteArrayValue(v.data[v.offsets[i]:v.offsets[i+1]])
	}
	return v.kind.Value(v.data[i*v.width:][:v.width])
}

func (v *values) decode(e *format.SchemaElement, encoding format.Encoding, src []byte, count int) error {
	physical, width, ok := physicalOf(e)
	if !ok {
		return errors.New("its column has an unknown type")
	}
	if !claimsWithin(encoding, src, count) {
		return errOutOfStep
	}
	// Texts are decoded where they are, as their pages can take 100 MB.
	inPlace := physical.Kind() == pq.ByteArray && encoding == format.Plain
	dst := v.buffer
	if inPlace {
		dst = src
	}
	decoded, err := physical.Decode(physical.NewValues(dst[:0], v.offsets[:0]), src, pq.LookupEncoding(encoding))
	if err != nil {
		return err
	}
	v.kind = physical.Kind()
	v.count = count
	v.width = width
	v.data, v.offsets = decoded.Data()
	if !inPlace {
		v.buffer = v.data
	}
	if v.kind == pq.ByteArray && len(v.offsets) <= count || v.kind == pq.Boolean && len(v.data)*8 < count || len(v.data) < count*width {
		return errOutOfStep
	}
	return nil
}

// physicalOf gives the width 0 to booleans and byte arrays.
func physicalOf(e *format.SchemaElement) (t pq.Type, width int, ok bool) {
	switch e.Type.V {
	case format.Boolean:
		return pq.BooleanType, 0, true
	case format.Int32:
		return pq.Int32Type, 4, true
	case format.Int64:
		return pq.Int64Type, 8, true
	case format.Int96:
		return pq.Int96Type, 12, true
	case format.Float:
		return pq.FloatType, 4, true
	case format.Double:
		return pq.DoubleType, 8, true
	case format.ByteArray:
		return pq.ByteArrayType, 0, true
	}
	width = int(e.TypeLength.V)
	return pq.FixedLenByteArrayType(width), width, e.Type.V == format.FixedLenByteArray && width > 0
}

// claimsWithin checks the encodings in which a few bytes can claim billions of values.
func claimsWithin(encoding format.Encoding, src []byte, count int) bool {
	switch encoding {
	case format.RLE:
		return len(src) >= 4 && runsWithin(src[4:], 1, count)
	case format.DeltaBinaryPacked, format.DeltaLengthByteArray, format.DeltaByteArray:
		var claimed uint64
		for range 3 { // the block size, the miniblocks in a block, the values
			value, n := binary.Uvarint(src)
			if n <= 0 {
				return false
			}
			claimed = value
			src = src[n:]
		}
		return claimed == uint64(count)
	}
	return true
}

// runsWithin reports whether the runs of an RLE stream hold no more than count
// values and the padding that writers add.
func runsWithin(src []byte, bitWidth, count int) bool {
	const padding = 4096
	for left := uint64(count) + padding; len(src) > 0; {
		header, n := binary.Uvarint(src)
		if n <= 0 || header>>1 > left {
			return false
		}
		run := header >> 1
		size := uint64(bitWidth+7) / 8
		if header&1 == 1 { // groups of eight, bit-packed
			size = run * uint64(bitWidth)
			run *= 8
		}
		if run > left {
			return false
		}
		left -= run
		src = src[min(uint64(n)+size, uint64(len(src))):]
	}
	return true
}

// grown returns a buffer of the size, with room for a somewhat larger page.
func grown(buffer []byte, size int) []byte {
	if cap(buffer) < size {
		return make([]byte, size, size+size/8)
	}
	return buffer[:size]
}

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
})

// decompress fills dst, whose length is what the page's header promised.
func decompress(dst, src []byte, codec format.CompressionCodec) (err error) {
	n := 0
	switch {
	case len(dst) == 0:
	case codec == format.Uncompressed:
		n = copy(dst, src)
	case codec == format.Snappy:
		if n, err = s2.DecodedLen(src); n == len(dst) {
			_, err = s2.Decode(dst, src)
		}
	case codec == format.Zstd:
		decoder, _ := zstdDecoder() // its options are constant
		var out []byte
		out, err = decoder.DecodeAll(src, dst[:0])
		n = copy(dst, out) + max(len(out)-len(dst), 0)
	case codec == format.Lz4Raw:
		n, err = lz4.UncompressBlock(src, dst)
	case codec == format.Lz4: // old files use it
		var framed bool
		n, framed = decompressHadoopLZ4(dst, src)
		if !framed { // old releases of Arrow wrote one bare block under the same name
			n, err = lz4.UncompressBlock(src, dst)
		}
	case codec == format.Brotli:
		n, err = readAllInto(dst, brotli.NewReader(bytes.NewReader(src)))
	case codec == format.Gzip:
		var r io.Reader
		if r, err = gzip.NewReader(bytes.NewReader(src)); err == nil {
			n, err = readAllInto(dst, r)
		}
	default:
		return fmt.Errorf("its compression, %v, is not supported", codec)
	}
	if err == nil && n != len(dst) {
		return fmt.Errorf("it does not unpack to the %d bytes that it claims", len(dst))
	}
	return err
}

// decompressHadoopLZ4 reads blocks. Each is its unpacked size, and then pieces
// that each follow their packed size.
func decompressHadoopLZ4(dst, src []byte) (n int, ok bool) {
	for blockEnd := int64(0); len(src) >= 4; {
		size := int64(binary.BigEndian.Uint32(src))
		src = src[4:]
		if int64(n) == blockEnd {
			blockEnd += size
			continue
		}
		if size > int64(len(src)) {
			return n, false
		}
		unpacked, err := lz4.UncompressBlock(src[:size], dst[n:])
		if err != nil {
			return n, false
		}
		n += unpacked
		src = src[size:]
	}
	return n, n == len(dst) && len(src) == 0
}

// readAllInto reads on past dst, since a checksum comes last.
func readAllInto(dst []byte, r io.Reader) (int, error) {
	n, err := io.ReadFull(r, dst)
	if err != nil {
		return n, err
	}
	more, err := io.Copy(io.Discard, io.LimitReader(r, 1))
	return n + int(more), err
}
