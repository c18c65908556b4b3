package refinedweb

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/refinedweb-go/refinedweb/internal/display"
)

// GroupCounts are a stage's counts for the documents of one group.
type GroupCounts struct {
	DocsOut  int64            `json:"docs_out"`
	BytesOut int64            `json:"bytes_out"`
	Rejected map[string]int64 `json:"rejected,omitempty"`
}

func (s *StageReport) group(name string) *GroupCounts {
	counts := s.Groups[name]
	if counts == nil {
		if s.Groups == nil {
			s.Groups = map[string]*GroupCounts{}
		}
		counts = &GroupCounts{Rejected: map[string]int64{}}
		s.Groups[strings.Clone(name)] = counts // a clone, so as not to pin the record
	}
	return counts
}

// Group returns the funnel of one value of [Pipeline.GroupBy]. It starts at
// the first stage after which documents had that value.
func (r *Report) Group(value string) *Report {
	funnel := &Report{}
	for _, stage := range r.Stages {
		counts := stage.Groups[value]
		if counts == nil && funnel.Stages == nil {
			continue
		}
		counts = cmp.Or(counts, &GroupCounts{})
		s := &StageReport{Name: stage.Name, DocsOut: counts.DocsOut, BytesOut: counts.BytesOut, Rejected: counts.Rejected}
		s.DocsIn = s.DocsOut + s.rejected()
		funnel.Stages = append(funnel.Stages, s)
	}
	return funnel
}

// Groups returns the values of [Pipeline.GroupBy] that written documents have,
// the commonest first. The value "" stands for none.
func (r *Report) Groups() []string {
	if len(r.Stages) == 0 {
		return nil
	}
	written := map[string]int64{}
	for value, counts := range r.Stages[len(r.Stages)-1].Groups {
		if counts.DocsOut > 0 {
			written[value] = counts.DocsOut
		}
	}
	return display.Commonest(written, len(written))
}

// printGroups prints a line for each of the largest groups.
func (r *Report) printGroups(w *strings.Builder) {
	const shown = 10
	values := r.Groups()
	if len(values) == 0 {
		return
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprint(table, "\nvalue\tdocs in\tdocs out\tsize out\t  main reasons\n")
	for _, value := range values[:min(len(values), shown)] {
		funnel := r.Group(value).Stages
		rejected := map[string]int64{}
		for _, stage := range funnel {
			addCounts(rejected, stage.Rejected)
		}
		first, last := funnel[0], funnel[len(funnel)-1]
		fmt.Fprintf(table, "%.32q\t%s\t%s\t%s\t %s\n",
			value, display.Count(first.DocsIn), display.Count(last.DocsOut), display.Bytes(last.BytesOut), mainReasons(rejected))
	}
	_ = table.Flush() // a Builder cannot fail
	if more := len(values) - shown; more > 0 {
		fmt.Fprintf(w, "  and %s\n", display.Plural(int64(more), "more value"))
	}
}
