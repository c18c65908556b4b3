// Package reportpage renders a report as one self-contained HTML page.
//
// The page has no script and loads nothing. Its size is bounded for any corpus:
// notes are bounded already, and every list here is cut.
package reportpage

import (
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/display"
)

//go:embed page.html
var source string

// longestList is the most rows that a table shows.
const longestList = 20

func shortened[T any](list []T) []T { return list[:min(len(list), longestList)] }

// A Page is all that the report shows.
type Page struct {
	Report    *refinedweb.Report
	Files     []File
	Seconds   map[string]float64 // by stage
	Reference map[string]float64 // the share that each stage removed in the paper
	Used      map[string]string
	Config    string
}

// A File says what became of one input.
type File struct {
	Input, Shard                       string
	DocsIn, DocsOut, BytesIn, BytesOut int64
}

// HTML renders the page.
func (p Page) HTML() ([]byte, error) { return Render(source, p.view()) }

type view struct {
	Page
	First, Last        *refinedweb.StageReport
	Stages             []stage
	HasTokens          bool
	Lengths            *Chart // of the kept documents
	Domains, Languages []row
	Times              []row
	Lossiest           []File
	Damaged            []refinedweb.Damage
}

// A row is a line of a table with a bar.
type row struct {
	Name, Value string
	Share       float64 // of the bar's full length
}

func rows(counts map[string]int64) []row {
	var list []row
	names := display.Commonest(counts, longestList)
	for _, name := range names {
		list = append(list, row{name, display.Count(counts[name]), share(counts[name], counts[names[0]])})
	}
	return list
}

func (p Page) view() view {
	all := p.Report.Stages
	v := view{Page: p, First: all[0], Last: all[len(all)-1], Domains: rows(p.Report.Domains)}
	v.Damaged = shortened(p.Report.Damaged)
	languages := map[string]int64{}
	var slowest float64
	var most int64
	for _, s := range all {
		slowest = max(slowest, p.Seconds[s.Name])
		most = max(most, s.DocsIn, s.DocsOut)
		v.HasTokens = v.HasTokens || s.TokensOut > 0
	}
	for i, s := range all {
		shown := newStage(s, languages)
		shown.Kept = share(s.DocsOut, most)
		shown.Lost = share(max(s.DocsIn-s.DocsOut, 0), most)
		shown.Reference = p.Reference[s.Name]
		if i > 0 && (s.TokensOut > 0 || s.BytesOut == 0) {
			shown.TokensIn = all[i-1].TokensOut
		}
		v.Stages = append(v.Stages, shown)
		v.Times = append(v.Times, row{s.Name, fmt.Sprintf("%.2f s", p.Seconds[s.Name]), p.Seconds[s.Name] / cmp.Or(slowest, 1)})
	}
	v.Languages = rows(languages)
	v.Lengths = LengthCharts(v.Last.Lengths)[0]
	v.Lossiest = shortened(slices.SortedStableFunc(slices.Values(p.Files), func(a, b File) int {
		return cmp.Compare(removed(b.DocsIn, b.DocsOut), removed(a.DocsIn, a.DocsOut))
	}))
	return v
}

type stage struct {
	*refinedweb.StageReport
	Kept, Lost, Reference float64
	TokensIn              int64 // 0 unless there are estimates on both sides of the stage
	Reasons, Counts       []row
	Rules                 []rule
	Dropped               []group // for reasons that have no measure
	Findings              []group // edits, clusters and the like
}

// A group is the samples of one kind.
type group struct {
	Title   string
	Edits   bool
	Samples []refinedweb.Sample
}

var titles = map[string]string{"cluster": "Largest clusters", "passage": "Most repeated passages"}

// newStage lays out a stage's notes. Its counts of languages go to languages.
func newStage(s *refinedweb.StageReport, languages map[string]int64) stage {
	shown := stage{StageReport: s, Reasons: rows(s.Rejected)}
	notes := cmp.Or(s.Notes, &refinedweb.Notes{})
	counts := map[string]int64{}
	for name, n := range notes.Counts {
		if language, ok := strings.CutPrefix(name, "language:"); ok {
			languages[language] += n
		} else {
			counts[name] = n
		}
	}
	shown.Counts = rows(counts)

	samples := maps.Clone(notes.Samples)
	for _, h := range notes.Histograms[:min(len(notes.Histograms), 2*longestList)] {
		shown.Rules = append(shown.Rules, newRule(h, samples["rejected:"+h.Rule]))
		delete(samples, "rejected:"+h.Rule)
	}
	slices.SortStableFunc(shown.Rules, func(a, b rule) int { return cmp.Compare(b.Failed(), a.Failed()) })
	for _, kind := range slices.Sorted(maps.Keys(samples)) {
		if reason, ok := strings.CutPrefix(kind, "rejected:"); ok {
			shown.Dropped = append(shown.Dropped, group{Title: reason, Samples: samples[kind]})
		} else {
			shown.Findings = append(shown.Findings, group{cmp.Or(titles[kind], kind), kind == "edited", samples[kind]})
		}
	}
	shown.Dropped = shortened(shown.Dropped)
	shown.Findings = shortened(shown.Findings)
	return shown
}
