package main

import (
	"context"
	"os"
	"slices"

	"github.com/refinedweb-go/refinedweb/internal/cli"
	"github.com/refinedweb-go/refinedweb/mdr"
)

// noBlocklist is the value of --blocklist that turns the default for Common Crawl off.
const noBlocklist = "none"

// load fetches the downloads that the stages in use name, and loads the recipe.
func load(ctx context.Context, config mdr.Config) (recipe *mdr.Recipe, err error) {
	if config.URL.Blocklist == noBlocklist {
		config.URL.Blocklist = ""
	}
	fetcher := config.Remote
	fetcher.Log = cli.NewProgress(os.Stderr).Logger()
	for _, download := range []struct {
		stage, name string
		path        *string
	}{{"url", ut1, &config.URL.Blocklist}, {"language", "lid.176", &config.Language.Model}} {
		if *download.path == download.name && slices.Contains(config.Stages, download.stage) {
			if *download.path, err = fetcher.Download(ctx, download.name); err != nil {
				return nil, err
			}
		}
	}
	recipe, err = config.Load()
	return recipe, cli.Usage(err)
}
