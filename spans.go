package refinedweb

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"
)

// The fields in which the stage exact lists the spans that it masks. Each is a
// list of [start, end] in the text, in order.
const (
	SpansField     = "exact_spans"      // in code points
	ByteSpansField = "exact_byte_spans" // in bytes of UTF-8
)

// Edit replaces the text with one that was made from it, and moves the
// document's spans along. A span shrinks to what is left of its text. A [Step]
// can assign to Text instead, as the pipeline then does this.
func (d *Document) Edit(text string) {
	before := d.Text
	d.Text = text
	d.moveSpans(before)
}

type span = [2]int

// moveSpans leaves alone a field that holds no spans of the text before.
func (d *Document) moveSpans(before string) {
	value, _ := d.Fields.Get(SpansField)
	if len(value) <= len("[]") {
		return
	}
	var spans []span
	if json.Unmarshal([]byte(value), &spans) != nil || !toBytes(spans, before) {
		return
	}
	spans = moved(spans, unchanged(before, d.Text))
	if _, ok := d.Fields.Get(ByteSpansField); ok {
		d.Fields.SetJSON(ByteSpansField, spansJSON(spans))
	}
	toCodePoints(spans, d.Text)
	d.Fields.SetJSON(SpansField, spansJSON(spans))
}

func spansJSON(spans []span) string {
	data, _ := json.Marshal(spans) // numbers cannot fail
	return string(data)
}

// toBytes converts spans from code points, and reports whether they are in order and inside text.
func toBytes(spans []span, text string) bool {
	offset, count := 0, 0
	for i := range spans {
		for side, bound := range spans[i] {
			for ; count < bound && offset < len(text); count++ {
				_, size := utf8.DecodeRuneInString(text[offset:])
				offset += size
			}
			if count != bound {
				return false
			}
			spans[i][side] = offset
		}
	}
	return true
}

func toCodePoints(spans []span, text string) {
	offset, count := 0, 0
	for i := range spans {
		for side, bound := range spans[i] {
			count += utf8.RuneCountInString(text[offset:bound])
			offset = bound
			spans[i][side] = count
		}
	}
}

// A stretch is a run of bytes that an edit left as it was, with its offset before and after.
type stretch struct{ from, to, size int }

// moved returns, for each span, the range from its first unchanged byte to its last.
func moved(spans []span, stretches []stretch) []span {
	result := []span{}
	for _, s := range spans {
		for len(stretches) > 0 && stretches[0].from+stretches[0].size <= s[0] {
			stretches = stretches[1:]
		}
		inside := 0
		for inside < len(stretches) && stretches[inside].from < s[1] {
			inside++
		}
		if inside == 0 {
			continue
		}
		first, last := stretches[0], stretches[inside-1]
		start := first.to + max(s[0]-first.from, 0)
		end := last.to + min(s[1]-last.from, last.size)
		if end-start >= min(chanceBytes, s[1]-s[0]) {
			result = append(result, span{start, end})
		}
	}
	return result
}

// chanceBytes is the size below which two pieces of text may agree by chance.
const chanceBytes = 20

// unchanged aligns a text with its edited form, in which parts were removed or
// replaced but not reordered. It pairs equal lines, and then what is equal
// between them.
func unchanged(before, after string) (stretches []stretch) {
	places := map[string][]int{} // of each line in before
	offset := 0
	for line := range strings.SplitSeq(before, "\n") {
		if len(line) >= chanceBytes {
			places[line] = append(places[line], offset)
		}
		offset += len(line) + 1
	}

	var from, to int // how far the texts are aligned
	pair := func(next stretch) {
		stretches = appendCommon(stretches, before[from:next.from], after[to:next.to], from, to)
		stretches = append(stretches, next)
		from, to = next.from+next.size, next.to+next.size
	}
	offset = 0
	for line := range strings.SplitSeq(after, "\n") {
		if i, _ := slices.BinarySearch(places[line], from); i < len(places[line]) {
			pair(stretch{places[line][i], offset, len(line)})
		}
		offset += len(line) + 1
	}
	pair(stretch{len(before), len(after), 0})
	return slices.DeleteFunc(stretches, func(s stretch) bool { return s.size == 0 })
}

// appendCommon appends the stretches of two pieces that lie at from and to: their
// equal starts and ends and, if the middle of is occurs in was, those on each side of it.
func appendCommon(stretches []stretch, was, is string, from, to int) []stretch {
	head := commonPrefix(was, is)
	stretches = append(stretches, stretch{from, to, head})
	was, is = was[head:], is[head:]
	from += head
	to += head
	tail := commonSuffix(was, is)
	was, is = was[:len(was)-tail], is[:len(is)-tail]

	if middle := (len(is) - chanceBytes) / 2; middle > utf8.UTFMax {
		middle = commonPrefix(is, is[:middle]) // the start of a character
		if at := strings.Index(was, is[middle:middle+chanceBytes]); at >= 0 {
			stretches = appendCommon(stretches, was[:at], is[:middle], from, to)
			stretches = appendCommon(stretches, was[at:], is[middle:], from+at, to+middle)
		}
	}
	return append(stretches, stretch{from + len(was), to + len(is), tail})
}

// commonPrefix returns the bytes of the whole characters that both texts start with.
func commonPrefix(a, b string) (size int) {
	for size < min(len(a), len(b)) && a[size] == b[size] {
		size++
	}
	for size > 0 && size < len(a) && !utf8.RuneStart(a[size]) {
		size--
	}
	return size
}

func commonSuffix(a, b string) (size int) {
	for size < min(len(a), len(b)) && a[len(a)-1-size] == b[len(b)-1-size] {
		size++
	}
	for size > 0 && !utf8.RuneStart(a[len(a)-size]) {
		size--
	}
	return size
}
