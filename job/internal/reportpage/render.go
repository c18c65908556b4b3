package reportpage

import (
	"bytes"
	_ "embed"
	"fmt"
	"html/template"

	"github.com/refinedweb-go/refinedweb/internal/display"
)

//go:embed shared.html
var shared string

// Render executes the template of a page. That may use the templates "head",
// which takes a title, and "chart", which takes a [Chart].
func Render[View any](source string, view View) ([]byte, error) {
	page, err := template.New("page").Funcs(template.FuncMap{
		"bytes":    display.Bytes,
		"count":    display.Count,
		"estimate": display.Estimate,
		"number":   number,
		"percent":  display.Percent,
		"plural":   display.Plural,
		"removed":  removed,
		"share":    share,
	}).Parse(source + shared)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = page.Execute(&out, view)
	return out.Bytes(), err
}

func number(x float64) string { return fmt.Sprintf("%.6g", x) }

func share(part, whole int64) float64 { return float64(part) / float64(max(whole, 1)) }

// removed returns the share that is lost between in and out.
func removed(in, out int64) float64 { return share(in-out, in) }
