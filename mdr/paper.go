package mdr

import (
	"github.com/refinedweb-go/refinedweb/extract"
	"github.com/refinedweb-go/refinedweb/minhash"
	"github.com/refinedweb-go/refinedweb/suffixarray"
	"github.com/refinedweb-go/refinedweb/urlfilter"
)

// asWritten turns off each of the default recipe's improvements on the paper.
func (c *Config) asWritten() {
	c.URL.Blocklist = "ut1"
	c.URL.HostStems = urlfilter.HostStems{}
	c.Extract.Engine = extract.Trafilatura
	c.Language.Model = "lid.176"
	c.MinHash.Keep = minhash.Random
	c.MinHash.Verify = 0
	c.Exact.Boundary = suffixarray.Token
	c.Exact.HangulSyllables = false
	c.judgeAllText()
}

// judgeAllText applies the rules to code, formulas and tables too, as the
// published recipes do.
func (c *Config) judgeAllText() {
	c.Language.ProseOnly = false
	c.Repetition.ProseOnly = false
	c.Quality.ProseOnly = false
	c.Lines.KeepMeaning = false
}
