package outline

import (
	"iter"

	"github.com/refinedweb-go/refinedweb/extract/internal/lex"
)

// A Style says how a stretch of a line is set. Its low bits are flags. Its high
// bits are a stack of [Script] values, the outermost lowest.
type Style uint32

// The flags.
const (
	Strong Style = 1 << iota
	Emphasis
	Monospace
	InlineTeX
	DisplayTeX
	Link      // noted only in a script
	Anchor    // a link to a place in a page; noted only in a script, or if it is very short
	Note      // marked as the number of a footnote
	struck    // never in a Span, as its text is left out
	overlined // never in a Span, as its text gets combining marks

	// TeX is either kind of formula.
	TeX = InlineTeX | DisplayTeX
	// Scripts is all the bits of the stack.
	Scripts Style = (1<<(2*deepestScript) - 1) << scriptShift
)

// A Script says whether text is raised or lowered.
type Script uint8

// The scripts.
const (
	Baseline Script = iota
	Superscript
	Subscript
)

const (
	scriptShift   = 16
	deepestScript = 4
)

// Script returns how text is set at a depth of nesting, from 0.
func (s Style) Script(depth int) Script { return Script(s >> (scriptShift + 2*depth) & 3) }

// with returns s and inner, whose one script, if any, nests in those of s.
func (s Style) with(inner Style) Style {
	script := inner & Scripts
	s |= inner &^ Scripts
	for depth := 0; script != 0 && depth < deepestScript; depth++ {
		if s.Script(depth) == Baseline {
			return s | script<<(2*depth)
		}
	}
	return s
}

const (
	raised  = Style(Superscript) << scriptShift
	lowered = Style(Subscript) << scriptShift
)

var tagStyles = [256]Style{
	lex.B: Strong, lex.Strong: Strong,
	lex.I: Emphasis, lex.Em: Emphasis, lex.Var: Emphasis, lex.Cite: Emphasis,
	lex.Code: Monospace, lex.Tt: Monospace, lex.Kbd: Monospace, lex.Samp: Monospace,
	lex.Sup: raised, lex.Sub: lowered,
	lex.Del: struck, lex.S: struck, lex.Strike: struck,
}

// A Span is a stretch of a line's text that has a style.
type Span struct {
	Start, End int32
	Style      Style
}

// Spans yields the spans of line i in order, with offsets in its Text.
func (p *Page) Spans(i int) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		line := &p.Lines[i]
		for _, span := range p.spans[line.span:] {
			if span.Start >= line.end {
				return
			}
			if span.Start >= line.start && !yield(Span{span.Start - line.start, span.End - line.start, span.Style}) {
				return
			}
		}
	}
}

// addSpan gives a style to text[start:end] of the line being written.
func (p *Parser) addSpan(start, end int, style Style) {
	if style == 0 || start == end {
		return
	}
	p.line.Styles |= style
	p.page.spans = append(p.page.spans, Span{int32(start), int32(end), style})
}
