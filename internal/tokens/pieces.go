package tokens

import (
	"bytes"
	"unicode/utf8"
)

// Count returns the number of GPT-2 tokens in text as it stands, without
// normalising it. A byte that is not UTF-8 counts as a symbol.
func Count(text string) int {
	e := pieceEncoders.get()
	defer pieceEncoders.put(e)
	total := 0
	for rest := view(text); len(rest) > 0; {
		n := pieceLen(rest)
		e.spare = e.appendCached(e.spare[:0], rest[:n], (*encoder).encodePiece)
		total += len(e.spare)
		rest = rest[n:]
	}
	return total
}

var contractions = [...]string{"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"}

// pieceLen returns the length of the first match in text of GPT-2's pattern,
//
//	's|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+
//
// No token crosses from one such piece into the next.
func pieceLen(text []byte) int {
	end := 0
	switch {
	case text[0] == ' ' && len(text) > 1:
		end = 1
	case text[0] == '\'':
		for _, c := range contractions {
			if bytes.HasPrefix(text, view(c)) {
				return len(c)
			}
		}
	}
	ascii := firstPage()
	first, n := firstChar(text[end:])
	last := end
	for end += n; end < len(text); last, end = end, end+n {
		c := &ascii[text[end]]
		if n = 1; text[end] >= utf8.RuneSelf {
			c, n = firstChar(text[end:])
		}
		if c.class != first.class {
			if first.class == space && last > 0 {
				return last // the last space goes with what follows
			}
			break
		}
	}
	return end
}
