package main

import "github.com/refinedweb-go/refinedweb/mdr"

func init() { addFlagGroup(selectFlags) }

func selectFlags(s *settings) {
	annotate := s.flags.Bool("annotate", false, "mark duplicates in new fields, rather than remove them")
	s.on("annotate", func(c *mdr.Config) {
		c.Decontaminate.Annotate = *annotate
		c.Copies.Annotate = *annotate
		c.MinHash.Annotate = *annotate
		c.Exact.Annotate = *annotate
	})
}
