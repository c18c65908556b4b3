package tokenizer

import (
	"errors"
	"fmt"
	"regexp"
	"unicode"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb/tokenizer/internal/pattern"
)

// A preTokenizer splits a fragment into the pieces that the model merges apart.
// Each step works on each piece of the step before.
type preTokenizer struct {
	steps        []step
	leadingEdits int  // the number of steps before the first that splits
	byteLevel    bool // whether the model's symbols are bytes
}

// A step edits a piece, or else splits it at the matches of a pattern.
type step struct {
	edit      edit
	firstOnly bool // the edit applies only at the start of a document

	pattern  *pattern.Pattern
	behavior behavior
	invert   bool // the delimiters are what lies between the matches
}

// A behavior says what becomes of a delimiter.
type behavior int

const (
	isolated behavior = iota
	removed
	mergedWithPrevious
	mergedWithNext
	contiguous // neighbouring delimiters form one piece
)

var behaviors = map[string]behavior{
	"": isolated, "Isolated": isolated, "Removed": removed, "Contiguous": contiguous,
	"MergedWithPrevious": mergedWithPrevious, "MergedWithNext": mergedWithNext,
}

const gpt2Pattern = `'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+`

// digitPattern is a numeral of Unicode 17, which Hugging Face's Digits follows.
func digitPattern() string { return "[" + pattern.Members(unicode.N, "17.0.0") + "]" }

// punctuationPattern is ASCII's symbols and the punctuation of Unicode 8, which
// Hugging Face's Punctuation follows. Two characters have changed category since.
func punctuationPattern() string {
	return "[$+<=>`|~^" + `\x{166d}\x{111c9}` + pattern.Members(unicode.P, "8.0.0") + "]"
}

// add appends the steps of a pre-tokenizer.
func (p *preTokenizer) add(spec partSpec) error {
	if len(p.steps) >= maxParts {
		return errTooManyParts
	}
	if spec.Type == "Sequence" {
		for _, part := range spec.PreTokenizers {
			if err := p.add(part); err != nil {
				return err
			}
		}
		return nil
	}
	if err := p.addPart(spec); err != nil {
		return fmt.Errorf("the pre-tokenizer %s: %w", spec.Type, err)
	}
	return nil
}

var errUnsupported = errors.New("it is not supported")

func (p *preTokenizer) addPart(spec partSpec) error {
	how, ok := behaviors[spec.Behavior]
	if !ok {
		return fmt.Errorf("the behavior %s is not supported", spec.Behavior)
	}
	if p.byteLevel && (spec.Type == "ByteLevel" || spec.Type == "Metaspace") {
		return errors.New("it is not supported after ByteLevel")
	}
	switch spec.Type {
	case "ByteLevel":
		return p.addByteLevel(spec)
	case "Metaspace":
		return p.addMetaspace(spec)
	case "Split":
		return p.addSplit(spec.Pattern, how, spec.Invert)
	case "Punctuation":
		return p.addSplit(patternSpec{Regex: punctuationPattern()}, how, false)
	case "Digits":
		if spec.IndividualDigits {
			return p.addSplit(patternSpec{Regex: digitPattern()}, isolated, false)
		}
		return p.addSplit(patternSpec{Regex: digitPattern() + "+"}, isolated, false)
	case "WhitespaceSplit":
		return p.addSplit(patternSpec{Regex: `\s+`}, removed, false)
	case "CharDelimiterSplit":
		return p.addSplit(patternSpec{String: spec.Delimiter}, removed, false)
	}
	return errUnsupported
}

func (p *preTokenizer) addByteLevel(spec partSpec) (err error) {
	if spec.AddPrefixSpace != nil && *spec.AddPrefixSpace {
		p.addEdit(step{edit: ensurePrefix(" ")})
	}
	if spec.UseRegex == nil || *spec.UseRegex {
		err = p.addSplit(patternSpec{Regex: gpt2Pattern}, isolated, false)
	}
	p.byteLevel = true
	return err
}

