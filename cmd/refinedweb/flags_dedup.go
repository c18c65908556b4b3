package main

import (
	"github.com/refinedweb-go/refinedweb/mdr"
	"github.com/refinedweb-go/refinedweb/minhash"
)

func init() { addFlagGroup(dedupFlags) }

func dedupFlags(s *settings) {
	keep := s.flags.String("keep", "", "the `member` of a cluster that stays: first (default), longest, newest or random")
	s.on("keep", func(c *mdr.Config) {
		c.MinHash.Keep = minhash.Keep(*keep)
		c.Copies.KeepNewest = c.MinHash.Keep == minhash.Newest
	}).needs("minhash", "copies").oneOf("first", "longest", "newest", "random")

	dateField := s.flags.String("date-field", "", "the `field` that --keep newest goes by (default: date, timestamp or another usual one)")
	s.on("date-field", func(c *mdr.Config) {
		c.Copies.DateField = *dateField
		c.MinHash.DateField = *dateField
	}).needs("minhash", "copies")

	counts := s.flags.Bool("counts", false, "give each survivor duplicate_count: how many documents it stands for")
	s.on("counts", func(c *mdr.Config) {
		c.Copies.Counts = *counts
		c.MinHash.Counts = *counts
	}).needs("minhash", "copies")

	againstOnly := s.flags.Bool("against-only", false, "compare only with the --against corpus, and leave the input's own repeats")
	s.on("against-only", func(c *mdr.Config) {
		c.Copies.AgainstOnly = *againstOnly
		c.MinHash.AgainstOnly = *againstOnly
		c.Paragraphs.AgainstOnly = *againstOnly
		c.Exact.AgainstOnly = *againstOnly
	}).needs("minhash", "copies", "paragraphs", "exact")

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
