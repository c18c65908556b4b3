package mdr

import "github.com/refinedweb-go/refinedweb/paragraphs"

func init() {
	define(definition[paragraphs.Config]{
		defaults: paragraphs.Default,
		annotate: func(c *paragraphs.Config) *bool { return &c.Annotate },
	})
}
