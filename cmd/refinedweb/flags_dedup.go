package main

import "github.com/refinedweb-go/refinedweb/mdr"

func init() { addFlagGroup(dedupFlags) }

func dedupFlags(s *settings) {
	override(s, s.flags.String, "keep", "the `member` of a cluster that stays: first (default), longest or random",
		func(c *mdr.Config) *string { return (*string)(&c.MinHash.Keep) }).needs("minhash").oneOf("first", "longest", "random")

	override(s, s.flags.String, "exact", "the `strategy` for repeated passages: cut (default), mask, drop-partial or drop-any",
		func(c *mdr.Config) *string { return (*string)(&c.Exact.Strategy) }).needs("exact").oneOf("cut", "mask", "drop-partial", "drop-any")

	minTokens := s.flags.Int("min-tokens", 0, "the shortest repeated passage, in tokens (default 50)")
	s.on("min-tokens", func(c *mdr.Config) {
		// The floor in characters follows, or it would spare the short passages that were asked for.
		if *minTokens > 0 && *minTokens < c.Exact.MinTokens {
			c.Exact.MinSpanChars = c.Exact.MinSpanChars * *minTokens / c.Exact.MinTokens
		}
		c.Exact.MinTokens = *minTokens
	}).needs("exact")

	override(s, s.flags.Bool, "keep-first", "spare the first copy of a repeated passage",
		func(c *mdr.Config) *bool { return &c.Exact.KeepFirst }).needs("exact")
}
