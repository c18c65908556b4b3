package parquet_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	_ "github.com/refinedweb-go/refinedweb/corpus/parquet"
)

func Example() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "shard.parquet")

	docs := []refinedweb.Document{{Text: "First."}, {Text: "Second."}}
	docs[1].Fields.SetJSON("tags", `["late","key"]`)

	ctx, convert := context.Background(), refinedweb.New()
	if _, err := convert.Run(ctx, refinedweb.FromSeq(slices.Values(docs)), corpus.Create(path)); err != nil {
		fmt.Println(err)
	}
	if _, err := convert.Run(ctx, corpus.Read(path), corpus.NewWriter(os.Stdout, corpus.JSONL)); err != nil {
		fmt.Println(err)
	}
	// Output:
	// {"text":"First.","tags":null}
	// {"text":"Second.","tags":["late","key"]}
}
