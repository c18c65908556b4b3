package suffixarray

// Scan numbers a shard's segments from 0, and writes two files. The seeds are
// pairs, in 256 sections by minimizer:
//
//	32 more bits of the minimizer, 56 of a hash of the tokens, 40 of the number
//
// The token file has a section of tokens in frames, for the documents that have
// segments, and one of outlines. Those of a protected shard are in names.go.
//
//	tokens  = sizes u8(0)? u16(token)*     of even length
//	outline = uvarint(bytes of text) sizes uvarint(bytes of counts) counts
//	sizes   = uvarint(segments) u8(windows in a segment)*
//	counts  = uvarint(tokens in a stretch)*

import (
	"cmp"
	"encoding/binary"
	"errors"
	"iter"

	"github.com/zeebo/xxh3"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

const (
	tokenSection = iota
	outlineSection
)

var errTooLarge = errors.New("the corpus has more than 2^40 segments, some 17 trillion tokens: deduplicate it in parts")

// scanned is one document's part of the files.
type scanned struct {
	seeds           []seed
	tokens, outline []byte
	textBytes       int
}

type seed struct {
	spill.Pair // without the segment's number
	section    uint8
}

func (s stage) Scan(t *phase.Task, in iter.Seq[refinedweb.Document]) error {
	seeds, err := t.Create(seedFiles, maxPartitions, bufferBytes(t))
	if err != nil {
		return err
	}
	defer seeds.Abort()
	texts, err := t.Create(tokenFiles, 2, min(bufferBytes(t), 1<<20))
	if err != nil {
		return err
	}
	defer texts.Abort()

	scanners := make([]scanner, t.Workers())
	for i := range scanners {
		scanners[i] = scanner{task: t, tokeniser: s.tokeniser(t.Protected || t.Layout.Protected > 0), length: s.MinTokens}
	}
	scan := func(worker int, doc refinedweb.Document) scanned { return scanners[worker].scan(doc) }
	frames := frameWriter{out: texts, section: tokenSection}
	var number uint64
	var textBytes, tokenBytes int64
	for doc := range phase.Map(t, in, scan) {
		if number+uint64(len(doc.seeds)) > maxSegments {
			return errTooLarge
		}
		for _, seed := range doc.seeds {
			seeds.AppendPair(int(seed.section), spill.Pair{Key: seed.Key, Value: seed.Value | number})
			number++
		}
		// Most tokens take less room than their text, and compress too little to pay.
		textBytes += int64(doc.textBytes)
		tokenBytes += int64(len(doc.tokens))
		frames.compress = 4*tokenBytes > 3*textBytes
		frames.add(doc.tokens)
		texts.Append(outlineSection, doc.outline)
		if t.Protected && len(doc.seeds) == 0 {
			t.Notes().Count(tooShortCounter, 1)
		}
		if err := cmp.Or(seeds.Err(), texts.Err()); err != nil {
			return err
		}
	}
	if err := t.Err(); err != nil {
		return err
	}
	frames.flush()
	return cmp.Or(seeds.Commit(), texts.Commit())
}

// A scanner is one worker's buffers.
type scanner struct {
	task      *phase.Task
	tokeniser tokeniser
	length    int // of a window

	tokens        []uint16
	segments      []segment
	sizes, counts []byte
}

func (sc *scanner) scan(doc refinedweb.Document) scanned {
	text := doc.Text
	if !sc.task.Protected && phase.IsMarkedDuplicate(doc) {
		text = ""
		if sc.task.Layout.Protected > 0 {
			sc.task.Notes().Count(uncheckedCounter, 1)
		}
	}
	sc.tokens, sc.counts = sc.tokeniser.encode(sc.tokens[:0], sc.counts[:0], text)
	if group := sc.task.Group(doc); group != "" {
		permute(sc.tokens, xxh3.HashString(group))
	}
	sc.segments = appendSegments(sc.segments[:0], sc.tokens, sc.length)
	sc.sizes = binary.AppendUvarint(sc.sizes[:0], uint64(len(sc.segments)))
	for _, seg := range sc.segments {
		sc.sizes = append(sc.sizes, byte(seg.windows))
	}

	out := scanned{textBytes: len(text)}
	if !sc.task.Protected {
		out.outline = sc.outline(text)
	} else if len(sc.segments) > 0 {
		out.outline = appendProtectedOutline(nil, len(sc.segments), doc.Name())
	}
	if len(sc.segments) > 0 {
		out.tokens = sc.record()
		out.seeds = sc.seeds(out.tokens[len(out.tokens)-2*len(sc.tokens):])
	}
	return out
}

// permute renumbers tokens by a permutation that key picks, so that texts with
// different keys share no run.
func permute(tokens []uint16, key uint64) {
	for i, token := range tokens {
		token = (token ^ uint16(key)) * (uint16(key>>16) | 1)
		token ^= token >> 7
		tokens[i] = (token + uint16(key>>32)) * (uint16(key>>48) | 1)
	}
}

func (sc *scanner) outline(text string) []byte {
	outline := make([]byte, 0, 2*binary.MaxVarintLen32+len(sc.sizes)+len(sc.counts))
	outline = binary.AppendUvarint(outline, uint64(len(text)))
	outline = append(outline, sc.sizes...)
	outline = binary.AppendUvarint(outline, uint64(len(sc.counts)))
	return append(outline, sc.counts...)
}

// record returns the document's part of the section of tokens.
func (sc *scanner) record() []byte {
	header := len(sc.sizes) + len(sc.sizes)%2
	record := make([]byte, header, header+2*len(sc.tokens))
	copy(record, sc.sizes)
	return appendStored(record, sc.tokens)
}

// seeds returns those of the segments, given the tokens as they are stored.
func (sc *scanner) seeds(stored []byte) []seed {
	seeds := make([]seed, len(sc.segments))
	for i, seg := range sc.segments {
		hash := xxh3.Hash(stored[2*seg.start : 2*(seg.start+seg.windows+sc.length-1)])
		seeds[i] = seed{
			Key: seg.minimizer<<partitionBits&^(1<<32-1) | hash>>32, Value: hash << segmentBits,
			section: uint8(sectionOf(seg.minimizer)),
		}
	}
	return seeds
}
