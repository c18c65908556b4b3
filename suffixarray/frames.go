package suffixarray

// GPT-2 spends up to two tokens on each byte of other scripts than the Latin, so
// tokens are stored in frames of whole records, which Zstandard may compress:
//
//	frame = uvarint(length<<1 | compressed) byte*

import (
	"encoding/binary"
	"fmt"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/refinedweb-go/refinedweb/internal/spill"
)

const frameBytes = 32 << 10

// Neither constructor fails with these options, and spill files have checksums of their own.
var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(2*frameBytes), zstd.WithEncoderCRC(false))
		return e
	})
	decompressor = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(0))
		return d
	})
)

// A frameWriter gathers the records of one section. Flush it before the commit.
type frameWriter struct {
	out      *spill.Writer
	section  int
	compress bool
	records  []byte
}

func (w *frameWriter) add(record []byte) {
	if w.records = append(w.records, record...); len(w.records) >= frameBytes {
		w.flush()
	}
}

func (w *frameWriter) flush() {
	if len(w.records) == 0 {
		return
	}
	frame, compressed := w.records, uint64(0)
	if w.compress {
		frame, compressed = compressor().EncodeAll(frame, make([]byte, 0, len(frame)/2)), 1
	}
	w.out.Append(w.section, binary.AppendUvarint(nil, uint64(len(frame))<<1|compressed))
	w.out.Append(w.section, frame)
	w.records = w.records[:0]
}

// A frameReader holds the buffers for reading frames.
type frameReader struct {
	stored, records []byte
	compressed      bool // the last one was
}

// next returns the records of a stream's next frame, valid until the next call.
func (r *frameReader) next(in *spill.Stream) (records []byte, err error) {
	header := in.Uvarint()
	r.stored, r.compressed = in.Next(r.stored[:0], int(header>>1)), header&1 == 1
	if in.Err() != nil || !r.compressed {
		return r.stored, in.Err()
	}
	if r.records, err = decompressor().DecodeAll(r.stored, r.records[:0]); err != nil {
		return nil, fmt.Errorf("decompressing stored tokens: %w", err)
	}
	return r.records, nil
}
