package lex

// Most of a page is attributes, scripts and indentation, which only have to be
// passed over. The functions here do that a byte at a time. Where the processor
// has vector instructions, scan_amd64.s gives the same answers sooner.

// scanTextPortable returns the offsets, from i on, of the first byte above a
// space and of the first "<". Each is len(src) if there is none.
func scanTextPortable(src []byte, i int) (ink, end int) {
	for i < len(src) && src[i] <= ' ' {
		i++
	}
	return i, find(src, i, '<')
}

// scanRawPortable returns the offset of the first "</" or "<!" from i on, or len(src).
func scanRawPortable(src []byte, i int) int {
	for i = find(src, i, '<'); i+1 < len(src); i = find(src, i+1, '<') {
		if src[i+1] == '/' || src[i+1] == '!' {
			return i
		}
	}
	return len(src)
}

// scanAttributesPortable returns the offset of the ">" that ends the attributes
// at i, or len(src), and whether the tag closes itself.
func scanAttributesPortable(src []byte, i int) (end int, selfClosing bool) {
	valueEnd := -1
	afterName := false // an equals sign anywhere else is the start of a name
	for i < len(src) {
		switch c := src[i]; {
		case c == '>':
			return i, src[i-1] == '/' && i != valueEnd
		case c == '=' && afterName:
			_, i = value(src, i+1)
			valueEnd = i
			afterName = false
		default:
			if class[c]&space == 0 {
				afterName = c != '/'
			}
			i++
		}
	}
	return len(src), false
}
