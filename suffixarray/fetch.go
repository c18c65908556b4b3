package suffixarray

// Fetch answers the requests to a band of shards. It writes the candidates in
// input order, in frames, in one section for each bin of minimizers:
//
//	candidate = u64(place) u24(copies) u8(windows) u16(token)*

import (
	"cmp"
	"encoding/binary"

	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

// A candidate is a segment that may share windows with others, as it is stored.
type candidate []byte

const (
	candidateHeader = 12
	copiesBits      = 24
)

var le = binary.LittleEndian

func (c candidate) place() place   { return place(le.Uint64(c)) }
func (c candidate) copies() uint32 { return le.Uint32(c[8:]) % (1 << copiesBits) }
func (c candidate) windows() int   { return int(c[11]) }
func (c candidate) tokens() []byte { return c[candidateHeader:] }

// size needs only the header.
func (c candidate) size(length int) int { return candidateHeader + 2*(c.windows()+length-1) }

func (c candidate) window(i, length int) []byte { return c.tokens()[2*i:][:2*length] }

// minimizer is computed anew, as storing it would add a fifth to a compressed candidate.
func (c candidate) minimizer(length int) uint64 {
	m := newMinimizers(appendTokens(make([]uint16, 0, 64), c.window(0, length)), length)
	return spread(m.least)
}

// appendTokens decodes stored tokens.
func appendTokens(dst []uint16, stored []byte) []uint16 {
	for ; len(stored) >= 2; stored = stored[2:] {
		dst = append(dst, le.Uint16(stored))
	}
	return dst
}

func (s stage) fetch(t *phase.Task) error {
	frames := make([]frameWriter, bins(t.Layout))
	out, err := t.Create(candidateFiles, len(frames), bufferBytes(t))
	if err != nil {
		return err
	}
	defer out.Abort()
	for bin := range frames {
		frames[bin] = frameWriter{out: out, section: bin}
	}
	requests := spill.NewSorter(t.Dir, sorterBytes(t))
	defer requests.Close()
	if err := gatherMarks(t, requestFiles, requests); err != nil {
		return err
	}

	reader := segmentReader{task: t, length: s.MinTokens}
	defer reader.close()
	var c candidate
	var written int64
	for pair := range requests.Sorted {
		request := mark(pair)
		tokens, err := reader.read(request.place())
		if err != nil {
			return err
		}
		copies, windows := min(request.verdict().copies(), 1<<copiesBits-1), len(tokens)/2-s.MinTokens+1
		c = le.AppendUint64(c[:0], uint64(request.place()))
		c = append(le.AppendUint32(c, uint32(copies)|uint32(windows)<<copiesBits), tokens...)
		bin := &frames[sectionOf(c.minimizer(s.MinTokens))*len(frames)/maxPartitions]
		written += int64(len(c))
		bin.compress = written > reader.passed // under a byte a token is not worth the time
		bin.add(c)
	}
	if err := requests.Err(); err != nil {
		return err
	}
	for bin := range frames {
		frames[bin].flush()
	}
	return out.Commit()
}

// A segmentReader reads the tokens of segments, in input order.
type segmentReader struct {
	task   *phase.Task
	length int

	file   *spill.File
	in     *spill.Stream
	frames frameReader
	next   place // of the first of sizes
	passed int64 // tokens so far

	sizes, tokens []byte // what is left of the current document
	records       []byte // and of the frame after it
}

func (r *segmentReader) read(p place) (tokens []byte, err error) {
	if r.file == nil || r.next.shard() != p.shard() {
		r.close()
		if r.file, err = r.task.Open(tokenFiles, p.shard()); err != nil {
			return nil, err
		}
		r.in, r.next, r.sizes, r.records = r.file.Section(tokenSection), newPlace(p.shard(), 0), nil, nil
	}
	for p >= r.next+place(len(r.sizes)) {
		if err := r.nextDocument(); err != nil {
			return nil, err
		}
	}
	r.sizes, r.tokens, r.next = r.sizes[p-r.next:], r.tokens[2*sum(r.sizes[:p-r.next]):], p
	return r.tokens[:2*(int(r.sizes[0])+r.length-1)], nil
}

func (r *segmentReader) nextDocument() (err error) {
	if len(r.records) == 0 {
		r.records, err = r.frames.next(r.in)
		if err := cmp.Or(err, r.task.Err()); err != nil {
			return err
		}
	}
	take := func(n int) (taken []byte) {
		taken, r.records = r.records[:n], r.records[n:]
		return taken
	}
	r.next += place(len(r.sizes))
	segments, width := binary.Uvarint(r.records)
	take(width)
	r.sizes = take(int(segments))
	take(len(r.records) % 2)
	r.tokens = take(2 * (sum(r.sizes) + r.length - 1))
	r.passed += int64(len(r.tokens) / 2)
	return nil
}

func (r *segmentReader) close() {
	if r.file != nil {
		r.file.Close()
	}
}

func sum(sizes []byte) (windows int) {
	for _, size := range sizes {
		windows += int(size)
	}
	return windows
}
