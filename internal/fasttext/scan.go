package fasttext

import (
	"math/bits"
	"strings"
	"unicode/utf8"
)

const (
	fnvOffset     = 2166136261
	fnvPrime      = 16777619
	wordNgramBase = 116049371

	// batch is how many features are gathered before they are handed on.
	batch = 2048
)

// step is FNV-1a as fastText has it, with the byte sign-extended.
func step(h uint32, b byte) uint32 { return (h ^ uint32(int8(b))) * fnvPrime }

// Hash is the hash of words and character n-grams.
func Hash(s string) uint32 {
	h := uint32(fnvOffset)
	for i := range len(s) {
		h = step(h, s[i])
	}
	return h
}

// IsSpace reports whether fastText ends a word at r.
func IsSpace(r rune) bool {
	const spaces = 1<<' ' | 1<<'\t' | 1<<'\n' | 1<<'\v' | 1<<'\f' | 1<<'\r' | 1<<0
	return uint32(r) <= ' ' && uint64(spaces)>>uint(r)&1 != 0
}

// Scanner holds the buffers for scanning one text at a time. Its zero value is ready.
type Scanner struct {
	index    *Index
	emit     func([]uint32)
	features []uint32
	padded   []byte
	hashes   []uint32
}

// Scan calls emit with the rows of text, in fastText's order and in batches.
// The whole text is one line: a newline only ends a word.
func (s *Scanner) Scan(x *Index, text string, emit func(rows []uint32)) {
	s.index, s.emit, s.hashes = x, emit, s.hashes[:0]
	for i := 0; i < len(text); i++ {
		start, h := i, uint32(fnvOffset)
		for ; i < len(text) && !IsSpace(rune(text[i])); i++ {
			h = step(h, text[i])
		}
		if i > start {
			s.word(text[start:i], h)
		}
	}
	s.word(EndOfLine, Hash(EndOfLine))
	s.wordNgrams()
	s.flush()
}

func (s *Scanner) word(word string, h uint32) {
	x := s.index
	switch entry := x.find(word, h).entry; {
	case entry > x.words, entry == 0 && strings.HasPrefix(word, LabelPrefix):
		return // labels in the text are not features
	case entry > 0:
		s.add(entry - 1)
	}
	if x.wordNgrams > 1 {
		s.hashes = append(s.hashes, h)
	}
	if x.maxN > 0 && word != EndOfLine {
		s.padded = append(append(append(s.padded[:0], '<'), word...), '>')
		s.subwords(s.padded)
	}
}

// subwords adds the character n-grams of "<word>", but for the lone brackets.
func (s *Scanner) subwords(w []byte) {
	x := s.index
	for start := range len(w) - 1 {
		if !utf8.RuneStart(w[start]) {
			continue
		}
		h := uint32(fnvOffset)
		for i, n := start, 1; i < len(w) && n <= x.maxN; n++ {
			h = step(h, w[i])
			for i++; i < len(w) && !utf8.RuneStart(w[i]); i++ {
				h = step(h, w[i])
			}
			if n >= x.minN && (n > 1 || start > 0) {
				bucket, _ := bits.Mul64(x.reciprocal*uint64(h), x.buckets)
				s.add(x.words + uint32(bucket))
			}
		}
	}
}

func (s *Scanner) wordNgrams() {
	x := s.index
	for i, first := range s.hashes {
		h := uint64(int32(first))
		for _, next := range s.hashes[i+1 : min(i+x.wordNgrams, len(s.hashes))] {
			h = h*wordNgramBase + uint64(int32(next))
			s.add(x.words + uint32(h%x.buckets))
		}
	}
}

func (s *Scanner) add(feature uint32) {
	if s.features = append(s.features, feature); len(s.features) >= batch {
		s.flush()
	}
}

func (s *Scanner) flush() {
	s.emit(s.index.toRows(s.features))
	s.features = s.features[:0]
}
