package tokenizer

import (
	"bytes"
	"iter"
	"unicode"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb/internal/bpe"
)

// An addedToken is sought in the text before the model sees it.
type addedToken struct {
	Content    string `json:"content"`
	SingleWord bool   `json:"single_word"` // only where it touches no letter or digit
	StripLeft  bool   `json:"lstrip"`      // takes in the white space before it
	StripRight bool   `json:"rstrip"`
	Normalized bool   `json:"normalized"` // sought after normalising, not before
	Special    bool   `json:"special"`

	id uint32
}

// addedTokens is a trie of added tokens. The zero value is empty.
type addedTokens struct {
	root        node
	starts      *bpe.CutTable // the pairs of bytes that a token starts with
	anyOrdinary bool
}

type node struct {
	bytes    []byte // that lead to each child
	children []*node
	token    *addedToken
}

// add makes the set seek a token by the given spelling, which is not empty.
func (a *addedTokens) add(spelling []byte, token *addedToken) {
	at := &a.root
	for _, b := range spelling {
		i := bytes.IndexByte(at.bytes, b)
		if i < 0 {
			i = len(at.bytes)
			at.bytes = append(at.bytes, b)
			at.children = append(at.children, new(node))
		}
		at = at.children[i]
	}
	at.token = token
	a.anyOrdinary = a.anyOrdinary || !token.Special

	if a.starts == nil {
		a.starts = new(bpe.CutTable)
	}
	for second := range 256 {
		if len(spelling) == 1 || int(spelling[1]) == second {
			a.starts[int(spelling[0])|second<<8] = 1
		}
	}
}

// split yields each stretch of text up to an added token, which may be empty,
// with that token's id; and last the rest, with bpe.None. A special token stays
// in the text, though it hides any other that starts within it.
func (a *addedTokens) split(text []byte) iter.Seq2[[]byte, uint32] {
	return func(yield func([]byte, uint32) bool) {
		done := 0
		for from := 0; a.anyOrdinary; {
			token, start, end := a.find(text, from)
			if token == nil {
				break
			}
			from = end
			if token.Special || token.SingleWord && touchesWord(text[:start], text[end:]) {
				continue
			}
			before := text[done:max(start, done)]
			if token.StripLeft {
				before = bytes.TrimRightFunc(before, unicode.IsSpace)
			}
			if token.StripRight {
				end = len(text) - len(bytes.TrimLeftFunc(text[max(end, done):], unicode.IsSpace))
			}
			if !yield(before, token.id) {
				return
			}
			done = end
		}
		yield(text[done:], bpe.None)
	}
}

// find returns the leftmost token in text[from:], the longest there, or nil.
func (a *addedTokens) find(text []byte, from int) (token *addedToken, start, end int) {
	for start = from; start < len(text); start++ {
		start += a.skip(text[start:])
		at := &a.root
		for i := start; i < len(text); i++ {
			child := bytes.IndexByte(at.bytes, text[i])
			if child < 0 {
				break
			}
			at = at.children[child]
			if at.token != nil {
				token, end = at.token, i+1
			}
		}
		if token != nil {
			break
		}
	}
	return token, start, end
}

// skip returns a number of bytes at which no token starts.
func (a *addedTokens) skip(text []byte) int {
	if len(a.root.bytes) == 1 {
		if i := bytes.IndexByte(text, a.root.bytes[0]); i >= 0 {
			return i
		}
		return len(text)
	}
	return a.starts.FirstWord(text) - 1
}

// wordCharacters are those of \w, by Unicode's definition.
var wordCharacters = []*unicode.RangeTable{
	unicode.L, unicode.Nl, unicode.Other_Alphabetic, unicode.M, unicode.Nd, unicode.Pc, unicode.Join_Control,
}

func touchesWord(before, after []byte) bool {
	last, _ := utf8.DecodeLastRune(before)
	next, _ := utf8.DecodeRune(after)
	return unicode.In(last, wordCharacters...) || unicode.In(next, wordCharacters...)
}
