package outline

import (
	"bytes"
	"html"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb/extract/internal/lex"
)

// A gap is white space that is written only if more of the line follows.
type gap uint8

const (
	noGap gap = iota
	spaceGap
	breakGap
)

// write adds a text token to the line.
func (p *Parser) write(text []byte) {
	if p.current().mute {
		return
	}
	pre := p.top[lex.Pre] != 0
	for !pre && len(text) > 0 && text[0] <= ' ' {
		p.gap = max(p.gap, spaceGap)
		text = text[1:]
	}
	if len(text) == 0 {
		return
	}
	p.build()
	if p.current().hidden {
		return
	}
	if bytes.IndexByte(text, '&') >= 0 {
		text = []byte(html.UnescapeString(string(text)))
	}
	size := p.appendText(text, pre)
	if size == 0 {
		return
	}
	if p.line.Size == 0 {
		p.floor = int32(len(p.stack))
	}
	p.line.Owner = p.stack[p.floor-1].element
	p.line.Size += size
	if p.link != 0 {
		p.line.Linked += size
		if !p.inLink {
			p.line.Links++
			p.inLink = true
		}
	}
}

// appendText appends text as valid UTF-8 without control characters, and
// returns its size. White space collapses unless the text is preformatted.
func (p *Parser) appendText(text []byte, pre bool) (size int32) {
	out := slices.Grow(p.page.text, len(text)+1)
	for i := 0; i < len(text); {
		r, width := rune(text[i]), 1
		if r >= utf8.RuneSelf {
			r, width = utf8.DecodeRune(text[i:])
		}
		if (r < '!' || r > '~') && !visible(r) {
			i += width
			switch {
			case !unicode.IsSpace(r):
			case !pre:
				p.gap = max(p.gap, spaceGap)
			case r == '\n' || r == '\t':
				out = append(out, byte(r))
			case r != '\r':
				out = append(out, ' ')
			}
			continue
		}
		if p.gap != noGap && len(out) > p.line.start {
			out = append(out, "  \n"[p.gap])
		}
		p.gap = noGap
		end, spaces := plainRun(text, i+width)
		size += int32(1 + end - i - width - spaces)
		if isWide(r) {
			size += 2
		}
		out = append(out, text[i:end]...)
		i = end
	}
	p.page.text = out
	return size
}

// plainRun finds the end of the printable ASCII words, one space apart, that
// start at i. They are most of most pages, and need no change.
func plainRun(text []byte, i int) (end, spaces int) {
	start := i
	for i+1 < len(text) && text[i]-' ' <= '~'-' ' && (text[i]-' ')|(text[i+1]-' ') != 0 {
		i++
	}
	if i > start && text[i-1] == ' ' {
		i--
	}
	return i, bytes.Count(text[start:i], []byte(" "))
}

// visible reports whether a character outside printable ASCII belongs in the text.
func visible(r rune) bool {
	switch r {
	case '\u00ad', '\u200b', '\ufeff', utf8.RuneError: // soft hyphen, zero-width spaces, undecodable bytes
		return false
	}
	return r > '\u00a0' && !unicode.IsSpace(r)
}

func isWide(r rune) bool { return r >= 0x3040 && r < 0xd7b0 }

// lineBreak handles <br>. Two in a row end a paragraph.
func (p *Parser) lineBreak() {
	switch {
	case p.top[lex.Pre] != 0:
		p.page.text = append(p.page.text, '\n')
	case p.gap == breakGap:
		p.endLine()
	default:
		p.gap = breakGap
	}
}

// endLine finishes the line, if it has any text.
func (p *Parser) endLine() {
	page, line := &p.page, &p.line
	p.gap = noGap
	if line.Size == 0 {
		page.text = page.text[:line.start]
		return
	}
	page.text = bytes.TrimRight(page.text, " \t\n")
	for page.text[line.start] == '\n' {
		line.start++
	}
	line.end = len(page.text)
	page.text = append(page.text, '\n')
	page.Lines = append(page.Lines, *line)
	*line, p.inLink = Line{start: len(page.text)}, false
}

// joinLines makes one line of all from first on.
func (p *Parser) joinLines(first int, owner int32) {
	page := &p.page
	row := &page.Lines[first]
	for _, cell := range page.Lines[first+1:] {
		row.add(cell.Extent)
		row.end = cell.end
	}
	for i := row.start; i < row.end; i++ {
		if page.text[i] == '\n' {
			page.text[i] = ' '
		}
	}
	row.Owner = owner
	page.Lines = page.Lines[:first+1]
}
