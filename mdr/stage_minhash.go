package mdr

import "github.com/refinedweb-go/refinedweb/minhash"

func init() {
	define(definition[minhash.Copies]{
		defaults: minhash.DefaultCopies,
		annotate: func(c *minhash.Copies) *bool { return &c.Annotate },
	})
	define(definition[minhash.Config]{
		defaults:  minhash.Default,
		paperRate: 0.3788,
		annotate:  func(c *minhash.Config) *bool { return &c.Annotate },
	})
}
