// Package htmltext decodes crawled pages, for extraction and for writers alike.
package htmltext

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
)

// Decode returns page in UTF-8, without a copy if it is UTF-8 already.
func Decode(page []byte, contentType string) ([]byte, error) {
	// The charset package reads 1,024 bytes and then assumes Windows-1252,
	// and many servers name that encoding whatever they send.
	if whole := trimCutCharacter(page); !isASCII(whole) && utf8.Valid(whole) {
		return whole, nil
	}
	encoding, name, _ := charset.DetermineEncoding(page, contentType)
	if name == "utf-8" {
		return page, nil // it may hold invalid bytes
	}
	return encoding.NewDecoder().Bytes(page)
}

// trimCutCharacter removes the start of a UTF-8 character from the end of b.
func trimCutCharacter(b []byte) []byte {
	for i := len(b) - 1; i >= max(0, len(b)-utf8.UTFMax); i-- {
		if utf8.RuneStart(b[i]) && !utf8.FullRune(b[i:]) {
			return b[:i]
		}
	}
	return b
}

func isASCII(b []byte) bool {
	for len(b) >= 8 && binary.LittleEndian.Uint64(b)&0x8080808080808080 == 0 {
		b = b[8:]
	}
	return !slices.ContainsFunc(b, func(c byte) bool { return c >= utf8.RuneSelf })
}