func (p *preTokenizer) addMetaspace(spec partSpec) error {
	if utf8.RuneCountInString(spec.Replacement) != 1 {
		return errors.New("its replacement must be one character")
	}
	p.addEdit(step{edit: replaceString(" ", spec.Replacement)})
	switch scheme := spec.PrependScheme; {
	case scheme == "never" || spec.AddPrefixSpace != nil && !*spec.AddPrefixSpace:
	case scheme == "always" || scheme == "":
		p.addEdit(step{edit: ensurePrefix(spec.Replacement)})
	case scheme == "first" && p.leadingEdits == len(p.steps):
		p.addEdit(step{edit: ensurePrefix(spec.Replacement), firstOnly: true})
	default:
		return fmt.Errorf("the prepend_scheme %q is not supported here", scheme)
	}
	if spec.Split != nil && !*spec.Split {
		return nil
	}
	return p.addSplit(patternSpec{String: spec.Replacement}, mergedWithNext, false)
}

func (p *preTokenizer) addEdit(s step) {
	if p.leadingEdits == len(p.steps) {
		p.leadingEdits++
	}
	p.steps = append(p.steps, s)
}

func (p *preTokenizer) addSplit(spec patternSpec, how behavior, invert bool) error {
	compiled, err := spec.compile()
	if err != nil {
		return err
	}
	if p.byteLevel { // Hugging Face has by now spelt each byte as a character
		compiled = compiled.OverBytes(&byteSpellings)
	}
	p.steps = append(p.steps, step{pattern: compiled, behavior: how, invert: invert})
	return nil
}

func (s patternSpec) compile() (*pattern.Pattern, error) {
	source := s.Regex
	if s.String != "" {
		source = regexp.QuoteMeta(s.String)
	}
	compiled, err := pattern.Compile(source)
	if err != nil {
		return nil, fmt.Errorf("in the pattern %.80q, %w", source, err)
	}
	return compiled, nil
}

// firstPiece returns the length of text's first piece, and whether it is kept.
func (s *step) firstPiece(text []byte) (size int, keep bool) {
	size, delimiter := s.firstSegment(text)
	if s.behavior == isolated || s.behavior == removed {
		return size, s.behavior == isolated || !delimiter
	}
	for size < len(text) {
		n, next := s.firstSegment(text[size:])
		var joins bool
		switch s.behavior {
		case mergedWithPrevious:
			joins = !delimiter && next
		case mergedWithNext:
			joins = delimiter && !next
		default:
			joins = delimiter == next
		}
		if !joins {
			break
		}
		size += n
		delimiter = next
	}
	return size, true
}

// leavesWhole reports whether text, on its own, is one piece that is kept.
func (s *step) leavesWhole(text []byte) bool {
	size, keep := s.firstPiece(text)
	return keep && size == len(text)
}

// firstSegment returns the length of the match at text's start, or else of what
// precedes the first match.
func (s *step) firstSegment(text []byte) (size int, delimiter bool) {
	start, end := s.pattern.Find(text)
	if start == 0 {
		return end, !s.invert
	}
	return start, s.invert
}

// cuts says what the steps after the leading edits do between any two bytes:
// Boundary if a piece always ends there, and Clear if a cut there would at most
// divide one piece in two.
func (p *preTokenizer) cuts() *[256][256]pattern.Cut {
	cuts := new([256][256]pattern.Cut)
	for first := range cuts {
		for second := range cuts[first] {
			cuts[first][second] = pattern.Clear
		}
	}
	for _, step := range p.steps[p.leadingEdits:] {
		own := new([256][256]pattern.Cut) // an edit may depend on where a piece starts
		if step.pattern != nil {
			own = step.pattern.Cuts()
		}
		splitsAtEveryMatch := step.behavior == isolated || step.behavior == removed
		for first := range cuts {
			for second, cut := range &own[first] {
				// The first step that has something to say decides.
				if cuts[first][second] == pattern.Clear && (cut != pattern.Boundary || splitsAtEveryMatch) {
					cuts[first][second] = cut
				}
			}
		}
	}
	return cuts
}
