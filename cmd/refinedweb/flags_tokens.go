package main

import "github.com/refinedweb-go/refinedweb/mdr"

func init() { addFlagGroup(tokenFlags) }

func tokenFlags(s *settings) {
	name := s.flags.String("tokenizer", "", "add token_count, by this Hugging Face tokenizer.json `file`, or gpt2")
	s.on("tokenizer", func(c *mdr.Config) {
		c.Tokens.Tokenizer = *name
		c.Add("tokens")
	})
}
