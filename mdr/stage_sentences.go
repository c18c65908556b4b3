package mdr

import "github.com/refinedweb-go/refinedweb/filters"

func init() {
	define(definition[filters.Sentences]{defaults: filters.DefaultSentences})
}
