package mdr

import (
	"fmt"
	"slices"
	"strings"

	"github.com/refinedweb-go/refinedweb/filters"
	"github.com/refinedweb-go/refinedweb/minhash"
)

// PresetNames returns the names that [Preset] knows.
func PresetNames() []string {
	return []string{"refinedweb", "raw", "filtered", "paper", "fineweb", "c4"}
}

// Preset returns a recipe by name: one of the default's three tiers (raw,
// filtered, refinedweb), the paper's as written, or FineWeb's or C4's.
//
// The paper's names its blocklist and language model as "ut1" and "lid.176".
// Before you load it, replace those with paths, such as the ones that
// [github.com/refinedweb-go/refinedweb/corpus/remote.Config.Download] returns.
func Preset(name string) (Config, error) {
	c := Default()
	switch name {
	case "refinedweb":
	case "raw":
		c.Stages = c.Stages[:slices.Index(c.Stages, "repetition")]
	case "filtered":
		c.Stages = c.Stages[:slices.Index(c.Stages, "minhash")]
	case "paper":
		c.asWritten()
	case "fineweb":
		c.judgeAllText()
		c.Stages = []string{"url", "extract", "language", "repetition", "quality", "minhash", "c4", "fineweb", "pii", "tokens"}
		c.URL.Curated = nil
		c.Extract.FavorPrecision, c.Quality.CountPunctuation = true, true
		c.MinHash.Bands, c.MinHash.Rows, c.MinHash.Unit = 14, 8, minhash.Words
		c.MinHash.Verify = 0
		c.MinHash.ZeroNumbers = true
		c.C4 = filters.FineWebC4()
	case "c4":
		c.judgeAllText()
		c.Stages = []string{"extract", "language", "copies", "c4", "exact"}
		c.Exact.KeepFirst = true
	default:
		return Config{}, fmt.Errorf("there is no preset %q: choose from %s", name, strings.Join(PresetNames(), ", "))
	}
	return c, nil
}
