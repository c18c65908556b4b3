package render

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/refinedweb-go/refinedweb/extract/internal/outline"
)

// deepestItem is the depth past which items are not indented further, so that
// the text grows no faster than the page.
const deepestItem = 8

// An item is what the Renderer knows of an [outline.Item].
type item struct {
	owner  int32 // the nearest item that has a marker: itself, one around it, or 0
	parent int32 // the owner that it is indented under
	depth  int32
	indent int32 // of its content, or 0 until its marker is written
}

func (r *Renderer) resetItems() {
	r.items = append(r.items[:0], item{})
	for i, source := range r.page.Items[1:] {
		parent := r.items[source.Parent].owner
		if source.Marker == 0 {
			r.items = append(r.items, item{owner: parent})
			continue
		}
		if r.items[parent].depth == deepestItem {
			parent = r.items[parent].parent
		}
		r.items = append(r.items, item{owner: int32(i + 1), parent: parent, depth: r.items[parent].depth + 1})
	}
}

// pendingItem returns the item that a line would begin, or 0.
func (r *Renderer) pendingItem(line *outline.Line) int32 {
	if owner := r.items[line.Item].owner; r.items[owner].indent == 0 {
		return owner
	}
	return 0
}

// indentUnder returns the indentation of the content of an item, or of the
// nearest one around it that has been written.
func (r *Renderer) indentUnder(owner int32) int {
	for owner != 0 && r.items[owner].indent == 0 {
		owner = r.items[owner].parent
	}
	return int(r.items[owner].indent)
}

// writeMarker begins an item.
func (r *Renderer) writeMarker(owner int32, source outline.Item) {
	start := len(r.out)
	r.repeat(' ', r.indentUnder(owner))
	isNumber := source.Marker != '-' && source.Number >= 0 && (source.Marker == '1' || source.Number == 0)
	// Markdown has no letters for items, so there they follow a bullet.
	if source.Marker == '-' || r.markdown && !isNumber {
		r.out = append(r.out, "- "...)
		r.items[owner].indent = int32(len(r.out) - start)
	}
	if source.Marker != '-' {
		r.out = appendNumeral(r.out, source.Marker, int(source.Number))
		r.out = append(r.out, ". "...)
	}
	if r.items[owner].indent == 0 {
		r.items[owner].indent = int32(len(r.out) - start)
	}
}

func appendNumeral(dst []byte, marker byte, n int) []byte {
	const largestRoman = 3999
	var numeral string
	switch {
	case n < 1, marker == '1', n > largestRoman:
		return strconv.AppendInt(dst, int64(n), 10)
	case marker == 'a' || marker == 'A':
		for ; n > 0; n = (n - 1) / 26 {
			numeral = string(rune('a'+(n-1)%26)) + numeral
		}
	default:
		for _, part := range romanParts {
			numeral += strings.Repeat(part.letters, n/part.value)
			n %= part.value
		}
	}
	if marker == 'A' || marker == 'I' {
		numeral = strings.ToUpper(numeral)
	}
	return append(dst, numeral...)
}

var romanParts = []struct {
	value   int
	letters string
}{
	{1000, "m"}, {900, "cm"}, {500, "d"}, {400, "cd"}, {100, "c"}, {90, "xc"},
	{50, "l"}, {40, "xl"}, {10, "x"}, {9, "ix"}, {5, "v"}, {4, "iv"}, {1, "i"},
}

// withoutOwnMarker removes a bullet, or the item's own number, that the page
// has typed at the start of an item, so that the item does not get two.
func withoutOwnMarker(source outline.Item, text styled) styled {
	const longest = len("999. ")
	marker, _, found := bytes.Cut(text.text[:min(len(text.text), longest)], []byte(" "))
	if !found || text.styles[0]&(outline.TeX|outline.Monospace) != 0 {
		return text
	}
	switch string(marker) {
	case "•", "·", "●", "▪", "◦":
		return text.from(len(marker) + 1)
	}
	if source.Marker == '1' && string(marker) == strconv.Itoa(int(source.Number))+"." {
		return text.from(len(marker) + 1)
	}
	return text
}
