package decontam

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/display"
	"github.com/refinedweb-go/refinedweb/internal/fingerprint"
	"github.com/refinedweb-go/refinedweb/internal/text/textstage"
	"github.com/refinedweb-go/refinedweb/phase"
)

const stageName = "decontaminate"

// The fields that a rejected or annotated document gets. They describe its best match.
const (
	contaminatedField = "contaminated"
	benchmarkField    = "contamination_benchmark"
	itemField         = "contamination_item"
	scoreField        = "contamination_score"
)

// passageBytes is the most that the evidence quotes of a passage.
const passageBytes = 2000

// Stage returns the stage "decontaminate". It rejects a document that holds an
// item as "contaminated", and records each match as evidence. The coverage in
// its notes says which items of each benchmark were found.
func (x *Index) Stage() refinedweb.Stage {
	settings := struct {
		Config
		Benchmarks string `json:"benchmarks"`
	}{x.config, x.digest}
	return refinedweb.With(textstage.Step(stageName, fingerprint.Of(settings), x.judge), func(info *refinedweb.Info) {
		info.Advice = advice
		if x.config.Annotate {
			info.Verdict = phase.VerdictOf(contaminatedField, "contaminated")
			info.Columns = []refinedweb.Column{
				{Name: contaminatedField, Kind: refinedweb.KindBool},
				{Name: benchmarkField, Kind: refinedweb.KindString},
				{Name: itemField, Kind: refinedweb.KindString},
				{Name: scoreField, Kind: refinedweb.KindFloat},
			}
		}
	})
}

func (x *Index) judge(doc *refinedweb.Document, notes *refinedweb.Notes) error {
	for _, benchmark := range x.benchmarks {
		notes.Cover(benchmark.set())
	}
	matches := x.Find(doc.Text)
	var best Match
	if len(matches) > 0 {
		x.report(*doc, matches, notes)
		best = slices.MaxFunc(matches, func(a, b Match) int { return cmp.Compare(a.Score, b.Score) })
	} else if !x.config.Annotate {
		return nil
	}
	doc.Fields.SetJSON(contaminatedField, strconv.FormatBool(len(matches) > 0))
	doc.Fields.SetText(benchmarkField, best.Benchmark)
	doc.Fields.SetText(itemField, best.Item)
	doc.Fields.SetFloat(scoreField, rounded(best.Score))
	if x.config.Annotate {
		return nil
	}
	return refinedweb.Drop("contaminated")
}

func (s Summary) set() refinedweb.Set {
	return refinedweb.Set{Name: s.Name, Size: s.Items, Unsought: len(s.TooShort)}
}

func rounded(score float64) float64 { return math.Round(1000*score) / 1000 }

// documentsCounter names the counter of the documents that hold a benchmark's items.
func documentsCounter(benchmark string) string { return "documents_with_" + benchmark }

func (x *Index) report(doc refinedweb.Document, matches []Match, notes *refinedweb.Notes) {
	for i, match := range matches {
		it := x.items[match.item]
		passage := notes.Passage(doc.Text, match.Start, match.End)
		notes.Cover(x.benchmarks[it.benchmark].set(), int(it.number)+1)
		if i == 0 || match.Benchmark != matches[i-1].Benchmark {
			notes.Count(documentsCounter(match.Benchmark), 1)
			notes.Sample(match.Benchmark, refinedweb.Sample{Document: doc.Name(), URL: doc.URL, Text: passage})
		}
		record := refinedweb.Document{Text: notes.Excerpt(passage, passageBytes), URL: doc.URL, Origin: doc.Origin}
		record.Fields.SetText("document", doc.Name())
		record.Fields.SetText("benchmark", match.Benchmark)
		record.Fields.SetText("item", match.Item)
		record.Fields.SetFloat("score", rounded(match.Score))
		record.Fields.SetInt("start", int64(match.Start))
		record.Fields.SetInt("end", int64(match.End))
		notes.Record(record)
	}
}

// advice gives each benchmark's contaminated share.
func advice(report *refinedweb.StageReport) (lines []string) {
	if report.Notes == nil {
		return nil
	}
	for _, c := range report.Notes.Coverage {
		var line strings.Builder
		fmt.Fprintf(&line, "%s: %s of %s found (%.1f%%), in %s", c.Name, display.Count(int64(len(c.Found))),
			display.Plural(int64(c.Size), "item"), 100*c.Share, display.Plural(report.Notes.Counts[documentsCounter(c.Name)], "document"))
		if c.Unsought > 0 {
			fmt.Fprintf(&line, "; %s too short to seek", display.Count(int64(c.Unsought)))
		}
		lines = append(lines, line.String())
	}
	return lines
}
