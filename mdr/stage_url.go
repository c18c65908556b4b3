package mdr

import (
	"fmt"
	"strings"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/display"
	"github.com/refinedweb-go/refinedweb/urlfilter"
)

func init() {
	define(definition[urlfilter.Config]{defaults: urlfilter.Default, paperRate: 0.0224, load: loadURL})
}

func loadURL(c urlfilter.Config) (loaded, error) {
	filter, err := c.Load()
	if err != nil {
		return loaded{}, err
	}
	return loaded{
		stage: filter.Stage(),
		used:  map[string]string{"Blocklist": describeBlocklist(filter.Blocklist())},
		explain: func(doc refinedweb.Document, f *Finding) {
			verdict := filter.Check(doc.URL)
			f.Detail = strings.TrimSpace(verdict.Match + " " + verdict.Category)
		},
	}, nil
}

func describeBlocklist(list urlfilter.Blocklist) string {
	if list.Path == "" {
		return "none, so no domain was blocked for its content (see --blocklist)"
	}
	text := fmt.Sprintf("%s, %s entries, SHA-256 %s", list.Path, display.Count(int64(list.Entries)), list.SHA256)
	if list.Missing != nil {
		text += "; it lacks these categories: " + strings.Join(list.Missing, ", ")
	}
	return text
}
