package tokens

import (
	"math"
	"strings"
	"sync"

	"github.com/tiktoken-go/tokenizer/codec"
)

// A vocabulary is GPT-2's byte-pair encoding as a table of merges. A token's
// number is its rank: of all neighbours that can merge, the lowest goes first.
type vocabulary struct {
	size     [Vocabulary]uint8 // of each token, in bytes
	ofByte   [256]uint16
	ofBytes  [1 << 16]uint16 // the token of two bytes, or none
	joinable [1 << 16]bool   // whether any token has these two bytes side by side
	// merges is a cuckoo table, which can be read without a branch. Each side
	// scrambles a pair of tokens one-to-one: the upper half is its slot, and
	// the lower half is stored there above the merged token.
	merges [2][1 << 16]uint32
	words  []shortEntry // the normalised words that are one token
}

const none = math.MaxUint16

// The scrambling factors of the two sides, and their inverses modulo 2³².
const (
	scramble0, unscramble0 = 0x9e3779b1, 0x0e8b2f51
	scramble1, unscramble1 = 0x85ebca6b, 0xa5cb9243
)

var loadVocabulary = sync.OnceValue(func() *vocabulary {
	gpt2, v := codec.NewR50kBase(), new(vocabulary)
	for i := range 1 << 16 {
		v.ofBytes[i], v.merges[0][i], v.merges[1][i] = none, none, none
	}
	var pair []uint16
	for id := range uint16(Vocabulary) {
		token, err := gpt2.Decode([]uint{uint(id)})
		if err != nil {
			panic("tokens: GPT-2's vocabulary is incomplete: " + err.Error())
		}
		v.size[id] = uint8(len(token))
		if len(token) == 1 {
			v.ofByte[token[0]] = id
			continue
		}
		// The earlier merges leave two tokens: the pair that makes this one.
		pair = v.merge(pair[:0], view(token))
		v.addMerge(pair[0], pair[1], id)
		v.joinable[pairAt(view(token), int(v.size[pair[0]]))] = true
		if len(token) == 2 {
			v.ofBytes[pairAt(view(token), 1)] = id
		}
		word, ok := strings.CutPrefix(token, " ")
		if ok && len(word) <= shortKey && !strings.ContainsFunc(word, func(r rune) bool { return r < 'a' || r > 'z' }) {
			v.words = append(v.words, shortEntry{paddedKey(view(word)), shortValue{0: id, len(shortValue{}) - 1: 1}})
		}
	}
	return v
})

// pairAt returns the bytes on either side of offset i.
func pairAt(b []byte, i int) uint16 { return uint16(b[i-1]) | uint16(b[i])<<8 }

func (v *vocabulary) addMerge(left, right, merged uint16) {
	pair := uint32(left)<<16 | uint32(right)
	for side := 0; merged != none; side ^= 1 {
		h := pair * [...]uint32{scramble0, scramble1}[side]
		evicted := v.merges[side][h>>16]
		v.merges[side][h>>16] = h<<16 | uint32(merged)
		pair, merged = (h&^0xffff|evicted>>16)*[...]uint32{unscramble0, unscramble1}[side], uint16(evicted)
	}
}

// merged returns the token that two tokens merge into, or none.
func (v *vocabulary) merged(left, right uint16) uint32 {
	pair := uint32(left)<<16 | uint32(right)
	h0, h1 := pair*scramble0, pair*scramble1
	return min(v.merges[0][h0>>16]^h0<<16, v.merges[1][h1>>16]^h1<<16, none)
}
