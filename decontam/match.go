package decontam

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
)

// A Match is an item that a text holds.
type Match struct {
	Benchmark string `json:"benchmark"`
	Item      string `json:"item"` // its ID
	// Score is the share of letters that agree, in the parts of the item that were found.
	Score float64 `json:"score"`
	// Start and End bound the passage in the text, in bytes.
	Start int `json:"start"`
	End   int `json:"end"`

	item    uint32
	isAlone bool // the question counted without an answer
}

// The rules of a match. Sizes are in letters; an English word has four or five.
const (
	minThreshold = 0.6

	// Whatever is found must have minItem letters, and minContent outside stock words.
	minItem    = 20
	minContent = 10
	// minContentAlone is the content that a question needs to count by itself.
	minContentAlone = 24
	// Up to exactSize letters must match exactly. Each lettersPerEdit more allow an edit.
	exactSize      = 36
	lettersPerEdit = 3
	// nearby is how far an answer or passage may stand from the question,
	// besides the room that the other answers take, up to maxAnswersSize.
	nearby         = 200
	maxAnswersSize = 2000
	// minContentBefore is the content that an answer needs to count before its
	// question, where a shorter one could be the question's number.
	minContentBefore = 5
	// An answer of under wordSize letters must match exactly, and as whole words.
	wordSize = 16
	// A question of over longSize letters may be mostly a quotation, which other
	// pages quote too. It counts by itself only with its last endingSize letters.
	longSize   = 300
	endingSize = 48
)

// evidence sums up the texts of an item that were found.
type evidence struct{ size, content, edits int }

func (e *evidence) add(t text, edits int) {
	e.size += t.size()
	e.content += int(t.content)
	e.edits += edits
}

func (e evidence) score() float64 { return float64(e.size-e.edits) / float64(e.size) }

// suffices reports whether chance, or a different question in the same words,
// could hardly explain the evidence.
func (e evidence) suffices(threshold float64) bool {
	return e.size >= minItem && e.content >= minContent && e.score() >= threshold &&
		e.edits <= max(e.size-exactSize, 0)/lettersPerEdit && e.edits <= e.content/2
}

// Find returns the items that text holds, each once, in the order of the benchmarks.
func (x *Index) Find(text string) []Match {
	s, ok := x.searches.Get().(*search)
	if !ok {
		s = &search{Index: x, found: map[uint32]Match{}}
	}
	defer s.release()
	s.scan(text)
	if second := printed(text); second != text {
		s.scan(second)
	}

	matches := slices.SortedFunc(maps.Values(s.found), func(a, b Match) int { return cmp.Compare(a.item, b.item) })
	return dropLookalikes(matches)
}

// dropLookalikes removes each match whose place another question of the benchmark
// fits better. Or one item of a template would count as all of them.
func dropLookalikes(matches []Match) []Match {
	if len(matches) < 2 {
		return matches
	}
	const cellSize = 16 // bytes
	type cell struct {
		benchmark string
		number    int
	}
	best := map[cell]float64{}
	for _, m := range matches {
		if !m.isAlone {
			continue
		}
		for _, end := range [...]int{m.End - cellSize, m.End, m.End + cellSize} {
			near := cell{m.Benchmark, end / cellSize}
			best[near] = max(best[near], m.Score)
		}
	}
	return slices.DeleteFunc(matches, func(m Match) bool {
		return m.isAlone && m.Score < best[cell{m.Benchmark, m.End / cellSize}]
	})
}

// A search is the scratch space of one call of Find.
type search struct {
	*Index
	aligner
	doc        []byte // folded
	source     sourceMap
	candidates [sieveSize]candidate
	hits       []hit
	found      map[uint32]Match // by an item's first spelling
}

func (s *search) release() {
	const keptBytes = 1 << 20
	if cap(s.doc) <= keptBytes {
		s.source.text = ""
		clear(s.found)
		s.searches.Put(s)
	}
}

// A hit is an anchor in the document.
type hit struct {
	text  uint32
	start int // where the text would start, going by this anchor
}

// scan gathers a document's hits, and checks them in batches.
func (s *search) scan(text string) {
	s.doc = appendFolded(s.doc[:0], text)
	s.source = sourceMap{text: text, checkpoints: s.source.checkpoints[:0]}
	s.hits = s.hits[:0]
	const batch = 1 << 16
	limit := batch
	for at := 0; at+anchorSize <= len(s.doc); at += sieveSize {
		for _, c := range s.anchors.sieve(&s.candidates, s.doc[at:]) {
			if c.key < c.least || c.key > c.most {
				continue
			}
			for _, p := range s.anchors.postings[c.start:c.end] {
				if p.key == c.key {
					s.hits = append(s.hits, hit{p.text, at + int(c.offset) - int(p.offset)})
				}
			}
		}
		if len(s.hits) >= limit {
			s.checkHits()
			// The texts that reach past this place may get more hits.
			s.hits = slices.DeleteFunc(s.hits, func(h hit) bool { return h.start+2*s.texts[h.text].size() < at })
			limit = 2*len(s.hits) + batch
		}
	}
	s.checkHits()
}

