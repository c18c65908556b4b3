package fast

import (
	"bytes"
	"unicode/utf8"
)

// describeText measures what tells sentences from dates, labels and teasers in any language.
func describeText(s sample, text []byte) {
	const opening = 40 // bytes, enough to hold a date
	head := text[:min(len(text), opening)]
	var counts uint32
	for _, c := range head {
		counts += byteKinds[c]
	}
	s.set(lineDigits, uint8(counts))
	s.set(lineSeparators, uint8(counts>>8))
	s.set(lineSpaces, uint8(counts>>16))
	s.set(lineCapitals, uint8(counts>>24))
	s.set(lineCommas, logScale(bytes.Count(text, []byte(","))))
	s.set(lineBreaks, logScale(bytes.Count(text, []byte("\n"))))
}

// byteKinds counts digits, separators, spaces and capitals, each in a byte of its own.
var byteKinds = func() (kinds [256]uint32) {
	for _, c := range []byte("0123456789") {
		kinds[c] = 1
	}
	for _, c := range []byte("|/:@[]>") {
		kinds[c] = 1 << 8
	}
	kinds[' '] = 1 << 16
	for c := 'A'; c <= 'Z'; c++ {
		kinds[c] = 1 << 24
	}
	return kinds
}()

// How a line ends, from least to most like a sentence.
const (
	endsWithEllipsis uint8 = iota
	endsWithDigit
	endsWithWord
	endsWithColon
	endsWithQuestion
	endsWithStop
)

func ending(text []byte) uint8 {
	if end := len(text) - 1; text[end] == ']' || text[end] == ')' {
		text = text[:end]
	}
	last, _ := utf8.DecodeLastRune(text)
	switch last {
	case '…', '›', '→', '>':
		return endsWithEllipsis
	case '.':
		if bytes.HasSuffix(text, []byte("..")) {
			return endsWithEllipsis
		}
		return endsWithStop
	case '。', '．', '।', '۔', '։', '።', '။', '។', '"', '”', '“', '»', '«', '」':
		return endsWithStop
	case '!', '?', '！', '？', '؟':
		return endsWithQuestion
	case ':', '：', ';', '；', ',', '，':
		return endsWithColon
	}
	if last >= '0' && last <= '9' {
		return endsWithDigit
	}
	return endsWithWord
}
