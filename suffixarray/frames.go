package suffixarray

// GPT-2 spends up to two tokens on each byte of other scripts than the Latin, so
// tokens are stored in frames of whole records, which Zstandard may compress:
//
//	frame = uvarint(length<<1 | compressed) byte*
//
// A record is whole 16-bit words. Before compression, each word below 255 becomes
// one byte, and any other a byte of 255 and its own two. The densest text is made
// of such low tokens, and so compresses a fifth better in half the time.

import (
	"encoding/binary"
	"fmt"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/refinedweb-go/refinedweb/phase/spill"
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
	w.records = append(w.records, record...)
	if len(w.records) >= frameBytes {
		w.flush()
	}
}

func (w *frameWriter) flush() {
	if len(w.records) == 0 {
		return
	}
	frame, compressed := w.records, uint64(0)
	if w.compress {
		frame = compressor().EncodeAll(shorten(frame), w.records[:0])
		compressed = 1
	}
	w.out.Append(w.section, binary.AppendUvarint(nil, uint64(len(frame))<<1|compressed))
	w.out.Append(w.section, frame)
	w.records = w.records[:0]
}

// A frameReader holds the buffers for reading frames.
type frameReader struct{ stored, short, records []byte }

// next returns the records of a stream's next frame, valid until the next call.
func (r *frameReader) next(in *spill.Stream) (records []byte, err error) {
	header := in.Uvarint()
	r.stored = in.Next(r.stored[:0], int(header>>1))
	if in.Err() != nil || header&1 == 0 {
		return r.stored, in.Err()
	}
	r.short, err = decompressor().DecodeAll(r.stored, r.short[:0])
	if err != nil {
		return nil, fmt.Errorf("decompressing stored tokens: %w", err)
	}
	r.records = lengthen(r.records[:0], r.short)
	return r.records, nil
}

const escape = 255

func shorten(words []byte) []byte {
	short := make([]byte, 0, len(words)*3/2)
	for ; len(words) >= 2; words = words[2:] {
		if le.Uint16(words) < escape {
			short = append(short, words[0])
		} else {
			short = append(short, escape, words[0], words[1])
		}
	}
	return short
}

func lengthen(dst, short []byte) []byte {
	for len(short) > 0 {
		if short[0] == escape {
			dst = append(dst, short[1], short[2])
			short = short[3:]
		} else {
			dst = append(dst, short[0], 0)
			short = short[1:]
		}
	}
	return dst
}
