package sample

import (
	"fmt"

	"github.com/refinedweb-go/refinedweb"
)

// An Amount is a number of documents, with their tokens.
type Amount struct{ Documents, Tokens int64 }

// InputCounts is what a [Mix] made of one of a job's inputs.
type InputCounts struct {
	// Available is what the input had for training, with the copies of RepeatBy.
	Available Amount
	// Train and Validation are what was written, with every copy.
	Train, Validation Amount
}

// each calls f for each count, with its name in a report's notes. The sums over
// all inputs have the names as they stand, and each input's have its prefix.
func (c *InputCounts) each(f func(name string, count *int64)) {
	for kind, amount := range map[string]*Amount{"available": &c.Available, "train": &c.Train, "validation": &c.Validation} {
		f(kind+"_documents", &amount.Documents)
		f(kind+"_tokens", &amount.Tokens)
	}
}

func prefixOf(input int) string { return fmt.Sprintf("input_%d_", input+1) }

// CountsOf reads the counts of a job's input, from 0, out of a Mix's report.
func CountsOf(report *refinedweb.StageReport, input int) InputCounts {
	return readCounts(report, prefixOf(input))
}

// TotalOf reads the sum of all inputs' counts out of a Mix's report.
func TotalOf(report *refinedweb.StageReport) InputCounts { return readCounts(report, "") }

func readCounts(report *refinedweb.StageReport, prefix string) (c InputCounts) {
	c.each(func(name string, count *int64) { *count = report.Notes.Counts[prefix+name] })
	return c
}

// mixCounts holds a task's counts, by input.
type mixCounts []InputCounts

func (c *mixCounts) offer(e entry) {
	for len(*c) <= e.input {
		*c = append(*c, InputCounts{})
	}
	if e.split == train {
		(*c)[e.input].Available.Documents += e.copies
		(*c)[e.input].Available.Tokens += e.copies * e.tokens
	}
}

// take counts a copy of a document that has been offered.
func (c *mixCounts) take(e entry) {
	amount := &(*c)[e.input].Train
	if e.split == validation {
		amount = &(*c)[e.input].Validation
	}
	amount.Documents++
	amount.Tokens += e.tokens
}

func (c *mixCounts) report(notes *refinedweb.Notes) {
	for input, counts := range *c {
		if counts == (InputCounts{}) {
			continue
		}
		counts.each(func(name string, count *int64) {
			notes.Count(name, *count)
			notes.Count(prefixOf(input)+name, *count)
		})
	}
}
