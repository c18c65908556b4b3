package compare

import (
	_ "embed"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/job/internal/reportpage"
)

//go:embed page.html
var pageSource string

// HTML returns the comparison as one page, which has no script and loads nothing.
func (c *Comparison) HTML() ([]byte, error) {
	view := struct {
		*Comparison
		Letters  [2]string
		MostDocs int64 // at any stage
		Lengths  [2]*reportpage.Chart
	}{Comparison: c, Letters: letters}
	var lengths []refinedweb.Lengths
	for _, run := range c.Runs {
		stages := run.Report.Stages
		for _, stage := range stages {
			view.MostDocs = max(view.MostDocs, stage.DocsOut)
		}
		lengths = append(lengths, stages[len(stages)-1].Lengths)
	}
	copy(view.Lengths[:], reportpage.LengthCharts(lengths...))
	return reportpage.Render(pageSource, view)
}
