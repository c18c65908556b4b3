package main

// The formats and stores that the library leaves to an import.
import (
	_ "github.com/refinedweb-go/refinedweb/corpus/parquet"
	_ "github.com/refinedweb-go/refinedweb/corpus/remote/s3"
)
