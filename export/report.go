package export

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/display"
	"github.com/refinedweb-go/refinedweb/sample"
)

// advise warns of what a user would not expect of the output.
func (e *Export) advise(report *refinedweb.StageReport) []string {
	var lines []string
	warn := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	c, total := e.config, sample.TotalOf(report)

	for input := range c.Weights {
		own := sample.CountsOf(report, input)
		if own.Train.Tokens > own.Available.Tokens {
			warn("input %d occurs %.2f times, to fill its share of the tokens", input+1, float64(own.Train.Tokens)/float64(own.Available.Tokens))
		}
	}
	if total.Train.Documents == 0 {
		warn("no document went to the training split")
	} else if c.MaxTokens > total.Available.Tokens && len(c.Weights) == 0 {
		warn("the input has only %s of the %s tokens asked for; to repeat it, give it a weight, as in INPUT=1",
			display.Count(total.Train.Tokens), display.Count(c.MaxTokens))
	}
	if c.Validation > 0 && total.Validation.Documents == 0 {
		warn("no document fell into the validation share")
	}
	if n := report.Notes.Counts[unmaskedDocuments]; n > 0 {
		warn("a trainer will learn from the masked spans of %s, as only nanotron's format has a loss mask", display.Plural(n, "document"))
	}
	if n := report.Notes.Counts[failedDocuments]; n > 0 {
		warn(`the input has %s that the rules would drop; to leave those out, first run select --where 'verdict == ""'`, display.Plural(n, "annotated document"))
	}
	return lines
}

const failedDocuments = "failed_verdicts"

// verdictCounter is a format that counts the annotated documents that failed a rule.
type verdictCounter struct{ sample.Format }

func (f verdictCounter) Pack(doc refinedweb.Document, notes *refinedweb.Notes) (sample.Record, error) {
	if doc.Fields.Text(refinedweb.VerdictField) != "" {
		notes.Count(failedDocuments, 1)
	}
	return f.Format.Pack(doc, notes)
}

// contents describes the output for its dataset card.
func (e *Export) contents(report *refinedweb.StageReport) string {
	var text strings.Builder
	total := sample.TotalOf(report)
	row := func(split string, amount sample.Amount) {
		if amount.Documents > 0 {
			fmt.Fprintf(&text, "| `data/%s/` | %s | %s |\n", split, display.Count(amount.Documents), display.Count(amount.Tokens))
		}
	}
	text.WriteString("| Split | Documents | Tokens |\n|---|--:|--:|\n")
	row("train", total.Train)
	row("validation", total.Validation)

	fmt.Fprintf(&text, "\n- Tokenizer: %s.\n", e.tokenizer)
	if f, ok := e.format.(*tokenFormat); ok {
		fmt.Fprintf(&text, "- Format: %s. A trainer reads these files; `load_dataset` does not.\n", f)
	}
	if e.config.NoShuffle {
		text.WriteString("- Order: as in the input.\n")
	} else {
		fmt.Fprintf(&text, "- Order: shuffled, by the seed %d.\n", e.config.Seed)
	}
	return text.String()
}

// Table lays out the documents and tokens of each input and split, from the
// report of a run that ended in an export. inputs are the names to show.
func Table(run *refinedweb.Report, inputs []string) string {
	const mostInputs = 20 // a shell's wildcard can give thousands
	report := run.Stages[len(run.Stages)-1]
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', tabwriter.AlignRight)
	total := sample.TotalOf(report)
	row := func(split string, own, all sample.Amount, input string) {
		if all.Documents > 0 {
			share := display.Percent(float64(own.Tokens) / float64(max(all.Tokens, 1)))
			_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\t  %s\n", split, display.Count(own.Documents), display.Count(own.Tokens), share, input)
		}
	}
	rows := func(counts sample.InputCounts, input string) {
		row("train", counts.Train, total.Train, input)
		row("validation", counts.Validation, total.Validation, input)
	}
	_, _ = fmt.Fprintln(table, "split\tdocuments\ttokens\tshare\t  input")
	if len(inputs) <= mostInputs {
		for i, input := range inputs {
			rows(sample.CountsOf(report, i), input)
		}
	}
	if len(inputs) > 1 {
		rows(total, "all")
	}
	_ = table.Flush() // it writes to memory
	return text.String()
}
