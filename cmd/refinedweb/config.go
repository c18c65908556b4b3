package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

func init() { addVerb(90, configCommand) }

func configCommand() *cobra.Command {
	var s settings
	cmd := &cobra.Command{
		Use: "config [flags]", Short: "Print the settings in force, as TOML that --config reads", Args: cobra.NoArgs,
		Example: `  refinedweb config --preset fineweb > my.toml
  refinedweb run -o out --config my.toml crawl/`,
		RunE: func(*cobra.Command, []string) error {
			config, err := s.config(verb{})
			if err != nil {
				return err
			}
			text, err := config.TOML()
			if err == nil {
				_, err = fmt.Print(text)
			}
			return err
		},
	}
	s.addFlags(cmd)
	return cmd
}
