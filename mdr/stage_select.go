package mdr

import "github.com/refinedweb-go/refinedweb/sample"

func init() {
	define(definition[sample.Where]{
		wanted:      func(w sample.Where) bool { return w != sample.Where{} },
		unannotated: true,
	})
	define(definition[sample.Top]{
		wanted:      func(t sample.Top) bool { return t != sample.Top{} },
		unannotated: true,
	})
}
