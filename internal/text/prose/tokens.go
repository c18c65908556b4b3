package prose

import (
	"math/bits"
	"strings"
	"unicode/utf8"

	"github.com/zeebo/xxh3"
)

// Token is a word, a single punctuation mark or symbol, or a run of dots.
type Token struct {
	Key    uint64 // Key of its text
	Chars  uint32 // code points
	Word   uint8  // 1 for a word, so that callers can add without branching
	Letter uint8  // 1 for a word that holds a letter
}

// Key returns a 64-bit hash of s that is the same on every machine.
func Key(s string) uint64 {
	if len(s) > 16 {
		return xxh3.HashString(s)
	}
	var w [2]uint64
	for i := range len(s) {
		w[i/8] |= uint64(s[i]) << (i % 8 * 8)
	}
	return mix(w[0], w[1], len(s))
}

// mix hashes a text of at most 16 bytes, given as two zero-padded halves.
func mix(first, second uint64, size int) uint64 {
	hi, lo := bits.Mul64(first^0x9e3779b97f4a7c15, second^0xc2b2ae3d27d4eb4f)
	return (hi ^ lo) + uint64(size)
}

// keyAt is Key(text[start:end]), read in two loads where the text allows.
func keyAt(text string, start, end int) uint64 {
	size := end - start
	if size > 16 || start+16 > len(text) {
		return Key(text[start:end])
	}
	keep := &firstBytes[size]
	return mix(load(text, start)&keep[0], load(text, start+8)&keep[1], size)
}

// firstBytes[n] keeps the first n of 16 bytes.
var firstBytes = func() (masks [17][2]uint64) {
	for n := range masks {
		masks[n] = [2]uint64{1<<(8*n) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

// Scan puts some of the first tokens of text in buf, and returns them with the text
// that it has not reached.
//
// A word is a run of letters and digits, which may hold one of . , : / ' ’ @ _
// or "://" between two of them. A run in a script without spaces is cut into
// words of a few letters.
func Scan(buf []Token, text string) (tokens []Token, rest string) {
	t := classes()
	n, i := 0, 0
	for n < len(buf) && i < len(text) {
		// scanBlock reads up to 16 bytes past its block.
		if i+blockSize+16 <= len(text) && load(text, i)&highBits == 0 {
			added, size := scanBlock(buf[n:], text[i:])
			if size > 0 {
				n += added
				i += size
				continue
			}
			if added > 0 && n > 0 {
				break // rather than fill buf the slow way
			}
		}

		c, size := t[text[i]], 1
		if text[i] >= utf8.RuneSelf {
			c, size = t.at(text, i)
		}
		end := i + size
		chars := 1
		word := uint8(1)
		switch {
		case c&(space|combining) != 0:
			i = end
			continue
		case c&unspaced != 0:
			end, chars = t.unspacedWord(text, end, c)
		case c != 0:
			end, chars, c = t.spacedWord(text, i)
		default:
			word = 0
			for text[i] == '.' && end < len(text) && text[end] == '.' {
				end++
				chars++
			}
		}
		buf[n] = Token{Key: keyAt(text, i, end), Chars: uint32(chars), Word: word, Letter: uint8(c & letter / letter)}
		n++
		i = end
		if i < len(text) && text[i] == ' ' {
			i++
		}
	}
	return buf[:n], text[i:]
}

// scanBlock is Scan for the plain ASCII at the start of text, up to the last
// space in its first block. It finds all the tokens at once, which spares a
// mispredicted branch for each. If they do not fit in buf, size is 0.
func scanBlock(buf []Token, text string) (tokens, size int) {
	var b block
	b.classify(text)
	schemes := b.joiners &^ b.dots & (b.joiners >> 1) & (b.joiners >> 2) // "://", or its like
	size = bits.Len64(b.spaces & below(b.others|schemes))
	inside := (1<<size - 1) &^ b.spaces

	alnum := b.letters | b.digits
	words := alnum | b.joiners&(alnum<<1)&(alnum>>1)   // a joiner counts between two of those
	continues := words&(words<<1) | b.dots&(b.dots<<1) // in the token of the byte before
	starts := inside &^ continues                      // the first byte of each token
	lasts := inside &^ (continues >> 1)
	tokens = bits.OnesCount64(starts)
	if tokens > len(buf) {
		return tokens, 0
	}
	// A carry from each letter runs to the last byte of its word, and stops there.
	lettered := (words&^lasts + b.letters&^lasts) | b.letters
	for n := range buf[:tokens] {
		start := bits.TrailingZeros64(starts) & 63
		last := bits.TrailingZeros64(lasts) & 63
		starts &= starts - 1
		lasts &= lasts - 1
		chars := last - start + 1
		var key uint64
		if uint(chars) <= 16 {
			window, keep := text[start:start+16], &firstBytes[chars] // keyAt, which is too long to inline
			key = mix(load(window, 0)&keep[0], load(window, 8)&keep[1], chars)
		} else {
			key = Key(text[start : last+1])
		}
		buf[n] = Token{Key: key, Chars: uint32(chars), Word: uint8(words >> last & 1), Letter: uint8(lettered >> last & 1)}
	}
	return tokens, size
}

// spacedWord returns the end and length of the word that starts at text[i],
// and the union of its characters' classes.
func (t *classTable) spacedWord(text string, i int) (end, chars int, union class) {
	if i+8 <= len(text) {
		chars = bits.TrailingZeros64(asciiLetters(load(text, i))^highBits) / 8
		i += chars
		if chars > 0 {
			union = letter
		}
	}
	for i < len(text) {
		b := text[i]
		c, size := t[b], 1
		if b >= 0x80 {
			// Greek, Cyrillic, Arabic and more have two bytes, and are worth decoding in line.
			if b >= 0xc2 && b < 0xe0 && i+1 < len(text) && !utf8.RuneStart(text[i+1]) {
				c, size = t[int(b&0x1f)<<6|int(text[i+1]&0x3f)], 2
			} else {
				c, size = t.at(text, i)
			}
		}
		if c&(space|unspaced) != 0 {
			break
		}
		if c == 0 {
			if b == ':' && strings.HasPrefix(text[i:], "://") && t.startsSpacedWord(text, i+3) {
				size = 3
				chars += 2
			} else if !isJoiner(text[i:i+size]) || !t.startsSpacedWord(text, i+size) {
				break
			}
		}
		union |= c
		chars++
		i += size
	}
	return i, chars, union
}

func isJoiner(char string) bool {
	switch char {
	case ".", ",", ":", "/", "'", "@", "_", "’":
		return true
	}
	return false
}

func (t *classTable) startsSpacedWord(text string, i int) bool {
	if i >= len(text) || text[i] == ' ' {
		return false
	}
	c, _ := t.at(text, i)
	return c&(letter|digit) != 0 && c&unspaced == 0
}

// unspacedWord returns the end and length of a word whose first letter, of the
// given class, ends at text[i].
func (t *classTable) unspacedWord(text string, i int, script class) (end, chars int) {
	room := wordLetters[script>>scriptShift] - 1
	for chars = 1; i < len(text); chars++ {
		c, size := t.at(text, i)
		if c == script && room > 0 {
			room--
		} else if c != combining {
			break
		}
		i += size
	}
	return i, chars
}

// IsOneToken reports whether [Scan] takes all of word as one token.
func IsOneToken(word string) bool {
	tokens, _ := Scan(make([]Token, 2), word)
	return len(tokens) == 1 && tokens[0].Key == Key(word)
}
