package suffixarray

// Fetch answers the requests to a band of shards. It writes the candidates in
// input order, in frames, in one section for each bin of minimizers.

import (
	"cmp"
	"encoding/binary"

	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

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
		c = appendCandidate(c[:0], request.place(), request.verdict().copies(), tokens, s.MinTokens)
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
		if err := r.open(p.shard()); err != nil {
			return nil, err
		}
	}
	for p >= r.next+place(len(r.sizes)) {
		if err := r.nextDocument(); err != nil {
			return nil, err
		}
	}
	skipped := p - r.next
	r.tokens = r.tokens[2*sum(r.sizes[:skipped]):]
	r.sizes = r.sizes[skipped:]
	r.next = p
	return r.tokens[:2*(int(r.sizes[0])+r.length-1)], nil
}

func (r *segmentReader) open(shard int) (err error) {
	r.close()
	r.file, err = r.task.Open(tokenFiles, shard)
	if err != nil {
		return err
	}
	r.in = r.file.Section(tokenSection)
	r.next = newPlace(shard, 0)
	r.sizes, r.records = nil, nil
	return nil
}

func (r *segmentReader) nextDocument() (err error) {
	if len(r.records) == 0 {
		r.records, err = r.frames.next(r.in)
		if err := cmp.Or(err, r.task.Err()); err != nil {
			return err
		}
	}
	take := func(n int) []byte {
		taken := r.records[:n]
		r.records = r.records[n:]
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
