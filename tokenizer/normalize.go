package tokenizer

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/text/unicode/norm"
)

// An edit returns text itself, or a changed copy that it keeps in the buffer.
// It leaves an empty text empty.
type edit func(buffer *[]byte, text []byte) []byte

// Limits on the parts of a file, so that none can make a text grow without bound.
const (
	maxParts    = 16
	maxInserted = 16 // bytes
	maxGrowth   = 64 // times, by all replacements together
)

var errTooManyParts = fmt.Errorf("a sequence of over %d parts is not supported", maxParts)

var unicodeForms = map[string]norm.Form{"NFC": norm.NFC, "NFD": norm.NFD, "NFKC": norm.NFKC, "NFKD": norm.NFKD}

// appendNormalizer appends the edits of a normalizer to those before it.
func appendNormalizer(edits []edit, spec partSpec) ([]edit, error) {
	if len(edits) >= maxParts {
		return nil, errTooManyParts
	}
	if len(spec.Prepend) > maxInserted || len(spec.Content) > maxInserted {
		return nil, fmt.Errorf("a normalizer %s that inserts over %d bytes is not supported", spec.Type, maxInserted)
	}
	switch spec.Type {
	case "Sequence":
		if growth(spec) > maxGrowth {
			return nil, fmt.Errorf("normalizers that can make a text over %d times as long are not supported", maxGrowth)
		}
		for _, part := range spec.Normalizers {
			var err error
			edits, err = appendNormalizer(edits, part)
			if err != nil {
				return nil, err
			}
		}
		return edits, nil
	case "NFC", "NFD", "NFKC", "NFKD":
		return append(edits, unicodeForm(unicodeForms[spec.Type])), nil
	case "Prepend":
		return append(edits, prepend(spec.Prepend)), nil
	case "Replace":
		if spec.Pattern.String != "" {
			return append(edits, replaceString(spec.Pattern.String, spec.Content)), nil
		}
		p, err := spec.Pattern.compile()
		if err != nil {
			return nil, fmt.Errorf("the normalizer Replace: %w", err)
		}
		return append(edits, replace(p.Find, spec.Content)), nil
	case "":
		return nil, errors.New("a normalizer has no type")
	}
	return nil, fmt.Errorf("the normalizer %s is not supported", spec.Type)
}

// growth returns the most by which a normalizer's replacements multiply a text's length.
func growth(spec partSpec) float64 {
	times := max(float64(len(spec.Content))/float64(max(len(spec.Pattern.String), 1)), 1)
	for _, part := range spec.Normalizers {
		times *= growth(part)
	}
	return times
}

func prepend(prefix string) edit {
	return func(buffer *[]byte, text []byte) []byte {
		if len(text) == 0 {
			return text
		}
		*buffer = append((*buffer)[:0], prefix...)
		*buffer = append(*buffer, text...)
		return *buffer
	}
}

// ensurePrefix is prepend for a text that lacks the prefix.
func ensurePrefix(prefix string) edit {
	add, sought := prepend(prefix), []byte(prefix)
	return func(buffer *[]byte, text []byte) []byte {
		if bytes.HasPrefix(text, sought) {
			return text
		}
		return add(buffer, text)
	}
}

// replace puts content in place of each match. find returns the range of the
// first, or len(text) twice.
func replace(find func(text []byte) (start, end int), content string) edit {
	return func(buffer *[]byte, text []byte) []byte {
		out := (*buffer)[:0]
		for len(text) > 0 {
			start, end := find(text)
			out = append(out, text[:start]...)
			if end > start {
				out = append(out, content...)
			}
			text = text[end:]
		}
		*buffer = out
		return out
	}
}

func replaceString(old, content string) edit {
	if old == " " && content == spaceMark {
		return markSpaces
	}
	sought := []byte(old)
	return replace(func(text []byte) (start, end int) {
		if i := bytes.Index(text, sought); i >= 0 {
			return i, i + len(sought)
		}
		return len(text), len(text)
	}, content)
}

// markedBytes holds what markSpaces writes for each byte, and its length in the last place.
var markedBytes = func() (table [256][4]byte) {
	for b := range table {
		table[b] = [4]byte{0: byte(b), 3: 1}
	}
	table[' '][3] = byte(copy(table[' '][:], spaceMark))
	return table
}()

// markSpaces is the one replacement that every SentencePiece tokenizer makes
// every few bytes. It has no branch that depends on the text.
func markSpaces(buffer *[]byte, text []byte) []byte {
	size := len(text) + (len(spaceMark)-1)*bytes.Count(text, []byte{' '})
	out := slices.Grow((*buffer)[:0], size+4)[:size+4]
	at := 0
	for _, b := range text {
		*(*[4]byte)(out[at : at+4]) = markedBytes[b]
		at += int(markedBytes[b][3])
	}
	*buffer = out
	return out[:size]
}
