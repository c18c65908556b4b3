package suffixarray

// Fetch answers the requests to a band of shards. It writes one section for each
// partition, in input order:
//
//	candidate = u64(place) u32(minimizer) u24(copies) u8(windows) u16(token)*

import (
	"cmp"
	"encoding/binary"

	"github.com/refinedweb-go/refinedweb/internal/phase"
	"github.com/refinedweb-go/refinedweb/internal/spill"
)

// A candidate is a segment that may share windows with others, as it is stored.
type candidate []byte

const candidateHeader = 16

var le = binary.LittleEndian

func (c candidate) place() place      { return place(le.Uint64(c)) }
func (c candidate) minimizer() uint32 { return le.Uint32(c[8:]) }
func (c candidate) copies() uint32    { return le.Uint32(c[12:]) % (1 << copiesBits) }
func (c candidate) windows() int      { return int(c[15]) }
func (c candidate) tokens() []byte    { return c[candidateHeader:] }

func (c candidate) window(i, length int) []byte { return c.tokens()[2*i:][:2*length] }

// readCandidates calls use on each candidate of a stream, in a buffer that it reuses.
func readCandidates(in *spill.Stream, length int, use func(candidate)) {
	for c := candidate(nil); in.More(); use(c) {
		if c = in.Next(c[:0], candidateHeader); in.Err() != nil {
			return
		}
		if c = in.Next(c, 2*(c.windows()+length-1)); in.Err() != nil {
			return
		}
	}
}

func (s stage) fetch(t *phase.Task) error {
	out, err := t.Create(candidateFiles, partitions(t.Layout), bufferBytes(t))
	if err != nil {
		return err
	}
	defer out.Abort()
	requests := spill.NewSorter(t.Dir, sorterBytes(t))
	defer requests.Close()
	err = gather(t, requestFiles, partitions(t.Layout), t.Index, t.Index+1, func(_ int, in *spill.Stream) {
		for request := range in.Pairs {
			requests.Add(request)
		}
	})
	if err != nil {
		return err
	}

	reader := segmentReader{task: t, length: s.MinTokens}
	defer reader.close()
	var c []byte
	for request := range requests.Sorted {
		tokens, err := reader.read(place(request.Key))
		if err != nil {
			return err
		}
		windows := len(tokens)/2 - s.MinTokens + 1
		c = le.AppendUint32(le.AppendUint64(c[:0], request.Key), uint32(request.Value>>32))
		c = le.AppendUint32(c, uint32(request.Value%(1<<copiesBits))|uint32(windows)<<copiesBits)
		c = append(c, tokens...)
		out.Append(int(request.Value>>copiesBits%maxPartitions), c)
	}
	if err := requests.Err(); err != nil {
		return err
	}
	return out.Commit()
}

// A segmentReader reads the tokens of segments, in input order.
type segmentReader struct {
	task   *phase.Task
	length int

	file *spill.File
	in   *spill.Stream
	next place // of the first of sizes

	sizes, tokens       []byte // what is left of the current document
	sizesBuf, tokensBuf []byte
}

func (r *segmentReader) read(p place) ([]byte, error) {
	if r.file == nil || r.next.shard() != p.shard() {
		r.close()
		var err error
		if r.file, err = r.task.Open(tokenFiles, p.shard()); err != nil {
			return nil, err
		}
		r.in, r.next, r.sizes = r.file.Section(tokenSection), newPlace(p.shard(), 0), nil
	}
	for p >= r.next+place(len(r.sizes)) {
		r.next += place(len(r.sizes))
		r.sizesBuf = readSizes(r.sizesBuf[:0], r.in)
		r.tokensBuf = r.in.Next(r.tokensBuf[:0], 2*(sum(r.sizesBuf)+r.length-1))
		if err := cmp.Or(r.in.Err(), r.task.Err()); err != nil {
			return nil, err
		}
		r.sizes, r.tokens = r.sizesBuf, r.tokensBuf
	}
	r.sizes, r.tokens, r.next = r.sizes[p-r.next:], r.tokens[2*sum(r.sizes[:p-r.next]):], p
	return r.tokens[:2*(int(r.sizes[0])+r.length-1)], nil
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
