package bpe

import "math/bits"

const (
	// shortSymbols is the most symbols that a shortRow holds.
	shortSymbols = 32
	placeBits    = 6
	placeMask    = 1<<placeBits - 1
	noChoice     = noRank << placeBits
	// edge stands at both ends of a row, and merges with nothing.
	edge = MaxTokens
)

// A shortRow merges a few symbols, which it holds by place from 1. It searches
// them all for each merge, which is quicker than a queue when they are so few.
type shortRow struct {
	tokens [1 << placeBits]uint32
	// A choice is the rank of a token's merge with the next, above its place, so
	// that the least is the leftmost of the best. The rank is a guess.
	choices [1 << placeBits]uint32
	live    uint64 // a bit for each place where a token or an edge starts
}

// mergeSymbols returns the tokens of some symbols, which last until the next call.
func (r *shortRow) mergeSymbols(m *Model, symbols []uint32) []uint32 {
	copy(r.tokens[1:], symbols)
	for place := 1; place < len(symbols); place++ {
		r.choices[place] = m.pairs.guess(pairOf(symbols[place-1], symbols[place]))<<placeBits | uint32(place)
	}
	return r.merge(&m.pairs, len(symbols))
}

// mergeBytes is mergeSymbols for a text whose symbols are its bytes.
func (r *shortRow) mergeBytes(m *Model, text []byte) []uint32 {
	r.tokens[1] = m.Bytes[text[0]]
	for place := 1; place < min(len(text), shortSymbols); place++ {
		r.tokens[place+1] = m.Bytes[text[place]]
		r.choices[place] = m.byteRanks[bytePair(text[place-1], text[place])]<<placeBits | uint32(place)
	}
	return r.merge(&m.pairs, len(text))
}

// merge merges a row that has n tokens and n-1 choices.
func (r *shortRow) merge(pairs *pairTable, n int) []uint32 {
	r.tokens[0], r.tokens[n+1] = edge, edge
	r.live = 1<<(n+2) - 1
	for {
		place := r.mergeGuesses(pairs, n)
		if place == 0 {
			break
		}
		r.choices[place] = pairs.rank(pairOf(r.tokens[place], r.tokens[r.after(place)]))<<placeBits | place
	}
	count := 0
	for live := r.live &^ (1 | 1<<(n+1)); live != 0; live &= live - 1 {
		r.tokens[count&placeMask] = r.tokens[bits.TrailingZeros64(live)&placeMask]
		count++
	}
	return r.tokens[:count]
}

func (r *shortRow) after(place uint32) uint32 {
	return uint32(bits.TrailingZeros64(r.live&(^uint64(1)<<(place&placeMask)))) & placeMask
}

// mergeGuessesPortable makes the best merge until none is left, and returns 0;
// or until the best is a wrong guess, and returns its place.
func (r *shortRow) mergeGuessesPortable(pairs *pairTable, n int) uint32 {
	*(*[4]uint32)(r.choices[n:]) = [4]uint32{noChoice, noChoice, noChoice, noChoice}
	for {
		best := least(r.choices[1 : n+4])
		if best >= noChoice {
			return 0
		}
		place, merge := best&placeMask, pairs.merges[best>>placeBits]
		absorbed := r.after(place)
		if merge.pair() != pairOf(r.tokens[place], r.tokens[absorbed]) {
			return place
		}
		next := r.after(absorbed)
		previous := uint32(bits.Len64(r.live&(1<<place-1))-1) & placeMask
		left := pairs.guess(pairOf(r.tokens[previous], merge.token()))
		right := pairs.guess(pairOf(merge.token(), r.tokens[next]))

		r.live &^= 1 << absorbed
		r.tokens[place] = merge.token()
		r.choices[absorbed] = noChoice
		r.choices[previous] = left<<placeBits | previous
		r.choices[place] = right<<placeBits | place
	}
}

// least needs four choices of padding. Inlined, its minimum would be compiled
// to branches that cannot be predicted.
//
//go:noinline
func least(choices []uint32) uint32 {
	best := uint32(noChoice)
	for ; len(choices) > 4; choices = choices[4:] {
		best = min(best, min(choices[0], choices[1]), min(choices[2], choices[3]))
	}
	return best
}
