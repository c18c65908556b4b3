package refinedweb

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/refinedweb-go/refinedweb/internal/display"
)

// Damage is a damaged input file and what is wrong with it.
type Damage struct {
	File  string `json:"file"`
	Error string `json:"error"`
}

// A StageReport counts what passed one stage:
// DocsIn + Added = DocsOut + Unread + the sum of Rejected.
type StageReport struct {
	Name     string `json:"name"`
	DocsIn   int64  `json:"docs_in"`
	DocsOut  int64  `json:"docs_out"`
	BytesIn  int64  `json:"bytes_in"`
	BytesOut int64  `json:"bytes_out"`
	// TokensOut estimates the tokens in the text that left the stage, from
	// TokenSample. It is 0 without [Pipeline.CountTokens], or without text.
	TokensOut   int64       `json:"estimated_tokens_out,omitempty"`
	TokenSample TokenSample `json:"token_sample,omitzero"`
	Lengths     Lengths     `json:"lengths,omitempty"` // of the documents that left
	// Rejected counts dropped documents by reason. Those that a stream stage
	// dropped without a word are under "dropped".
	Rejected map[string]int64 `json:"rejected"`
	// Added counts what a stream stage emitted beyond its input.
	Added int64 `json:"added,omitempty"`
	// Unread counts documents that were on their way to this stage when it, or
	// a later one, chose to read no more. It differs from run to run.
	Unread int64  `json:"unread,omitempty"`
	Notes  *Notes `json:"notes,omitempty"`
	// Groups has the counts for each value of [Pipeline.GroupBy], as the field
	// stood after this stage. See [Report.Group].
	Groups map[string]*GroupCounts `json:"groups,omitempty"`
}

// Lengths count documents by size: element i counts those of at least 2^(i-1)
// and under 2^i bytes, and element 0 the empty ones.
type Lengths []int64

func (l *Lengths) count(size int) { l.add(bits.Len(uint(size)), 1) }

func (l *Lengths) add(bin int, count int64) {
	for len(*l) <= bin {
		*l = append(*l, 0)
	}
	(*l)[bin] += count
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
	if len(r.Domains) >= maxHosts {
		r.Domains = commonest(r.Domains, maxHosts/2)
	}
}

// Add adds another run's counts and notes for the same stage to s.
func (s *StageReport) Add(other *StageReport) {
	s.DocsIn += other.DocsIn
	s.DocsOut += other.DocsOut
	s.BytesIn += other.BytesIn
	s.BytesOut += other.BytesOut
	s.TokenSample.add(other.TokenSample)
	s.TokensOut = s.TokenSample.estimate(s.BytesOut)
	for bin, count := range other.Lengths {
		s.Lengths.add(bin, count)
	}
	s.Added += other.Added
	s.Unread += other.Unread
	for name, from := range other.Groups {
		to := s.group(name)
		to.DocsOut += from.DocsOut
		to.BytesOut += from.BytesOut
		to.Rejected = addCounts(to.Rejected, from.Rejected)
	}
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
	hasTokens := slices.ContainsFunc(r.Stages, func(s *StageReport) bool { return s.TokensOut > 0 })
	row := func(name, in, out, dropped, size, tokens, reasons string) {
		if hasTokens {
			size += "\t" + tokens
		}
		fmt.Fprintf(table, "%-*s\t%s\t%s\t%s\t%s\t %s\n", width, name, in, out, dropped, size, reasons)
	}
	row("stage", "docs in", "docs out", "dropped", "size out", "tokens out", " main reasons")
	for _, s := range r.Stages {
		dropped := display.Percent(float64(s.rejected()) / float64(max(s.DocsIn, 1)))
		row(s.Name, display.Count(s.DocsIn), display.Count(s.DocsOut), dropped,
			display.Bytes(s.BytesOut), display.Estimate(s.TokensOut), mainReasons(s.Rejected))
	}
	_ = table.Flush() // a Builder cannot fail
	r.printGroups(&out)
	return out.String()
}

// mainReasons lists the commonest reasons with their counts, each after a space.
func mainReasons(counts map[string]int64) string {
	var reasons []string
	for _, reason := range display.Commonest(counts, 3) {
		reasons = append(reasons, fmt.Sprintf(" %s %s", reason, display.Count(counts[reason])))
	}
	return strings.Join(reasons, ",")
}

func (s *StageReport) rejected() (n int64) {
	for _, count := range s.Rejected {
		n += count
	}
	return n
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
