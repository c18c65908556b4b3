package prose

import (
	"math/bits"
	"strings"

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

// Scan fills buf with the first tokens of text, and returns them with the text
// that it has not reached.
//
// A word is a run of letters and digits, which may hold one of . , : / ' ’ @ _
// or "://" between two of them. A run in a script without spaces is cut into
// words of a few letters.
func Scan(buf []Token, text string) (tokens []Token, rest string) {
	t := classes()
	n, i := 0, 0
	for n < len(buf) && i < len(text) {
		// Most tokens of most texts are a few ASCII letters and then a space.
		if i+17 <= len(text) {
			first, second := load(text, i), load(text, i+8)
			size := bits.TrailingZeros64(asciiLetters(first)^highBits) / 8
			size += bits.TrailingZeros64(asciiLetters(second)^highBits) / 8 & -(size / 8)
			if size > 0 && text[i+size] == ' ' {
				keep := &firstBytes[size]
				buf[n] = Token{mix(first&keep[0], second&keep[1], size), uint32(size), 1, 1}
				n++
				i += size + 1
				continue
			}
		}

		c, size := t[text[i]], 1
		if text[i] >= 0x80 {
			c, size = t.at(text, i)
		}
		end, chars, word := i+size, 1, uint8(1)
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
		buf[n] = Token{keyAt(text, i, end), uint32(chars), word, uint8(c & letter / letter)}
		n++
		i = end
		if i < len(text) && text[i] == ' ' {
			i++
		}
	}
	return buf[:n], text[i:]
}

// spacedWord returns the end and length of the word that starts at text[i],
// and the union of its characters' classes.
func (t *classTable) spacedWord(text string, i int) (end, chars int, union class) {
	if i+8 <= len(text) {
		chars = bits.TrailingZeros64(asciiLetters(load(text, i))^highBits) / 8
		if i += chars; chars > 0 {
			union = letter
		}
	}
	for i < len(text) {
		b := text[i]
		c, size := t[b], 1
		if b >= 0x80 {
			if b-0xc2 < 0x1e && i+1 < len(text) && text[i+1]&0xc0 == 0x80 { // Greek, Cyrillic, Arabic and more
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
