package mdr

import (
	"github.com/refinedweb-go/refinedweb/extract"
	_ "github.com/refinedweb-go/refinedweb/extract/trafilatura" // a recipe may name any engine
)

func init() {
	define(definition[extract.Config]{defaults: extract.Default, paperRate: 0.0149})
}
