package deflate

import (
	"math/bits"
	"slices"
)

// A code is bits in the order in which they are written.
type code struct{ bits, size uint32 }

// buildCodes makes a canonical Huffman code, of at most maxSize bits, for the
// symbols that have a count.
func buildCodes(counts []uint32, maxSize uint32) []code {
	// A leaf is a count and then a symbol. A complete code needs two.
	leaves := make([]uint32, 0, literalSymbols)
	for symbol, count := range counts {
		if count > 0 || symbol >= len(counts)-2+len(leaves) {
			leaves = append(leaves, count<<9|uint32(symbol))
		}
	}
	slices.Sort(leaves)
	var weights, depths [2 * literalSymbols]uint32
	for shift := 9; shift == 9 || depths[0] > maxSize; shift++ { // flatter counts give a flatter tree
		for i, leaf := range leaves {
			weights[i] = max(leaf>>shift, 1)
		}
		findDepths(depths[:2*len(leaves)-1], weights[:])
	}
	codes := make([]code, len(counts))
	var next [maxCodeBits + 2]uint32 // the next code of each size
	for i, leaf := range leaves {
		codes[leaf&511].size = depths[i]
		next[depths[i]+1]++
	}
	for size := 1; size < len(next); size++ {
		next[size] = (next[size-1] + next[size]) << 1
	}
	for symbol, c := range codes {
		if c.size > 0 {
			codes[symbol].bits = bits.Reverse32(next[c.size]) >> (32 - c.size)
			next[c.size]++
		}
	}
	return codes
}

// findDepths builds a Huffman tree with a node for each of depths. The leaves
// come first, with their weights in rising order. Joined nodes arise in that
// order too, so the lightest node heads one of the two queues.
func findDepths(depths, weights []uint32) {
	leaves := (len(depths) + 1) / 2
	parents := make([]int, len(depths))
	leaf, joined := 0, leaves
	for node := leaves; node < len(depths); node++ {
		weights[node] = 0
		for range 2 {
			queue := &joined
			if leaf < leaves && (joined == node || weights[leaf] <= weights[joined]) {
				queue = &leaf
			}
			weights[node] += weights[*queue]
			parents[*queue] = node
			*queue++
		}
	}
	root := len(depths) - 1
	depths[root] = 0
	for node := root - 1; node >= 0; node-- {
		depths[node] = depths[parents[node]] + 1
	}
}

// sizeOrder is the order in which the sizes of the code for sizes are sent.
var sizeOrder = [...]uint8{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}

// writeSizes writes a block's header: the sizes of its codes, in a code of their own.
func writeSizes(out *bitWriter, literals, distances []code) {
	const fewZeros, manyZeros = 17, 18
	type item struct {
		symbol uint32
		extra  code
	}
	items := make([]item, 0, literalSymbols+distanceSymbols)
	var counts [len(sizeOrder)]uint32
	for _, rest := range [][]code{literals, distances} {
		for len(rest) > 0 {
			run := uint32(1)
			for int(run) < min(len(rest), 138) && rest[0].size == 0 && rest[run].size == 0 {
				run++
			}
			next := item{symbol: rest[0].size}
			switch {
			case run >= 11:
				next = item{manyZeros, code{run - 11, 7}}
			case run >= 3:
				next = item{fewZeros, code{run - 3, 3}}
			default:
				run = 1
			}
			items = append(items, next)
			counts[next.symbol]++
			rest = rest[run:]
		}
	}
	codes := buildCodes(counts[:], 7)

	out.write(code{uint32(len(literals) - 257), 5})
	out.write(code{uint32(len(distances) - 1), 5})
	out.write(code{uint32(len(sizeOrder) - 4), 4})
	for _, symbol := range sizeOrder {
		out.write(code{codes[symbol].size, 3})
	}
	for _, item := range items {
		out.write(codes[item.symbol])
		out.write(item.extra)
	}
}
