package fasttext

import (
	"iter"
	"math"
	"strings"
	"unicode/utf8"
)

// A text is scanned in batches, one step after another, so that the processor
// can wait for many reads of the model at once. This beats a cache of words,
// whose every probe is such a wait.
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
	index      *Index
	emit       func([]uint32)
	tokens     []token
	padded     []byte
	hashes     []uint32 // of character n-grams, with gaps for known words
	known      []known
	wordHashes []uint32 // of the whole text, if the model has word n-grams
}

type token struct {
	text  string
	hash  uint32
	ascii bool
	first slot // where the search for it starts
}

// known is a word of the dictionary, and its gap in Scanner.hashes.
type known struct{ at, feature uint32 }

// NewScanner returns a scanner for the indexed model.
func (x *Index) NewScanner() *Scanner { return &Scanner{index: x} }

// Scan calls emit with the rows of text, in fastText's order and in batches.
// The whole text is one line: a newline only ends a word.
func (s *Scanner) Scan(text string, emit func(rows []uint32)) {
	s.emit, s.wordHashes = emit, s.wordHashes[:0]
	for more := true; more; {
		text = s.split(text)
		if more = text != ""; !more {
			s.tokens = append(s.tokens, token{text: EndOfLine, hash: Hash(EndOfLine)})
		}
		for i := range s.tokens {
			s.tokens[i].first = *s.index.slot(s.tokens[i].hash)
		}
		for i := range s.tokens {
			s.word(&s.tokens[i])
		}
		s.flush()
		clear(s.tokens) // so as not to pin the text
	}
	s.wordNgrams()
}

// split sets s.tokens to the first words of text, and returns the rest.
func (s *Scanner) split(text string) string {
	tokens, i := s.tokens[:0], 0
	for ; i < len(text) && len(tokens) < batchWords; i++ {
		start, h, union := i, uint32(fnvOffset), byte(0)
		for ; i < len(text) && (text[i] > ' ' || !IsSpace(rune(text[i]))); i++ {
			h, union = step(h, text[i]), union|text[i]
		}
		if i > start {
			tokens = append(tokens, token{text: text[start:i], hash: h, ascii: union < utf8.RuneSelf})
		}
	}
	s.tokens = tokens
	return text[min(i, len(text)):]
}

func (s *Scanner) word(t *token) {
	x := s.index
	var entry uint32
	if t.first.entry != 0 {
		entry = x.find(t.text, t.hash).entry
	}
	switch {
	case entry > x.words, entry == 0 && strings.HasPrefix(t.text, LabelPrefix):
		return // labels in the text are not features
	case entry > 0:
		s.known = append(s.known, known{uint32(len(s.hashes)), entry - 1})
		s.hashes = append(s.hashes, 0)
	}
	if x.wordNgrams > 1 {
		s.wordHashes = append(s.wordHashes, t.hash)
	}
	if x.maxN == 0 || t.text == EndOfLine {
		return
	}
	if t.ascii && x.maxN == 4 && x.minN <= 2 && len(t.text) >= 2 && len(t.text) <= batchBytes {
		s.hashes = x.asciiSubwords(s.hashes, t.text)
		return
	}
	s.padded = append(append(append(s.padded[:0], '<'), t.text...), '>')
	for from := 0; from <= len(t.text); from += batchBytes {
		s.hashes = x.subwords(s.hashes, s.padded, from, min(from+batchBytes, len(t.text)+1))
		if len(s.hashes) >= 4*batchBytes {
			s.flush()
		}
	}
}

func (s *Scanner) flush() {
	x := s.index
	remainders(s.hashes, x.words, x.buckets, math.MaxUint32/x.buckets)
	for _, k := range s.known {
		s.hashes[k.at] = k.feature
	}
	s.emit(x.toRows(s.hashes))
	s.hashes, s.known = s.hashes[:0], s.known[:0]
}

func (s *Scanner) wordNgrams() {
	x, features := s.index, s.hashes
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