// checkHits checks each place at which an eighth of a text's anchors agree.
func (s *search) checkHits() {
	slices.SortFunc(s.hits, func(a, b hit) int {
		return cmp.Or(cmp.Compare(a.text, b.text), cmp.Compare(a.start, b.start))
	})
	for rest := s.hits; len(rest) > 0; {
		first := rest[0]
		t := s.texts[first.text]
		n := 1
		for n < len(rest) && rest[n].text == first.text && rest[n].start-first.start <= maxEdits(t) {
			n++
		}
		if n <= int(t.anchors)/8 {
			rest = rest[1:]
			continue
		}
		rest = rest[n:]
		if s.found[s.items[t.item].original].Score < 1 {
			s.check(first)
		}
	}
}

// maxEdits is how far one text may differ, if the rest of its item makes up for it.
func maxEdits(t text) int { return int(float64(t.size()) * (1 - minThreshold)) }

// A place is a range of the document's letters.
type place struct{ start, end int }

// check looks for the item of a hit around it, and notes the best match.
func (s *search) check(h hit) {
	anchored := s.texts[h.text]
	it := &s.items[anchored.item]
	question := s.texts[it.question]
	reach := nearby + int(min(it.answersSize, maxAnswersSize))

	around := place{h.start - maxEdits(anchored), h.start + anchored.size() + 2*maxEdits(anchored)}
	if h.text != it.question {
		if _, _, isThere := s.locateSupport(anchored, around); !isThere { // much quicker than seeking the question
			return
		}
		around = place{h.start - reach - question.size(), h.start + maxEdits(anchored)}
	}
	whole, edits, ok := s.locate(question, around, maxEdits(question))
	if !ok {
		return
	}
	var found evidence
	found.add(question, edits)
	match := Match{Benchmark: s.benchmarks[it.benchmark].Name, Item: it.id, item: it.original}
	match.isAlone = it.standsAlone && found.suffices(s.config.Threshold) && s.hasEnding(question, whole.end)
	if !match.isAlone {
		whole, ok = s.addSupport(&found, it, whole, reach)
		if !ok || !found.suffices(s.config.Threshold) {
			return
		}
	}
	match.Score = found.score()
	if match.Score > s.found[match.item].Score {
		match.Start, match.End = s.source.span(whole.start, whole.end)
		s.found[match.item] = match
	}
}

// hasEnding reports whether a question that was found up to end has its own ending there.
func (s *search) hasEnding(question text, end int) bool {
	if question.size() <= longSize {
		return true
	}
	ending := text{start: question.end - endingSize, end: question.end}
	_, _, ok := s.locate(ending, place{end - 2*endingSize, end + endingSize}, maxEdits(ending))
	return ok
}

// addSupport adds the answers and the passage that stand near a question.
// It returns the place of all that was found, and whether there was any.
func (s *search) addSupport(found *evidence, it *item, question place, reach int) (whole place, ok bool) {
	whole = question
	for number := it.question + 1; number < it.end; number++ {
		t := s.texts[number]
		before, after := place{question.start - nearby, question.start}, place{question.end, question.end + reach}
		if number >= it.answersEnd {
			before.start = question.start - reach - int(it.passageSize)
			after.end += excerptSize
		}
		at, edits, isThere := s.locateSupport(t, after)
		if !isThere && t.content >= minContentBefore {
			at, edits, isThere = s.locateSupport(t, before)
		}
		if isThere {
			found.add(t, edits)
			whole = place{min(whole.start, at.start), max(whole.end, at.end)}
			ok = true
		}
	}
	return whole, ok
}

func (s *search) locateSupport(t text, around place) (at place, edits int, ok bool) {
	if t.size() >= wordSize {
		return s.locate(t, around, t.size()/4)
	}
	around = s.clamp(around)
	for {
		i := bytes.Index(s.doc[around.start:around.end], s.lettersOf(t))
		if i < 0 {
			return place{}, 0, false
		}
		at = place{around.start + i, around.start + i + t.size()}
		if s.source.isWholeWord(at.start, at.end) {
			return at, 0, true
		}
		around.start = at.start + 1
	}
}

// locate finds a text in a part of the document, with at most limit edits.
// With edits, the start of its place may be off by as many letters.
func (s *search) locate(t text, around place, limit int) (at place, edits int, ok bool) {
	around = s.clamp(around)
	best, ok := s.align(s.lettersOf(t), s.doc[around.start:around.end], limit)
	end := around.start + best.end
	return place{max(end-t.size(), around.start), end}, best.edits, ok
}

func (s *search) clamp(p place) place {
	end := min(max(p.end, 0), len(s.doc))
	return place{min(max(p.start, 0), end), end}
}
