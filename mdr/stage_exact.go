package mdr

import "github.com/refinedweb-go/refinedweb/suffixarray"

func init() {
	define(definition[suffixarray.Config]{
		defaults:  suffixarray.Default,
		paperRate: 0.1847,
		annotate:  func(c *suffixarray.Config) *bool { return &c.Annotate },
	})
}
