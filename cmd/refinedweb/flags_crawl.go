package main

import (
	"errors"
	"slices"

	"github.com/refinedweb-go/refinedweb/extract"
	"github.com/refinedweb-go/refinedweb/mdr"
)

func init() { addFlagGroup(crawlFlags) }

func crawlFlags(s *settings) {
	override(s, s.flags.String, "extractor", "the `engine`: fast (default) or trafilatura",
		func(c *mdr.Config) *string { return &c.Extract.Engine }).needs("extract").oneOf(extract.Engines()...)
	override(s, s.flags.String, "markup", "the `markup` of the text: text (default) or markdown",
		func(c *mdr.Config) *string { return &c.Extract.Markup }).needs("extract").oneOf(extract.PlainText, extract.Markdown)
	override(s, s.flags.Bool, "metadata", "add each page's title, date, licence and opt-outs as fields",
		func(c *mdr.Config) *bool { return &c.Extract.Metadata }).needs("extract")
	optOut := s.flags.Bool("optout", false, "add the stage optout, which drops pages that say noai or reserve text and data mining")
	s.on("optout", func(c *mdr.Config) {
		if *optOut {
			c.Add("optout")
		}
	}).showWith("extract")

	languages := s.flags.StringSlice("lang", nil, "the `languages` to keep: en (default), a list, or any")
	s.on("lang", func(c *mdr.Config) { c.Language.Languages = trimmed(*languages) }).showWith("language", "quality")
	override(s, s.flags.String, "lang-model", "a fastText `model`, or lid.176 to download it (default: embedded)",
		func(c *mdr.Config) *string { return &c.Language.Model }).needs("language")

	override(s, s.flags.String, "limits", "a `folder` of limits for each language, such as FineWeb 2's configs",
		func(c *mdr.Config) *string { return &c.Limits }).showWith("quality")

	blocklist := override(s, s.flags.String, "blocklist", "a UT1 archive or folder, a `list` of domains, ut1 to download it, or none (default: ut1 for input from Common Crawl, else none)",
		func(c *mdr.Config) *string { return &c.URL.Blocklist }).showWith("url")
	blocklist.check = func(c mdr.Config) error {
		if c.URL.Blocklist != noBlocklist && !slices.Contains(c.Stages, "url") { // too dangerous for a mere note
			return errors.New("--blocklist would block nothing, as the stage url does not run: add it with --stages")
		}
		return nil
	}
}
