package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/display"
	"github.com/refinedweb-go/refinedweb/linefix"
	"github.com/refinedweb-go/refinedweb/mdr"
)

func init() { addVerb(80, explainCommand) }

func explainCommand() *cobra.Command {
	var s settings
	var pick picker
	var asJSON bool
	cmd := &cobra.Command{
		Use: "explain [flags] FILE", Short: "Show each rule's measure, limit and verdict for one page or text", Args: cobra.ExactArgs(1),
		Long: `Explain takes one document through the per-document stages, and shows all that they measure.
FILE is an HTML page, a text, - for either on standard input, or a shard or WARC file.`,
		Example: `  refinedweb explain page.html
  refinedweb explain shard.jsonl.gz --line 17
  refinedweb explain crawl.warc.gz --url https://example.com/story`,
		RunE: func(cmd *cobra.Command, args []string) error {
			config, err := s.config(verb{})
			if err != nil {
				return err
			}
			recipe, err := load(cmd.Context(), config)
			if err != nil {
				return err
			}
			doc, err := pick.document(cmd.Context(), config.Read, config.Remote, args[0])
			if err != nil {
				return err
			}
			findings, err := recipe.Explain(cmd.Context(), doc)
			if err != nil {
				return err
			}
			if asJSON {
				return json.NewEncoder(os.Stdout).Encode(findings)
			}
			_, err = fmt.Print(display.Safe(describe(doc, findings)))
			return err
		},
	}
	cmd.Flags().StringVar(&pick.url, "url", "", "the `URL` of the document to pick from a shard or WARC file, or of a lone page")
	cmd.Flags().Int64Var(&pick.line, "line", 0, "the line, row or record to pick, from 1 (default: the first document)")
	cmd.Flags().StringVar(&pick.textField, "text-field", "", "the `field` that holds the text")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the findings as JSON")
	s.addFlags(cmd)
	return cmd
}

// describe lays out the findings for a terminal.
func describe(doc refinedweb.Document, findings []mdr.Finding) string {
	var out strings.Builder
	fmt.Fprintln(&out, strings.TrimSpace(fmt.Sprint(doc.Origin, " ", doc.URL)))
	verdict := "Kept, unless deduplication removes it."
	for _, f := range slices.Backward(findings) {
		if f.Reason != "" {
			verdict = fmt.Sprintf("Dropped by %s: %s.", f.Stage, f.Reason)
		}
	}
	for _, f := range findings {
		outcome := "passes"
		if f.Reason != "" {
			outcome = strings.TrimSpace("DROPS, " + f.Reason + " " + f.Detail)
		}
		fmt.Fprintf(&out, "\n%s: %s\n", f.Stage, outcome)
		table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
		for _, language := range f.Languages {
			fmt.Fprintf(table, "  %s\t%.4f\n", language.Label, language.Score)
		}
		for _, m := range f.Measures {
			bound, mark := "at most", "ok"
			if m.Min {
				bound = "at least"
			}
			if !m.Passes() {
				mark = "FAILS"
			}
			fmt.Fprintf(table, "  %s\t%v\t%s %v\t%s\n", m.Rule, math.Round(m.Value*1e4)/1e4, bound, m.Limit, mark)
		}
		_ = table.Flush() // a Builder cannot fail
		for _, line := range f.Lines {
			out.WriteString(describeLine(line))
		}
		for line := range strings.Lines(f.Text) {
			if f.Lines == nil { // or they have said it all
				fmt.Fprintf(&out, "  | %s\n", strings.TrimSuffix(line, "\n"))
			}
		}
	}
	return out.String() + "\n" + verdict + "\n"
}

// describeLine gives a line's fate. A block of code or a formula takes several rows.
func describeLine(line linefix.Line) string {
	fate, after := "kept", ""
	switch {
	case line.Rule == "":
	case line.After == "":
		fate = "removed: " + line.Rule
	case line.After == line.Text:
		fate = "counted: " + line.Rule
	default:
		fate = "edited: " + line.Rule
		after = "  =>  " + line.After
	}
	var rows strings.Builder
	for i, text := range strings.Split(line.Text, "\n") {
		fmt.Fprintf(&rows, "  %4d  %-19s %.90s%s\n", line.Number+i, fate, strings.TrimSuffix(text, "\r"), after)
	}
	return rows.String()
}
