package tokens

import (
	"slices"
	"unicode/utf8"
)

// appendText splits text at ASCII white space, and encodes it word by word.
func (e *encoder) appendText(dst []uint16, text []byte) []uint16 {
	for len(text) > 0 {
		n := min(len(text), windowBytes-1)
		for n < len(text) && n > 0 && text[n] > ' ' {
			n--
		}
		if n > 0 {
			dst = e.appendWindow(dst, text[:n])
		} else {
			n = wordEnd(text, 1)
			dst = e.encodeWord(dst, text[:n])
		}
		text = text[n:]
	}
	return dst
}

// wordEnd returns the offset of the first ASCII white space at or after from.
func wordEnd(text []byte, from int) int {
	from = min(from, len(text))
	if n := slices.IndexFunc(text[from:], func(c byte) bool { return c <= ' ' }); n >= 0 {
		return from + n
	}
	return len(text)
}

func (e *encoder) appendWindow(dst []uint16, text []byte) []uint16 {
	w := &e.window
	words := w.load(text, e.short)
	for i := 0; i < words; i++ {
		dst = slices.Grow(dst, len(shortValue{})*(words-i))
		if dst, i = w.appendHits(dst, i, words, e.short); i == words {
			break
		}
		if word := w.lower[w.edges[2*i]:w.edges[2*i+1]]; len(word) <= shortKey {
			dst = e.appendShort(dst, w.keys[i], word, (*encoder).encodeWord)
		} else {
			dst = e.appendLong(dst, word, (*encoder).encodeWord)
		}
	}
	return dst
}

// encodeWord appends the tokens of text without the cache. Most words are ASCII
// letters, already in lower case, and perhaps punctuation: a single piece.
func (e *encoder) encodeWord(dst []uint16, text []byte) []uint16 {
	piece := append(e.normal[:0], ' ')
	for _, c := range text {
		if 'a' <= c && c <= 'z' {
			piece = append(piece, c)
		} else if asciiPunctuation[c] == 0 {
			return e.encodeChars(dst, text)
		}
	}
	if e.normal = piece; len(piece) == 1 {
		return dst
	}
	return e.encodePiece(dst, piece)
}

// encodeChars appends the tokens of any text. It gathers normalised characters
// until it meets a place that no token could span. Outside the Latin script,
// that mostly leaves one, whose tokens are known.
func (e *encoder) encodeChars(dst []uint16, text []byte) []uint16 {
	var (
		ascii    = firstPage()
		gap      = true
		gathered = e.normal[:0]
		known    *charTokens // of what is gathered, if that is one character
	)
	for i := 0; i < len(text); {
		c, n := &ascii[text[i]], 1
		if text[i] >= utf8.RuneSelf {
			c, n = firstChar(text[i:])
		}
		i += n
		if c.size == 0 {
			gap = gap || c.blank
			continue
		}
		if gap || !e.joinable[uint16(gathered[len(gathered)-1])|uint16(c.normal[0])<<8] {
			if known != nil {
				dst = known.appendTo(dst)
			} else {
				dst = e.encodePieces(dst, gathered)
			}
			gathered, known = gathered[:0], &c.alone
			if gap {
				gathered, known, gap = append(gathered, ' '), &c.spaced, false
			}
		} else {
			known = nil
		}
		gathered = c.appendTo(gathered)
	}
	e.normal = gathered
	if known != nil {
		return known.appendTo(dst)
	}
	return e.encodePieces(dst, gathered)
}

func (e *encoder) encodePieces(dst []uint16, text []byte) []uint16 {
	for len(text) > 0 {
		n := pieceLen(text)
		dst, text = e.encodePiece(dst, text[:n]), text[n:]
	}
	return dst
}
