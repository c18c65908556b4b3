package warc

import (
	"bytes"
	"crypto/sha1"
	"encoding/base32"
	"errors"
	"fmt"
	"math"
)

// skip passes over a faulty record, whose first n bytes hold no other.
func (r *Reader) skip(n int, fault error) error {
	room := r.MaxHeader + r.MaxBlock
	r.keep(n, room)
	found := r.seek(math.MaxInt64, room)
	switch raw := r.record.Raw; {
	case errors.Is(fault, ErrCut):
	case int64(len(raw)) < r.In.Offset()-r.record.Offset:
		return fmt.Errorf("%w: %w", ErrLost, fault)
	case !found && !bytes.HasSuffix(raw, []byte("\n")):
		return fmt.Errorf("%w: %w", ErrCut, fault)
	}
	return fault
}

// mend takes what was skipped after the header for the block, if that has the
// block's SHA-1, in base 32 as crawlers write it.
func (rec *Record) mend(headerSize int) bool {
	algorithm, want, _ := bytes.Cut(rec.digest, []byte(":"))
	if !is(algorithm, "sha1") || len(rec.Raw) < headerSize {
		return false
	}
	block, ended := bytes.CutSuffix(rec.Raw[headerSize:], []byte(trailer))
	if sum := sha1.Sum(block); !ended || !is(want, base32.StdEncoding.EncodeToString(sum[:])) {
		return false
	}
	rec.Raw = rec.Raw[:headerSize+len(block)]
	rec.Block = block
	rec.Length = int64(len(block))
	return true
}

// lastStart returns how much of a faulty header to skip. One that was cut runs
// into the next record's, which starts at the last version line.
func lastStart(header []byte) int {
	for end := len(header); ; {
		end = bytes.LastIndex(header[:end], []byte("WARC/"))
		if end <= 0 {
			return max(1, len(header)-lookahead)
		}
		if versionLine(header[end:]) {
			return end
		}
	}
}

// skipBlock passes over a block that is too large to hold, and keeps its start.
func (r *Reader) skipBlock(headerSize int) error {
	rec := &r.record
	room := headerSize + min(r.MaxBlock, keptBytes)
	r.keep(headerSize, room)
	start := r.In.Offset()

	// There is no going back, so pause at what may be the next record, and see
	// from there whether the length is credible.
	r.seek(rec.Length, room)
	rest := rec.Length - (r.In.Offset() - start)
	if rest > int64(r.MaxBlock) {
		if len(r.In.Peek(r.MaxBlock)) < r.MaxBlock || !discard(r.In, rest) {
			return errRemain(&r.record)
		}
		if _, err := r.blockEnd(0, 0); err != nil {
			return r.skip(0, err)
		}
	} else {
		end, err := r.blockEnd(0, int(rest))
		if err != nil {
			return r.skip(0, err)
		}
		r.In.Discard(end)
	}
	rec.Block = rec.Raw[headerSize:]
	return nil
}

// discard passes over n bytes, and reports whether there were as many.
func discard(in Input, n int64) bool {
	for n > 0 {
		step := int(min(int64(len(in.Peek(1))), n))
		if step == 0 {
			return false
		}
		in.Discard(step)
		n -= int64(step)
	}
	return true
}

// keep passes over n buffered bytes, and adds them to Raw while there is room.
func (r *Reader) keep(n, room int) {
	raw := &r.record.Raw
	*raw = append(*raw, r.In.Peek(n)[:min(n, max(room-len(*raw), 0))]...)
	r.In.Discard(n)
}

// seek keeps the bytes before the next record, but at most limit of them. It
// reports whether it found a record.
func (r *Reader) seek(limit int64, room int) bool {
	for limit > 0 {
		data := r.In.Peek(2 * lookahead)
		n := len(data)
		if n >= 2*lookahead {
			n -= lookahead // a version line may lie across the end
		}
		at := Find(data)
		if at >= 0 {
			n = at
		}
		n = int(min(int64(n), limit))
		r.keep(n, room)
		limit -= int64(n)
		if at >= 0 || len(data) == 0 {
			return n == at
		}
	}
	return false
}

// Find returns the offset of the first version line in data, or -1. It need not
// start a line, since what went before may have been cut.
func Find(data []byte) int {
	for at := 0; ; at++ {
		i := bytes.Index(data[at:], []byte("WARC/"))
		if i < 0 {
			return -1
		}
		at += i
		if versionLine(data[at:]) {
			return at
		}
	}
}

// versionLine reports whether data starts with a line such as "WARC/1.1".
func versionLine(data []byte) bool {
	line, _, ok := bytes.Cut(data[:min(len(data), 16)], []byte("\n"))
	line = trim(line)
	return ok && len(line) >= len("WARC/1.0") && is(line[:5], "WARC/") && len(bytes.Trim(line[5:], "0123456789.")) == 0
}

// startsWithVersion is like versionLine, but allows for data that ends early.
func startsWithVersion(data []byte) bool {
	const usual = "WARC/1.0\r\n"
	if len(data) < len(usual) {
		return versionLine(append(bytes.Clone(data), usual[len(data):]...))
	}
	return versionLine(data)
}

// lineEnds counts the CR and LF bytes that data starts with.
func lineEnds(data []byte) int { return len(data) - len(bytes.TrimLeft(data, "\r\n")) }
