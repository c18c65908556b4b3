package parquet

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/s2"
	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
)

func TestLargePages(t *testing.T) {
	type row struct {
		Text *string `parquet:"text"`
	}
	rows, want := []row{{}}, []string(nil)
	for i := range 30 {
		want = append(want, strings.Repeat(fmt.Sprint("word ", i), 50_000))
		rows = append(rows, row{&want[i]})
	}
	for _, codec := range []compress.Codec{&pq.Snappy, &pq.Zstd, &pq.Uncompressed} {
		data := written(rows, pq.Compression(codec), pq.DataPageVersion(1), pq.PageBufferSize(4*largePageBytes),
			pq.DefaultEncodingFor(pq.ByteArray, &pq.Plain), pq.SkipPageBounds("text"), pq.DataPageStatistics(false))
		if got, report, err := salvage(t, source(data)); err != nil || report.Damaged != nil || !slices.Equal(got, want) {
			t.Errorf("%v: read %d texts, damage %v, error %v", codec, len(got), report.Damaged, err)
		}
		chunk := opened(data).Metadata().RowGroups[0].Columns[0].MetaData
		data[chunk.DataPageOffset+chunk.TotalCompressedSize-10] ^= 1
		wantError(t, source(data), "checksum")
	}
}

func streamed(block []byte, size int) ([]byte, error) {
	return io.ReadAll(newSnappyStream(func() *io.SectionReader { return io.NewSectionReader(bytes.NewReader(block), 0, int64(len(block))) }, size))
}

func TestSnappyCopiesFromAfar(t *testing.T) {
	noise := make([]byte, 3*snappyPiece)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	want := append(noise, noise[:64]...)
	block := []byte{0xc0, 0x80, 0x0c} // the length of want
	for piece := range slices.Chunk(noise, snappyPiece) {
		block = append(append(block, 61<<2, 0xff, 0xff), piece...)
	}
	block = le.AppendUint32(append(block, 63<<2|3), uint32(len(noise)))
	if got, err := streamed(block, len(want)); err != nil || !bytes.Equal(got, want) {
		t.Errorf("read %d of %d bytes, error %v", len(got), len(want), err)
	}
}

func FuzzSnappyStream(f *testing.F) {
	f.Add(s2.EncodeSnappy(nil, bytes.Repeat([]byte("a few words, "), 6000)))
	f.Add(s2.EncodeSnappy(nil, []byte(everyType)))
	f.Fuzz(func(t *testing.T, block []byte) {
		size, err := s2.DecodedLen(block)
		if err != nil || size > 1<<20 {
			return
		}
		got, err := streamed(block, size)
		if want, invalid := s2.Decode(nil, block); invalid == nil && (err != nil || !bytes.Equal(got, want)) {
			t.Errorf("read %d of %d bytes, error %v", len(got), len(want), err)
		}
	})
}
