package refinedweb

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/refinedweb-go/refinedweb/internal/display"
)

// A Report accounts for every document of a run.
type Report struct {
	// Stages starts with "read", the source.
	Stages []*StageReport `json:"stages"`
	// Damaged lists the files that were salvaged under SkipDamaged.
	Damaged []Damage `json:"damaged,omitempty"`
	// Domains counts written documents for the commonest hosts. Rare hosts are
	// forgotten on the way to bound memory, so counts are lower bounds.
	Domains map[string]int64 `json:"domains,omitempty"`
}

// Damage is a damaged input file and what is wrong with it.
type Damage struct {
	File  string `json:"file"`
	Error string `json:"error"`
}

// A StageReport counts what passed one stage:
// DocsIn + Added = DocsOut + the sum of Rejected.
type StageReport struct {
	Name     string `json:"name"`
	DocsIn   int64  `json:"docs_in"`
	DocsOut  int64  `json:"docs_out"`
	BytesIn  int64  `json:"bytes_in"`
	BytesOut int64  `json:"bytes_out"`
	// Rejected counts dropped documents by reason. Those that a stream stage
	// dropped without a word are under "dropped".
	Rejected map[string]int64 `json:"rejected"`
	// Added counts what a stream stage emitted beyond its input.
	Added int64  `json:"added,omitempty"`
	Notes *Notes `json:"notes,omitempty"`
}

// Written returns the number of documents that passed all stages.
func (r *Report) Written() int64 {
	if len(r.Stages) == 0 {
		return 0
	}
	return r.Stages[len(r.Stages)-1].DocsOut
}

// Add adds another run's report to r. Stages are matched by position.
func (r *Report) Add(other *Report) {
	for i, stage := range other.Stages {
		if i == len(r.Stages) {
			r.Stages = append(r.Stages, &StageReport{Name: stage.Name})
		}
		r.Stages[i].Add(stage)
	}
	r.Damaged = append(r.Damaged, other.Damaged...)
	r.Domains = addCounts(r.Domains, other.Domains)
	r.trimDomains(maxDomains)
}

// Add adds another run's counts and notes for the same stage to s.
func (s *StageReport) Add(other *StageReport) {
	s.DocsIn += other.DocsIn
	s.DocsOut += other.DocsOut
	s.BytesIn += other.BytesIn
	s.BytesOut += other.BytesOut
	s.Added += other.Added
	s.Rejected = addCounts(s.Rejected, other.Rejected)
	if other.Notes != nil {
		s.Notes = cmp.Or(s.Notes, &Notes{})
		s.Notes.add(other.Notes)
	}
}

// String returns the funnel: a table of what each stage removed, and why.
func (r *Report) String() string {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', tabwriter.AlignRight)
	width := len("stage")
	for _, s := range r.Stages {
		width = max(width, len(s.Name))
	}
	fmt.Fprintf(table, "%-*s\tdocs in\tdocs out\tdropped\tsize out\t  main reasons\n", width, "stage")
	for _, s := range r.Stages {
		var reasons []string
		for _, reason := range display.Commonest(s.Rejected, 3) {
			reasons = append(reasons, fmt.Sprintf(" %s %s", reason, display.Count(s.Rejected[reason])))
		}
		dropped := 100 * float64(s.rejected()) / float64(max(s.DocsIn, 1))
		fmt.Fprintf(table, "%-*s\t%s\t%s\t%.1f%%\t%s\t %s\n",
			width, s.Name, display.Count(s.DocsIn), display.Count(s.DocsOut), dropped, display.Bytes(s.BytesOut), strings.Join(reasons, ","))
	}
	_ = table.Flush() // a Builder cannot fail
	return out.String()
}

func (s *StageReport) rejected() (n int64) {
	for _, count := range s.Rejected {
		n += count
	}
	return n
}

// close derives each stage's input from the one before it, and balances the books.
func (r *Report) close(failed bool) {
	read := r.Stages[0]
	read.DocsIn, read.BytesIn = read.DocsOut+read.rejected(), read.BytesOut
	for i, s := range r.Stages[1:] {
		s.DocsIn, s.BytesIn = r.Stages[i].DocsOut, r.Stages[i].BytesOut
		switch missing := s.DocsIn - s.DocsOut - s.rejected(); {
		case missing < 0:
			s.Added = -missing
		case missing > 0 && failed:
			s.Rejected["unfinished"] += missing
		case missing > 0:
			s.Rejected["dropped"] += missing
		}
	}
	r.trimDomains(reportedDomains)
}

const (
	reportedDomains = 100
	maxDomains      = 2000
)

func (r *Report) countDomain(url string) {
	_, host, _ := strings.Cut(url, "://")
	if end := strings.IndexAny(host, "/?#"); end >= 0 {
		host = host[:end]
	}
	if host = host[strings.LastIndexByte(host, '@')+1:]; host == "" || len(host) > 255 {
		return
	}
	r.Domains[strings.Clone(strings.ToLower(host))]++ // a clone, so as not to pin the record
	r.trimDomains(maxDomains)
}

// trimDomains forgets the rarer hosts, once there are twice as many as to keep.
func (r *Report) trimDomains(keep int) {
	if len(r.Domains) >= 2*keep {
		kept := make(map[string]int64, keep)
		for _, host := range display.Commonest(r.Domains, keep) {
			kept[host] = r.Domains[host]
		}
		r.Domains = kept
	}
}

func addCounts(to, from map[string]int64) map[string]int64 {
	if to == nil {
		to = map[string]int64{}
	}
	for key, n := range from {
		to[key] += n
	}
	return to
}
