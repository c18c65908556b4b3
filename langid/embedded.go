package langid

import (
	_ "embed"
	"strings"
	"sync"
)

//go:embed model.ftz
var embeddedFile string

var embedded = sync.OnceValue(func() *Model {
	m, err := DefaultLimits().read(strings.NewReader(embeddedFile), int64(len(embeddedFile)))
	if err != nil {
		panic("langid: embedded model: " + err.Error())
	}
	return m
})

// Embedded returns the built-in language model, which the first call decodes.
// Its labels are among those of lid.176: mostly ISO 639 codes, such as "en".
func Embedded() *Model { return embedded() }
