package fast

import "github.com/refinedweb-go/refinedweb/extract/internal/trees"

// precisionBar is the score to beat when precision is favoured: odds of e to 1.
const precisionBar = trees.Unit

func (j *Judge) score(model trees.Ensemble) {
	var scores trees.Scores
	for k := range j.candidates {
		if k%trees.Lanes == 0 {
			model.Score(&j.blocks[k/trees.Lanes], &scores)
		}
		j.candidates[k].score = scores[k%trees.Lanes]
	}
}

// bar returns the score to beat. It is even odds on a page whose text is short or
// clear. Where the model doubts a long text as a whole, a line too many costs
// less than a line too few, and the bar is lower.
func (j *Judge) bar() int16 {
	const lowest, shortest = -3 * trees.Unit / 2, 1500
	var main, doubted int64
	for k := range j.candidates {
		c := &j.candidates[k]
		p, size := probability(c.score), int64(j.page.Lines[c.line].Size)
		main += size * p * certain
		doubted += size * p * (certain - p)
	}
	if main < shortest*certain*certain {
		return 0
	}
	return int16(lowest * doubted / main)
}

// probability is near the logistic function of a score, out of certain.
func probability(score int16) int64 {
	const sure = 4 * trees.Unit
	doubt := sure - min(max(int64(score), -int64(score)), sure)
	tail := certain * doubt * doubt / (2 * sure * sure)
	if score > 0 {
		return certain - tail
	}
	return tail
}
