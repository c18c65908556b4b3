package minhash

// GPT-2 spells most scripts in pieces of characters. Five tokens are four English
// words but less than one Korean syllable, and any two long Korean, Tamil or
// Georgian texts share most of their shingles. So pieces are joined into units of
// about five, which makes a shingle as telling as in English.
//
// A unit ends with a whole token, or where a hash of its last few pieces says. So
// an edit moves only the ends near it.

import (
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb/internal/bpe"
)

const piecesPerUnit = 5

// pieceTable says of each token whether it holds part of a character.
var pieceTable = sync.OnceValue(func() *[1 << 16]bool {
	var isPiece [1 << 16]bool
	for token, text := range bpe.GPT2().Texts {
		isPiece[token] = !utf8.ValidString(text)
	}
	return &isPiece
})

func hasPieces(tokens []uint16) bool {
	isPiece := pieceTable()
	return slices.ContainsFunc(tokens, func(token uint16) bool { return isPiece[token] })
}

// appendUnits appends the units of tokens to dst. That of a lone token is its number.
func appendUnits(dst []uint64, tokens []uint16) []uint64 {
	isPiece := pieceTable()
	var unit, recent uint64
	for i, token := range tokens {
		unit = unit*golden + uint64(token)
		recent = recent<<11 + uint64(token) // the last six count
		if !isPiece[token] || mix(recent)%piecesPerUnit == 0 || i == len(tokens)-1 {
			dst = append(dst, unit)
			unit = 0
		}
	}
	return dst
}
