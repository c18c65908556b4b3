package reportpage

import "github.com/refinedweb-go/refinedweb"

// mostFunnels is how many values of a split get a row.
const mostFunnels = 200

// A split shows the funnel of each value as a row.
type split struct {
	Rows []funnelRow
	More int64 // values that have none
}

// A funnelRow has a cell for each stage, which is nil before documents had the value.
type funnelRow struct {
	Value  string
	Stages []*refinedweb.StageReport
	Bytes  int64 // written
}

// Split returns the funnels of the largest groups, or nil if there are no groups.
func (p Page) Split() *split {
	values := p.Report.Groups()
	if len(values) == 0 {
		return nil
	}
	s := &split{More: int64(max(len(values)-mostFunnels, 0))}
	for _, value := range values[:min(len(values), mostFunnels)] {
		funnel := p.Report.Group(value).Stages
		before := make([]*refinedweb.StageReport, len(p.Report.Stages)-len(funnel))
		s.Rows = append(s.Rows, funnelRow{value, append(before, funnel...), funnel[len(funnel)-1].BytesOut})
	}
	return s
}
