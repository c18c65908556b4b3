package mdr

import "github.com/refinedweb-go/refinedweb/extract"

func init() {
	define(definition[extract.OptOut]{defaults: extract.DefaultOptOut})
}
