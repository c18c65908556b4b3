// Package pattern matches the regular expressions that tokenizers split text by.
//
// They are written for Oniguruma, a backtracking engine, and look ahead, which
// package regexp cannot. A pattern is compiled here to a deterministic automaton
// that prefers the same matches as a backtracker does, and that takes one table
// lookup a character. It learns that a match ended only on reading the character
// after it, and so it can look ahead by one.
package pattern

import "unicode/utf8"

// A Pattern is a compiled expression. It is safe for concurrent use.
type Pattern struct {
	// Characters that the expression cannot tell apart form a class.
	intervals []interval // all characters, in order
	classes   int        // their number; the class endOfText is one of them
	ofPlane   []uint8    // the class of each character of the first plane
	ofByte    [256]uint8 // the class of each byte below multibyte
	multibyte int        // the least byte that is no character by itself

	// next holds a row of moves for each state, one for each class.
	next []move
}

// An interval is the characters from first up to the next interval's.
type interval struct {
	first rune
	class uint8
}

// A move holds the offset of the next state's row, and in its lowest bit
// whether a match ended before the character that was read.
type move uint32

func (m move) state() int    { return int(m >> 1) }
func (m move) matched() bool { return m&1 != 0 }

const (
	endOfText = 0 // a class
	dead      = 0 // the state from which nothing more can match
)

func (p *Pattern) start() int { return p.classes }

// OverBytes makes the pattern read each byte as the character that spell gives
// for it, and returns the pattern.
func (p *Pattern) OverBytes(spell *[256]rune) *Pattern {
	for b, r := range spell {
		p.ofByte[b] = p.classOf(r)
	}
	p.multibyte = len(spell)
	return p
}

// first returns the class and size of the first character of text.
func (p *Pattern) first(text []byte) (class, size int) {
	if int(text[0]) < p.multibyte {
		return int(p.ofByte[text[0]]), 1
	}
	r, size := utf8.DecodeRune(text)
	if int(r) < len(p.ofPlane) {
		return int(p.ofPlane[r]), size
	}
	return int(p.classOf(r)), size
}

// Match returns the length of the match at the start of valid UTF-8, or 0 if there is none.
func (p *Pattern) Match(text []byte) int {
	state, end := p.start(), 0
	for i := 0; i < len(text); {
		class, size := int(p.ofByte[text[i]]), 1
		switch lead := int(text[i]); {
		case lead < p.multibyte:
		case lead&0xf0 == 0xe0 && i+2 < len(text): // East Asian text has such long words that most are new
			class, size = int(p.ofPlane[lead&0x0f<<12|int(text[i+1]&0x3f)<<6|int(text[i+2]&0x3f)]), 3
		default:
			class, size = p.first(text[i:])
		}
		move := p.next[state+class]
		if move.matched() {
			end = i
		}
		state = move.state()
		if state == dead {
			return end
		}
		i += size
	}
	if p.next[state+endOfText].matched() {
		return len(text)
	}
	return end
}

// Find returns the range of the first match, or len(text) twice if there is none.
func (p *Pattern) Find(text []byte) (start, end int) {
	if end = p.Match(text); end > 0 { // as it nearly always does
		return 0, end
	}
	failed := dead // the state, at start, of the last attempt that failed
	for start < len(text) {
		class, size := p.first(text[start:])
		state := p.next[p.start()+class].state()
		// An attempt that falls in step with a failed one fails too. Without
		// this, `\s+$` would take quadratic time over a run of spaces.
		if state != dead && state != p.next[failed+class].state() {
			if n := p.Match(text[start:]); n > 0 {
				return start, start + n
			}
		}
		failed = state
		start += size
	}
	return start, start
}
