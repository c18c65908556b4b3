package mdr

import "github.com/refinedweb-go/refinedweb/minhash"

func init() {
	define(definition[minhash.Copies]{defaults: minhash.DefaultCopies})
	define(definition[minhash.Config]{defaults: minhash.Default, paperRate: 0.3788})
}
