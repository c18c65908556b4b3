package suffixarray

// GPT-2 spends six to nine tokens on a normalised Hangul syllable, so 50 tokens
// are two or three Korean words. A large corpus repeats most such phrases by
// chance; they overlap, and add up to spans in text that nobody copied. Under
// Config.HangulSyllables a syllable is one token, and the spaces beside it none.

import (
	"strings"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb/internal/tokens"
)

// The layout of Hangul, from chapter 3.12 of the Unicode Standard.
const (
	firstSyllable = 0xac00
	firstLeading  = 0x1100
	firstVowel    = 0x1161
	noTrailing    = 0x11a7
	leadings      = 19
	vowels        = 21
	trailings     = 28 // none included
	syllables     = leadings * vowels * trailings

	hangulBytes = 3 // of a syllable or a letter, in UTF-8
)

// mayHaveHangul looks only for the first bytes of syllables and of their leading letters.
func mayHaveHangul(text string) bool {
	for _, first := range []byte{0xea, 0xeb, 0xec, 0xed} {
		if strings.IndexByte(text, first) >= 0 {
			return true
		}
	}
	return strings.Contains(text, "\xe1\x84")
}

// firstSyllableOf returns the token and size of the syllable that s starts
// with, composed or not. The size is 0 if there is none.
func firstSyllableOf(s string) (token uint16, size int) {
	if len(s) < hangulBytes || s[0] < 0xe1 {
		return 0, 0
	}
	r, size := utf8.DecodeRuneInString(s)
	if uint32(r-firstSyllable) < syllables {
		return uint16(tokens.Vocabulary + r - firstSyllable), size
	}
	vowel, _ := utf8.DecodeRuneInString(s[size:])
	if uint32(r-firstLeading) >= leadings || uint32(vowel-firstVowel) >= vowels {
		return 0, 0
	}
	token = uint16(tokens.Vocabulary + ((r-firstLeading)*vowels+vowel-firstVowel)*trailings)
	trailing, _ := utf8.DecodeRuneInString(s[2*hangulBytes:])
	if trailing > noTrailing && trailing < noTrailing+trailings {
		return token + uint16(trailing-noTrailing), 3 * hangulBytes
	}
	return token, 2 * hangulBytes
}

// appendWithSyllables is [tokens.Append] with one token for each syllable.
func appendWithSyllables(dst []uint16, text string) []uint16 {
	other := 0 // the start of the text since the last syllable
	for i := 0; i < len(text); {
		token, size := firstSyllableOf(text[i:])
		if size == 0 {
			i++
			continue
		}
		if other < i && !hasNoTokens(text[other:i]) {
			dst = tokens.Append(dst, text[other:i])
		}
		dst = append(dst, token)
		i += size
		other = i
	}
	if hasNoTokens(text[other:]) {
		return dst
	}
	return tokens.Append(dst, text[other:])
}

// hasNoTokens spares the tokeniser what usually stands between Korean words.
func hasNoTokens(s string) bool {
	for i := range len(s) {
		if s[i] != ' ' && s[i] != '.' && s[i] != ',' && s[i] != '\n' {
			return false
		}
	}
	return true
}

// locateWithSyllables is [tokens.Locate] for those tokens. It locates them in a
// copy in which a word of one token stands for each syllable.
func locateWithSyllables(text string, runs []tokens.Span) {
	const standIn = " a       " // its letter is at the syllable's second byte
	plain := []byte(text)
	for i := 0; i < len(text); {
		_, size := firstSyllableOf(text[i:])
		copy(plain[i:i+size], standIn)
		i += max(size, 1)
	}
	tokens.Locate(string(plain), runs)
	for i := range runs {
		run := &runs[i]
		if run.Start == run.End {
			continue
		}
		if _, size := firstSyllableOf(text[max(run.Start-1, 0):]); size > 0 {
			run.Start = max(run.Start-1, 0)
		}
		if _, size := firstSyllableOf(text[max(run.End-2, 0):]); size > 0 {
			run.End += size - 2
		}
	}
}
