package suffixarray

// Scan numbers a shard's segments from 0, and writes two files. The seeds are
// pairs, in 256 sections by minimizer:
//
//	32 more bits of the minimizer, 56 of a hash of the tokens, 40 of the number
//
// The token file has a section of tokens in frames, for the documents that have
// segments, and one of outlines, for all that are not protected:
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
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/tokens"
	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

const (
	tokenSection = iota
	outlineSection
)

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
	frames := frameWriter{out: texts, section: tokenSection}
	var number uint64
	var textBytes, tokenBytes int64
	for doc := range phase.Map(t, in, func(worker int, doc refinedweb.Document) scanned {
		return scanners[worker].scan(s.text(t, doc), s.MinTokens)
	}) {
		if number+uint64(len(doc.seeds)) > maxSegments {
			return errTooLarge
		}
		for _, seed := range doc.seeds {
			seeds.AppendPair(int(seed.section), spill.Pair{Key: seed.Key, Value: seed.Value | number})
			number++
		}
		// English tokens take half the room of their text, and compress too little to pay.
		textBytes, tokenBytes = textBytes+int64(doc.textBytes), tokenBytes+int64(len(doc.tokens))
		frames.compress = 4*tokenBytes > 3*textBytes
		frames.add(doc.tokens)
		if !t.Protected {
			texts.Append(outlineSection, doc.outline)
		} else if len(doc.seeds) == 0 {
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

// text returns what the stage compares of a document. When it annotates, that is
// nothing of one that an earlier stage has marked to go: the copy would make a
// duplicate of all of its survivor.
func (s stage) text(t *phase.Task, doc refinedweb.Document) string {
	if s.Annotate && !t.Protected {
		for _, mark := range []string{"copies_duplicate", "minhash_duplicate"} {
			if goes, _ := doc.Fields.Get(mark); goes == "true" {
				return ""
			}
		}
	}
	return doc.Text
}

var errTooLarge = errors.New("the corpus has more than 2^40 segments, some 17 trillion tokens: deduplicate it in parts")

// A scanner is one worker's buffers.
type scanner struct {
	tokens        []uint16
	segments      []segment
	sizes, counts []byte
}

func (sc *scanner) scan(text string, length int) scanned {
	sc.tokens, sc.counts = sc.tokens[:0], sc.counts[:0]
	for _, stretch := range tokens.Stretches(text) {
		before := len(sc.tokens)
		sc.tokens = tokens.Append(sc.tokens, stretch)
		sc.counts = binary.AppendUvarint(sc.counts, uint64(len(sc.tokens)-before))
	}
	sc.segments = slices.AppendSeq(sc.segments[:0], segments(sc.tokens, length))
	sc.sizes = binary.AppendUvarint(sc.sizes[:0], uint64(len(sc.segments)))
	for _, seg := range sc.segments {
		sc.sizes = append(sc.sizes, byte(seg.windows))
	}

	outline := make([]byte, 0, 2*binary.MaxVarintLen64+len(sc.sizes)+len(sc.counts))
	outline = append(binary.AppendUvarint(outline, uint64(len(text))), sc.sizes...)
	doc := scanned{textBytes: len(text), outline: append(binary.AppendUvarint(outline, uint64(len(sc.counts))), sc.counts...)}
	if len(sc.segments) == 0 {
		return doc
	}

	doc.tokens = make([]byte, len(sc.sizes)+len(sc.sizes)%2+2*len(sc.tokens))
	copy(doc.tokens, sc.sizes)
	encoded := doc.tokens[len(doc.tokens)-2*len(sc.tokens):]
	for i, token := range sc.tokens {
		le.PutUint16(encoded[2*i:], token)
	}
	doc.seeds = make([]seed, len(sc.segments))
	for i, seg := range sc.segments {
		hash := xxh3.Hash(encoded[2*seg.start : 2*(seg.start+seg.windows+length-1)])
		doc.seeds[i] = seed{
			Pair:    spill.Pair{Key: seg.minimizer<<partitionBits&^(1<<32-1) | hash>>32, Value: hash << segmentBits},
			section: uint8(sectionOf(seg.minimizer)),
		}
	}
	return doc
}
