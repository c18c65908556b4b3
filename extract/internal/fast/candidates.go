package fast

import (
	"github.com/zeebo/xxh3"

	"github.com/refinedweb-go/refinedweb/extract/internal/outline"
	"github.com/refinedweb-go/refinedweb/extract/internal/trees"
	"github.com/refinedweb-go/refinedweb/internal/reuse"
)

// A candidate is a line that the model scores.
type candidate struct {
	line      int32
	container int32
	names     int32
	path      int32
	original  int32 // the first candidate with the same text
	repeats   int32 // in an original, how many more have its text
	headline  int32 // see headlineBefore
	score     int16
	prior     uint8 // the probability that it is main text, out of certain
	ending    uint8
}

// A path sums up the candidates that have the same tags above them and the same
// class. The paragraphs of an article share one, as do the posts of a thread or
// the teasers of a list.
type path struct {
	first         int32 // line
	lines         int32
	size, linked  int32
	longest       int32
	teasers       int32 // lines that look like one
	sentences     int32 // lines that end like one
	jumps         int32 // lines in another container than the line before
	lastContainer int32
	hasLead       bool
	main          int64
	repeats       int32 // lines that repeat an earlier one

	features [firstPage - firstPath]uint8
}

func (p *path) set(f feature, value uint8) { p.features[f-firstPath] = value }

// findCandidates lists the lines that could be main text. About half of a
// page's lines are menu items, which are not worth the time of scoring.
func (j *Judge) findCandidates() {
	const compared = 64 // bytes of a line that, with its length, tell a repeat
	page := j.page
	j.candidates = j.candidates[:0]
	j.paths = j.paths[:0]
	j.links = reuse.Resized(j.links, len(page.Lines)+1)
	j.links[0] = 0
	j.seenPaths.reset(len(page.Lines))
	j.seenTexts.reset(len(page.Lines))
	for i := range page.Lines {
		line := &page.Lines[i]
		j.links[i+1] = j.links[i] + int32(flag(isLink(line)))
		e := &j.elements[line.Owner]
		if e.within&withinChrome != 0 || i != j.title && isMenuItem(line, &j.containers[e.container]) {
			continue
		}
		id, text := int32(len(j.candidates)), page.Text(i)
		c := candidate{
			line:      int32(i),
			container: e.container,
			names:     e.names,
			original:  j.seenTexts.first(mix(xxh3.Hash(text[:min(len(text), compared)]), uint64(len(text))), id),
			headline:  j.headlineBefore(i),
			prior:     prior(line, &j.names[e.names]),
			ending:    ending(text),
		}
		isRepeat := int32(flag(c.original != id))
		c.path = j.addToPath(&c)
		j.paths[c.path].repeats += isRepeat
		j.candidates = append(j.candidates, c)
		j.candidates[c.original].repeats += isRepeat
	}
}

func isLink(line *outline.Line) bool { return 2*line.Linked > line.Size && line.Kind != outline.Code }

func isMenuItem(line *outline.Line, c *container) bool {
	return line.Linked == line.Size && c.Count > 2 && c.Linked > c.Size/4*3 && !isVerbatim(line)
}

// prior is a rule of thumb: a long line with few links is main text, unless it is named otherwise.
func prior(line *outline.Line, n *names) uint8 {
	const evenOdds = 40 // for a line of this size
	probability := share(line.Size-line.Linked, line.Size+evenOdds)
	if n.features[namedBoilerplate-firstNamed] > trees.MaxValue/2 {
		return probability / 4
	}
	return probability
}

// headlineBefore returns the size of the longest link that is a line of its own
// just before line i, with at most some short lines between.
func (j *Judge) headlineBefore(i int) (size int32) {
	const reach, short = 3, 60
	for k := i - 1; k >= max(i-reach, 0); k-- {
		line := &j.page.Lines[k]
		if line.Linked > line.Size/4*3 && line.Links <= 2 {
			size = max(size, line.Linked)
		} else if line.Size > short {
			break
		}
	}
	return size
}

// isTeaser reports whether a line is cut short, or has or follows a link as long as a headline.
func isTeaser(c *candidate, line *outline.Line) bool {
	const shortestHeadline, longestTeaser = 24, 300
	hasHeadline := line.Links == 1 && line.Linked >= shortestHeadline && line.Size < longestTeaser
	return hasHeadline || c.headline >= shortestHeadline || c.ending == endsWithEllipsis
}

func (j *Judge) addToPath(c *candidate) int32 {
	line := &j.page.Lines[c.line]
	block := &j.elements[j.page.Elements[line.Owner].Block]
	id := j.seenPaths.first(mix(block.tags, block.class), int32(len(j.paths)))
	if int(id) == len(j.paths) {
		j.paths = append(j.paths, path{first: c.line, lastContainer: c.container})
	}
	p := &j.paths[id]
	p.lines++
	p.size += line.Size
	p.linked += line.Linked
	p.longest = max(p.longest, line.Size)
	p.teasers += int32(flag(isTeaser(c, line)))
	p.sentences += int32(flag(c.ending >= endsWithQuestion))
	p.jumps += int32(flag(p.lastContainer != c.container))
	p.lastContainer = c.container
	p.hasLead = p.hasLead || int(c.line) == j.lead
	return id
}

func (j *Judge) describePaths(t *totals) {
	for i := range j.paths {
		p := &j.paths[i]
		meanSize := p.size / p.lines
		p.set(pathLines, logScale(p.lines))
		p.set(pathMeanSize, logScale(meanSize))
		p.set(pathLinked, share(p.linked, p.size))
		p.set(pathEvenness, share(meanSize, p.longest))
		p.set(pathSpread, share(p.jumps, p.lines))
		p.set(pathTeasers, share(p.teasers, p.lines+1))
		p.set(pathSentences, share(p.sentences, p.lines))
		p.set(pathHasLead, flag(p.hasLead))
		p.set(pathRepeats, share(p.repeats, p.lines))
		p.set(pathPurity, share(p.main, int64(p.size)*certain))
		p.set(pathMain, share(p.main, t.bestPathMain))
		if j.title >= 0 {
			p.set(pathLinesFromTitle, signedScale(int(p.first)-j.title))
			p.set(pathMainFromTitle, j.mainFromTitle(int(p.first)))
		}
	}
}
