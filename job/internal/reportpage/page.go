// Package reportpage renders a report as one self-contained HTML page.
//
// The page has no script and loads nothing. Its size is bounded for any corpus:
// notes are bounded already, and every list here is cut.
package reportpage

import (
	"bytes"
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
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
func (p Page) HTML() ([]byte, error) {
	page, err := template.New("page").Funcs(template.FuncMap{
		"count": display.Count, "bytes": display.Bytes, "removed": removed,
		"percent": func(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) },
		"number":  func(x float64) string { return fmt.Sprintf("%.6g", x) },
	}).Parse(source)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = page.Execute(&out, p.view())
	return out.Bytes(), err
}

// removed returns the share that is lost between in and out.
func removed(in, out int64) float64 { return float64(in-out) / float64(max(in, 1)) }

type view struct {
	Page
	First, Last        *refinedweb.StageReport
	Stages             []stage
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
		list = append(list, row{name, display.Count(counts[name]), float64(counts[name]) / float64(max(counts[names[0]], 1))})
	}
	return list
}

func (p Page) view() view {
	all := p.Report.Stages
	v := view{Page: p, First: all[0], Last: all[len(all)-1], Domains: rows(p.Report.Domains)}
	v.Damaged = p.Report.Damaged[:min(len(p.Report.Damaged), longestList)]
	languages := map[string]int64{}
	var slowest float64
	var most int64
	for _, s := range all {
		slowest, most = max(slowest, p.Seconds[s.Name]), max(most, s.DocsIn, s.DocsOut)
	}
	for _, s := range all {
		shown := newStage(s, languages)
		shown.Kept, shown.Lost = float64(s.DocsOut)/float64(max(most, 1)), float64(max(s.DocsIn-s.DocsOut, 0))/float64(max(most, 1))
		shown.Reference = p.Reference[s.Name]
		v.Stages = append(v.Stages, shown)
		v.Times = append(v.Times, row{s.Name, fmt.Sprintf("%.2f s", p.Seconds[s.Name]), p.Seconds[s.Name] / cmp.Or(slowest, 1)})
	}
	v.Languages = rows(languages)
	v.Lossiest = slices.SortedStableFunc(slices.Values(p.Files), func(a, b File) int {
		return cmp.Compare(removed(b.DocsIn, b.DocsOut), removed(a.DocsIn, a.DocsOut))
	})[:min(len(p.Files), longestList)]
	return v
}

type stage struct {
	*refinedweb.StageReport
	Kept, Lost, Reference float64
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
	slices.SortStableFunc(shown.Rules, func(a, b rule) int { return cmp.Compare(b.Failed, a.Failed) })
	for _, kind := range slices.Sorted(maps.Keys(samples)) {
		if reason, ok := strings.CutPrefix(kind, "rejected:"); ok {
			shown.Dropped = append(shown.Dropped, group{Title: reason, Samples: samples[kind]})
		} else {
			shown.Findings = append(shown.Findings, group{cmp.Or(titles[kind], kind), kind == "edited", samples[kind]})
		}
	}
	shown.Dropped, shown.Findings = shown.Dropped[:min(len(shown.Dropped), longestList)], shown.Findings[:min(len(shown.Findings), longestList)]
	return shown
}
