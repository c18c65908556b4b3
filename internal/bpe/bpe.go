// Package bpe is byte-pair encoding, for package tokenizer and for deduplication.
//
// A piece of text starts as a row of symbols: its bytes, or its characters. Of
// all neighbours that the model has a merge for, the pair whose merge is listed
// first is joined, the leftmost on a tie, until no pair is left. A [Model] holds
// the merges, a [Merger] applies them, and a [Cache] spares most words that work.
package bpe

import (
	"errors"
	"fmt"
	"math"
	"unicode/utf8"
)

const (
	tokenBits = 20
	// MaxTokens bounds a model's vocabulary.
	MaxTokens = 1<<tokenBits - 1
	// MaxMerges bounds its merges.
	MaxMerges = noRank
	// None stands for a token that the vocabulary lacks.
	None = math.MaxUint32
)

// A Merge joins two neighbouring tokens into a third.
type Merge struct{ Left, Right, Merged uint32 }

// A Vocabulary is what a model is built from.
type Vocabulary struct {
	// Texts gives the bytes that each token stands for, by its id.
	Texts []string
	// Merges are in order of rank. Of two for one pair, the later counts.
	Merges []Merge
	// Bytes gives the token of each byte, or None.
	Bytes [256]uint32
	// Characters, unless it is nil, makes characters the symbols. One that it
	// lacks falls back on the tokens of its bytes, which are in no merge.
	Characters map[rune]uint32
	// Unknown stands for a symbol that has no token, and is in no merge. If it
	// is None, such a symbol is left out.
	Unknown uint32
	// FuseUnknown makes one Unknown stand for a whole run of such symbols.
	FuseUnknown bool
}

// A Model is a vocabulary ready for merging. It is safe for concurrent use.
type Model struct {
	Vocabulary
	pairs    pairTable
	symbols  []uint16       // by token, how many it is made of
	joinable *[1 << 16]bool // by two bytes, whether a token can span them

	// If the symbols are bytes and each has a token, byteRanks gives the ranks
	// of their merges, from a denser table than pairs.
	plainBytes bool
	byteRanks  *[1 << 16]uint32
}

// New builds a model. It keeps v's slices and map.
func New(v Vocabulary) (*Model, error) {
	if len(v.Texts) > MaxTokens || len(v.Merges) > MaxMerges {
		return nil, fmt.Errorf("it has %d tokens and %d merges, and the limits are %d and %d", len(v.Texts), len(v.Merges), MaxTokens, MaxMerges)
	}
	m := newModel(v, len(v.Merges))
	for _, merge := range v.Merges {
		if len(v.Texts[merge.Merged]) > math.MaxUint16 {
			return nil, errors.New("it has a token of over 65,535 bytes")
		}
		m.add(merge)
	}
	m.Merges = nil
	m.joinAroundUnknown()
	return m, nil
}

// newModel returns a model with room for so many merges, and none yet.
func newModel(v Vocabulary, merges int) *Model {
	memory := newArena(512<<10 + pairTableBytes*merges)
	m := &Model{
		Vocabulary: v,
		pairs:      newPairTable(&memory, merges),
		joinable:   (*[1 << 16]bool)(take[bool](&memory, 1<<16)),
		byteRanks:  (*[1 << 16]uint32)(take[uint32](&memory, 1<<16)),
		symbols:    make([]uint16, len(v.Texts)),
	}
	for token := range m.symbols {
		m.symbols[token] = 1
	}
	for pair := range m.byteRanks {
		m.byteRanks[pair] = noRank
	}
	return m
}

// add gives the model a merge that ranks after all that it has.
func (m *Model) add(merge Merge) {
	rank := m.pairs.add(merge)

	left, right := m.Texts[merge.Left], m.Texts[merge.Right]
	m.joinable[bytePair(left[len(left)-1], right[0])] = true
	size := len(left) + len(right)
	if size == 2 {
		m.byteRanks[bytePair(left[0], right[0])] = rank
	}
	if m.Characters != nil {
		size = utf8.RuneCountInString(m.Texts[merge.Merged])
	}
	m.symbols[merge.Merged] = uint16(size)
}

// joinAroundUnknown forbids cuts inside a character that is a symbol, and beside
// a symbol that may have no token: its neighbours meet if it is left out.
func (m *Model) joinAroundUnknown() {
	var unknown [256]bool
	anyUnknown := false
	for b, token := range m.Bytes {
		_, isSymbol := m.Characters[rune(b)]
		inText := b < 0xc0 || 0xc2 <= b && b <= 0xf4 // the others are in no UTF-8
		unknown[b] = inText && token == None && (b >= utf8.RuneSelf || !isSymbol)
		anyUnknown = anyUnknown || unknown[b]
	}
	m.plainBytes = m.Characters == nil && !anyUnknown
	for pair := range m.joinable {
		first, second := byte(pair), byte(pair>>8)
		if unknown[first] || unknown[second] || m.Characters != nil && (anyUnknown || !utf8.RuneStart(second)) {
			m.joinable[pair] = true
		}
	}
}

func bytePair(first, second byte) uint16 { return uint16(first) | uint16(second)<<8 }

// Joinable reports whether a token can span two neighbouring bytes. If not, a
// piece that is cut between them has the tokens of its two halves.
func (m *Model) Joinable(first, second byte) bool { return m.joinable[bytePair(first, second)] }

// appendSymbols appends the tokens that text starts as.
func (m *Model) appendSymbols(dst []uint32, text []byte) []uint32 {
	pending := false // whether an Unknown is owed
	for len(text) > 0 {
		token, size := m.firstSymbol(text)
		symbol := text[:size]
		text = text[size:]
		if token == None && m.Characters != nil && m.hasBytes(symbol) {
			for _, b := range symbol {
				dst = append(dst, m.Bytes[b])
			}
			continue
		}
		if pending && (token != None || !m.FuseUnknown) {
			dst = append(dst, m.Unknown)
		}
		pending = token == None && m.Unknown != None
		if token != None {
			dst = append(dst, token)
		}
	}
	if pending {
		dst = append(dst, m.Unknown)
	}
	return dst
}

func (m *Model) firstSymbol(text []byte) (token uint32, size int) {
	if m.Characters == nil {
		return m.Bytes[text[0]], 1
	}
	r, size := utf8.DecodeRune(text)
	if token, ok := m.Characters[r]; ok {
		return token, size
	}
	return None, size
}

func (m *Model) hasBytes(text []byte) bool {
	for _, b := range text {
		if m.Bytes[b] == None {
			return false
		}
	}
	return true
}
