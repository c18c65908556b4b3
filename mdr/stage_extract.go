package mdr

import (
	"github.com/refinedweb-go/refinedweb/extract"
	_ "github.com/refinedweb-go/refinedweb/extract/trafilatura" // a recipe may name any engine
)

func init() {
	define(definition[extract.Config]{defaults: extract.Default, paperRate: 0.0149, load: loadExtract})
}

func loadExtract(c extract.Config) (loaded, error) {
	about := c.Engine
	if c.Markup == extract.Markdown {
		about += ", writing Markdown"
	}
	return loaded{stage: c.Stage(), used: map[string]string{"Extractor": about}}, nil
}
