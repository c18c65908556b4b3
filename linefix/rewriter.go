package linefix

import (
	"strings"

	"github.com/refinedweb-go/refinedweb/internal/text/prose"
)

// A rewriter replaces and removes the lines of a text and keeps all other
// bytes. It copies nothing until something changes.
//
// A gap is what lies between two lines: a line ending and any blank lines.
// Of the gaps around removed lines the widest stays, so that paragraphs
// neither merge nor drift apart.
type rewriter struct {
	text    string
	out     strings.Builder
	changed bool
	end     int    // of the last line that was put
	gap     string // the widest since the last line that stayed
}

// put gives the next line's new text, which is empty to remove it.
func (w *rewriter) put(line prose.Line, after string) {
	end := w.end
	w.end = line.End()
	if !w.changed {
		if after == line.Text {
			return
		}
		w.changed = true
		w.out.Grow(len(w.text))
		w.out.WriteString(w.text[:end])
	}
	gap := w.text[end:line.Start]
	if strings.Count(gap, "\n") > strings.Count(w.gap, "\n") {
		w.gap = gap
	}
	if after == "" {
		return
	}
	if w.out.Len() > 0 {
		w.out.WriteString(w.gap)
	}
	w.out.WriteString(after)
	w.gap = ""
}

func (w *rewriter) finish() string {
	if !w.changed {
		return w.text
	}
	if w.out.Len() > 0 {
		w.out.WriteString(w.text[w.end:])
	}
	return w.out.String()
}
