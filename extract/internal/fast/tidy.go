package fast

import "github.com/refinedweb-go/refinedweb/extract/internal/lex"

// tidy overrules the points where the markup leaves no doubt. Short lines
// weigh little when points are fitted, yet a list with a hole in it, or a text
// that starts with a menu, is plainly wrong.
func (j *Judge) tidy(keep []bool) {
	page := j.page
	first, last := len(keep), -1 // of the kept lines that are not links
	for i := range page.Lines {
		line := &page.Lines[i]
		e := &j.elements[line.Owner]
		keep[i] = keep[i] && !e.chrome
		if host := &j.elements[e.host]; keep[i] {
			host.kept += line.Size
		} else {
			host.lost += line.Size
		}
		if keep[i] && line.Linked < line.Size {
			first, last = min(first, i), i
		}
	}
	for i := range page.Lines {
		line := &page.Lines[i]
		e := &j.elements[line.Owner]
		host, tag := &j.elements[e.host], page.Elements[page.Elements[line.Owner].Block].Tag
		switch {
		case line.Linked == line.Size && (i < first || i > last):
			keep[i] = false // a link outside the text
		case line.Linked == 0 && e.plain && !e.chrome && host.kept > 4*host.lost:
			// Plain markup amid main text is main text.
			keep[i] = keep[i] || first < i && i < last || tag == lex.Li || tag == lex.Tr
		}
	}
}
