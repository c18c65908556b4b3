package mdr

import (
	"slices"
	"strings"

	"github.com/refinedweb-go/refinedweb/suffixarray"
	"github.com/refinedweb-go/refinedweb/urlfilter"
)

// ReadSaved returns the settings in the config.toml of a job that an earlier
// release began. A key that the file lacks is one that its release did not have,
// and so stands for what that release did, not for today's default.
func ReadSaved(text string) (Config, error) {
	c := Default()
	c.releasedDefaults()
	err := c.ReadTOML(strings.NewReader(text))
	return c, err
}

// releasedDefaults turns off what has become the default since the first release,
// under keys that it did not have.
func (c *Config) releasedDefaults() {
	c.Order = []string{"copies", "minhash", "c4", "fineweb"}
	c.URL.HostStems = urlfilter.HostStems{}
	c.URL.AllowMissingCategories = true
	c.judgeAllText()
	c.MinHash.Verify = 0
	c.Exact.Boundary = suffixarray.Token
	c.Exact.HangulSyllables = false
	c.Exact.StrictProtection = false
}

// releasedStages are those of each preset whose stages have changed since.
var releasedStages = map[string][]string{
	"fineweb": {"url", "extract", "language", "repetition", "quality", "minhash", "c4", "fineweb", "pii", "tokens"},
	"c4":      {"extract", "language", "copies", "c4", "exact"},
}

// UnderPreset returns saved settings with the stages of a preset. They stay as
// they are if the preset had those stages when they were saved.
func (c Config) UnderPreset(name string) (Config, error) {
	preset, err := Preset(name)
	if !slices.Equal(c.Stages, releasedStages[name]) {
		c.Stages = preset.Stages
	}
	return c, err
}
