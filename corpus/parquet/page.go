package parquet

import (
	"fmt"
	"hash/crc32"
	"math"
	"math/bits"
	"sync"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// A page ends with the row that brings it to either size.
const (
	pageBytes   = 1 << 20
	pageEntries = 20_000
)

// A page gathers entries of one leaf column.
type page struct {
	reps, defs []byte
	values     []byte // as scalar.appendPlain writes them
}

func (p *page) addLevels(rep, def byte) {
	p.reps, p.defs = append(p.reps, rep), append(p.defs, def)
}

func (p *page) full() bool { return len(p.values) >= pageBytes || len(p.defs) >= pageEntries }

func (p *page) reset() { p.reps, p.defs, p.values = p.reps[:0], p.defs[:0], p.values[:0] }

// chunkSize counts what some pages of a column hold.
type chunkSize struct {
	entries, nulls   int64
	unpacked, packed int64 // bytes, with the headers
}

func (c *chunkSize) add(other chunkSize) {
	*c = chunkSize{c.entries + other.entries, c.nulls + other.nulls, c.unpacked + other.unpacked, c.packed + other.packed}
}

// A packer turns pages into their stored form: version 1, PLAIN, zstd and a
// checksum, which every reader takes.
type packer struct {
	zstd                *zstd.Encoder
	levels, body, frame []byte
}

var packers = sync.Pool{New: func() any {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false), zstd.WithWindowSize(2*pageBytes))
	if err != nil {
		panic(err) // the options are constant
	}
	return &packer{zstd: encoder}
}}

// pack appends the stored form of p, a page of the leaf n, and empties p.
func (p *page) pack(dst []byte, n *node) ([]byte, chunkSize, error) {
	k := packers.Get().(*packer)
	defer packers.Put(k)
	defer p.reset()

	k.body = k.body[:0]
	if err := k.addLevels(p.reps, n.rep); err != nil {
		return dst, chunkSize{}, err
	}
	if err := k.addLevels(p.defs, n.def); err != nil {
		return dst, chunkSize{}, err
	}
	if n.elements[0].Type.V == format.Boolean {
		k.body = appendBits(k.body, p.values)
	} else {
		k.body = append(k.body, p.values...)
	}
	k.frame = k.zstd.EncodeAll(k.body, k.frame[:0])
	if max(len(k.body), len(k.frame), len(p.defs)) >= math.MaxInt32 {
		return dst, chunkSize{}, fmt.Errorf("a value of %q is too large for Parquet, whose pages hold 2 GiB", n.name())
	}
	nullCount := nulls(p.defs, n.def)
	header, err := thrift.Marshal(new(thrift.CompactProtocol), &format.PageHeader{
		Type:                 format.DataPage,
		UncompressedPageSize: int32(len(k.body)),
		CompressedPageSize:   int32(len(k.frame)),
		CRC:                  int32(crc32.ChecksumIEEE(k.frame)),
		DataPageHeader: thrift.New(format.DataPageHeader{
			NumValues:               int32(len(p.defs)),
			Encoding:                format.Plain,
			DefinitionLevelEncoding: format.RLE,
			RepetitionLevelEncoding: format.RLE,
			Statistics:              format.Statistics{NullCount: nullCount},
		}),
	})
	size := chunkSize{int64(len(p.defs)), nullCount, int64(len(header) + len(k.body)), int64(len(header) + len(k.frame))}
	return append(append(dst, header...), k.frame...), size, err
}

func nulls(defs []byte, most byte) (count int64) {
	for _, def := range defs {
		if def < most {
			count++
		}
	}
	return count
}

func (k *packer) addLevels(levels []byte, most byte) (err error) {
	if most == 0 {
		return nil
	}
	k.levels, err = (&rle.Encoding{BitWidth: bits.Len8(most)}).EncodeLevels(k.levels, levels)
	k.body = append(le.AppendUint32(k.body, uint32(len(k.levels))), k.levels...)
	return err
}

func appendBits(dst, booleans []byte) []byte {
	for i, b := range booleans {
		if i%8 == 0 {
			dst = append(dst, 0)
		}
		dst[len(dst)-1] |= b << (i % 8)
	}
	return dst
}
