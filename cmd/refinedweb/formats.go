package main

import (
	"github.com/spf13/pflag"

	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/corpus/remote"

	// The formats and stores that the library leaves to an import.
	_ "github.com/refinedweb-go/refinedweb/corpus/parquet"
	_ "github.com/refinedweb-go/refinedweb/corpus/remote/s3"
)

func formatNames() []string {
	var names []string
	for _, format := range corpus.Formats() {
		names = append(names, string(format))
	}
	return names
}

// layerRemote puts the flags that were given over the config's table [remote],
// and gives the job the result.
func layerRemote(flags *pflag.FlagSet, config, job *remote.Config) {
	if flags.Changed("base-url") {
		config.BaseURL = job.BaseURL
	}
	if flags.Changed("s3-anonymous") {
		config.S3Anonymous = job.S3Anonymous
	}
	if flags.Changed("retries") {
		config.Retries = job.Retries
	}
	if flags.Changed("max-connections") {
		config.MaxConnections = job.MaxConnections
	}
	*job = *config
}
