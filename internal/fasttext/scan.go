package fasttext

import (
	"iter"
	"math"
	"strings"
)

// A text is scanned in batches, one step after another, so that the processor
// can wait for many reads of the model at once.
const (
	batchWords = 128
	batchBytes = 1024 // of a long word
)

// IsSpace reports whether fastText ends a word at r.
func IsSpace(r rune) bool {
	const spaces = 1<<' ' | 1<<'\t' | 1<<'\n' | 1<<'\v' | 1<<'\f' | 1<<'\r' | 1<<0
	return uint32(r) <= ' ' && uint64(spaces)>>(r&63)&1 != 0
}

// Words yields the words of text, as fastText splits them.
func Words(text string) iter.Seq[string] { return strings.FieldsFuncSeq(text, IsSpace) }

// Scanner finds the rows of one text at a time.
type Scanner struct {
	index *Index
	emit  func([]uint32)

	words      []word
	entries    []uint64 // of the words
	padded     []byte
	hashes     []uint32 // of character n-grams, with gaps for known words
	known      []known
	wordHashes []uint32 // of the whole text, if the model has word n-grams

	vector vectorScanner
}

type word struct {
	text string
	hash uint32
}

// known is a word of the dictionary, and its gap in Scanner.hashes.
type known struct{ at, feature uint32 }

// NewScanner returns a scanner for the indexed model.
func (x *Index) NewScanner() *Scanner { return &Scanner{index: x} }

// Scan calls emit with the rows of text, in fastText's order and in batches.
// The whole text is one line: a newline only ends a word.
func (s *Scanner) Scan(text string, emit func(rows []uint32)) {
	s.emit = emit
	s.wordHashes = s.wordHashes[:0]
	for text != "" {
		features, rest := s.vector.scan(s.index, text)
		if len(rest) < len(text) {
			emit(s.index.toRows(features))
			text = rest
		} else {
			text = s.scanWords(text)
		}
	}
	s.scanWords(EndOfLine)
	s.wordNgrams()
}

// scanWords emits the rows of the first words of text, and returns the rest.
func (s *Scanner) scanWords(text string) string {
	rest := s.split(text)
	s.entries = s.entries[:0]
	for _, w := range s.words {
		s.entries = append(s.entries, wordKey(w.text))
	}
	s.index.dictionary.lookUp(s.entries)
	for i, w := range s.words {
		s.add(w, uint32(s.entries[i]))
	}
	s.flush()
	clear(s.words) // so as not to pin the text
	return rest
}

// split sets s.words to the first words of text, and returns the rest.
func (s *Scanner) split(text string) string {
	words := s.words[:0]
	i := 0
	for ; i < len(text) && len(words) < batchWords; i++ {
		start := i
		hash := uint32(fnvOffset)
		for ; i < len(text) && (text[i] > ' ' || !IsSpace(rune(text[i]))); i++ {
			hash = step(hash, text[i])
		}
		if i > start {
			words = append(words, word{text[start:i], hash})
		}
	}
	s.words = words
	return text[min(i, len(text)):]
}

// add notes the features of a word, whose entry in the dictionary counts from 1.
func (s *Scanner) add(w word, entry uint32) {
	x := s.index
	switch {
	case entry > x.words, entry == 0 && strings.HasPrefix(w.text, LabelPrefix):
		return // labels in the text are not features
	case entry > 0:
		s.known = append(s.known, known{uint32(len(s.hashes)), entry - 1})
		s.hashes = append(s.hashes, 0)
	}
	if x.wordNgrams > 1 {
		s.wordHashes = append(s.wordHashes, w.hash)
	}
	if x.maxN == 0 || w.text == EndOfLine {
		return
	}
	s.padded = append(s.padded[:0], '<')
	s.padded = append(s.padded, w.text...)
	s.padded = append(s.padded, '>')
	for from := 0; from <= len(w.text); from += batchBytes {
		s.hashes = x.subwords(s.hashes, s.padded, from, min(from+batchBytes, len(w.text)+1))
		if len(s.hashes) >= 4*batchBytes {
			s.flush()
		}
	}
}

func (s *Scanner) flush() {
	x := s.index
	toBuckets(s.hashes, x.words, x.buckets)
	for _, k := range s.known {
		s.hashes[k.at] = k.feature
	}
	s.emit(x.toRows(s.hashes))
	s.hashes = s.hashes[:0]
	s.known = s.known[:0]
}

// toBuckets replaces each hash by base + hash%buckets, without dividing.
// By this reciprocal the quotient is at most one short.
func toBuckets(hashes []uint32, base, buckets uint32) {
	reciprocal := uint64(math.MaxUint32 / buckets)
	for i, h := range hashes {
		r := h - uint32(uint64(h)*reciprocal>>32)*buckets
		hashes[i] = base + min(r, r-buckets)
	}
}

func (s *Scanner) wordNgrams() {
	x := s.index
	features := s.hashes
	for i, first := range s.wordHashes {
		h := uint64(int32(first))
		for _, next := range s.wordHashes[i+1 : min(i+x.wordNgrams, len(s.wordHashes))] {
			h = h*wordNgramBase + uint64(int32(next))
			features = append(features, x.words+uint32(h%uint64(x.buckets)))
		}
		if len(features) >= batchWords || i == len(s.wordHashes)-1 {
			s.emit(x.toRows(features))
			features = features[:0]
		}
	}
	s.hashes = features
}
