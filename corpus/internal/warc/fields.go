package warc

import (
	"bytes"
	"iter"
	"slices"
)

// headerEnd returns the length of a header with the blank line that ends it, or
// -1 if data holds no such line. A bare LF ends a line too.
func headerEnd(data []byte) int {
	for at := 0; ; {
		i := bytes.IndexByte(data[at:], '\n')
		if i < 0 {
			return -1
		}
		if at > 0 && (i == 0 || i == 1 && data[at] == '\r') {
			return at + i + 1
		}
		at += i + 1
	}
}

// fields yields the "name: value" lines of a WARC or HTTP header, with folded
// values joined. A line without a colon comes as the value of a nil name.
func fields(header []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		for len(header) > 0 {
			var line, more []byte
			line, header = cutLine(header)
			line = slices.Clip(line) // so that joining copies it
			for len(header) > 0 && (header[0] == ' ' || header[0] == '\t') {
				more, header = cutLine(header)
				line = append(append(line, ' '), more...)
			}
			name, value, ok := bytes.Cut(line, []byte(":"))
			if !ok {
				name, value = nil, line
			}
			if len(line) > 0 && !yield(trim(name), trim(value)) {
				return
			}
		}
	}
}

// cutLine returns the first line, trimmed, and what follows it.
func cutLine(data []byte) (line, rest []byte) {
	line, rest, _ = bytes.Cut(data, []byte("\n"))
	return trim(line), rest
}

// trim removes ASCII white space only: a URI may end in any other.
func trim(s []byte) []byte {
	for len(s) > 0 && s[0] <= ' ' {
		s = s[1:]
	}
	for len(s) > 0 && s[len(s)-1] <= ' ' {
		s = s[:len(s)-1]
	}
	return s
}

// is reports whether name is the given ASCII name, in any letter case.
func is(name []byte, want string) bool {
	return len(name) == len(want) && bytes.EqualFold(name, []byte(want))
}

// Field returns the named field of an application/warc-fields block.
func Field(block []byte, name string) string {
	for n, value := range fields(block) {
		if is(n, name) {
			return string(value)
		}
	}
	return ""
}
