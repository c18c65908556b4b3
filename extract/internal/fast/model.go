package fast

import (
	_ "embed"
	"encoding/binary"
	"sync"

	"github.com/refinedweb-go/refinedweb/extract/internal/trees"
)

//go:generate go run ./train -o model.bin

// modelFile holds the trees one after another, as encoding/binary writes them.
//
//go:embed model.bin
var modelFile []byte

var embeddedModel = sync.OnceValue(func() trees.Ensemble {
	model := make(trees.Ensemble, len(modelFile)/binary.Size(trees.Tree{}))
	if _, err := binary.Decode(modelFile, binary.LittleEndian, model); err != nil {
		panic("fast: model.bin: " + err.Error())
	}
	return model
})
