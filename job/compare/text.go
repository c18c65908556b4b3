package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/display"
)

// letters name the runs.
var letters = [2]string{"A", "B"}

// What a terminal shows of each list. The page shows all.
const (
	printedSamples = 3
	printedReasons = 8
	printedRunes   = 150
)

// String lays out the comparison for a terminal.
func (c *Comparison) String() string {
	var out strings.Builder
	for i, run := range c.Runs {
		fmt.Fprintf(&out, "%s: %s\n", letters[i], run.Output)
	}
	c.printSettings(&out)
	c.printFunnel(&out)
	c.printReasons(&out)
	if c.Documents != nil {
		c.Documents.print(&out)
	}
	if c.Skipped != "" {
		fmt.Fprintf(&out, "\nDocuments were not compared: %s.\n", c.Skipped)
	}
	return display.Safe(out.String())
}

func (c *Comparison) printSettings(out *strings.Builder) {
	if len(c.Settings) == 0 {
		fmt.Fprintln(out, "\nThe settings are the same.")
		return
	}
	fmt.Fprintln(out, "\nSettings that differ")
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, s := range c.Settings {
		a, b := cmp.Or(oneLine(s.Values[0]), "(none)"), cmp.Or(oneLine(s.Values[1]), "(none)")
		const sharedLine = 60 // bytes of values
		if len(a)+len(b) <= sharedLine {
			_, _ = fmt.Fprintf(table, "  %s\tA: %s   B: %s\n", s.Key, a, b)
		} else {
			_, _ = fmt.Fprintf(table, "  %s\tA: %s\n\tB: %s\n", s.Key, a, b)
		}
	}
	_ = table.Flush() // a Builder cannot fail
}

// printFunnel leaves a run's cells empty at a stage that it lacks.
func (c *Comparison) printFunnel(out *strings.Builder) {
	type column struct {
		title string
		cell  func(*refinedweb.StageReport) string
	}
	columns := []column{
		{"docs out", func(s *refinedweb.StageReport) string { return display.Count(s.DocsOut) }},
		{"size out", func(s *refinedweb.StageReport) string { return display.Bytes(s.BytesOut) }},
	}
	if c.HasTokens() {
		columns = append(columns, column{"tokens out", func(s *refinedweb.StageReport) string { return display.Estimate(s.TokensOut) }})
	}
	rows := [][]string{{"stage"}}
	for _, column := range columns {
		rows[0] = append(rows[0], column.title+" A", "B")
	}
	for _, pair := range c.Funnel {
		row := []string{cmp.Or(pair[0], pair[1]).Name}
		for _, column := range columns {
			for _, stage := range pair {
				cell := ""
				if stage != nil {
					cell = column.cell(stage)
				}
				row = append(row, cell)
			}
		}
		rows = append(rows, row)
	}
	printTable(out, rows)
}

// HasTokens reports whether either run estimated its funnel in tokens.
func (c *Comparison) HasTokens() bool {
	stages := slices.Concat(c.Runs[0].Report.Stages, c.Runs[1].Report.Stages)
	return slices.ContainsFunc(stages, func(s *refinedweb.StageReport) bool { return s.TokensOut > 0 })
}

func (c *Comparison) printReasons(out *strings.Builder) {
	reasons := c.Reasons()
	if len(reasons) == 0 {
		return
	}
	rows := [][]string{{"dropped as", "A", "B"}}
	for _, r := range reasons[:min(len(reasons), printedReasons)] {
		rows = append(rows, []string{r.Name, display.Count(r.Dropped[0]), display.Count(r.Dropped[1])})
	}
	printTable(out, rows)
}

// printTable aligns the first column to the left, and the others to the right.
func printTable(out *strings.Builder, rows [][]string) {
	width := 0
	for _, row := range rows {
		width = max(width, len(row[0]))
	}
	fmt.Fprintln(out)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	for _, row := range rows {
		_, _ = fmt.Fprintf(table, "%-*s\t%s\t\n", width, row[0], strings.Join(row[1:], "\t"))
	}
	_ = table.Flush() // a Builder cannot fail
}

func (d *Documents) print(out *strings.Builder) {
	fmt.Fprintf(out, "\nBoth kept %s, %s of them with different texts.\n", display.Plural(d.Same+d.Changed, "document"), display.Count(d.Changed))
	if d.Unnamed > 0 {
		fmt.Fprintln(out, "Documents without an id or URL are matched by their text, so one that the runs edited differently counts for each.")
	}
	for _, change := range d.ChangedSamples[:min(len(d.ChangedSamples), printedSamples)] {
		fmt.Fprintf(out, "  %s\n    A: %s\n    B: %s\n", oneLine(change.Name), oneLine(change.Texts[0]), oneLine(change.Texts[1]))
	}
	for i, samples := range d.OnlySamples {
		fmt.Fprintf(out, "\nOnly %s kept %s.\n", letters[i], display.Plural(d.Only[i], "document"))
		for _, s := range samples[:min(len(samples), printedSamples)] {
			fmt.Fprintf(out, "  %s\n", oneLine(s.Name))
			if s.Reason != "" {
				fmt.Fprintf(out, "    %s dropped it at %s\n", letters[1-i], s.Reason)
			}
			fmt.Fprintf(out, "    %s\n", oneLine(s.Text))
		}
	}
}

func oneLine(text string) string {
	text = strings.NewReplacer("\n", " ¶ ", "\t", " ").Replace(text)
	if utf8.RuneCountInString(text) > printedRunes {
		return fmt.Sprintf("%.*s…", printedRunes, text)
	}
	return text
}
