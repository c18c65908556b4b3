package corpus_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
)

func Example() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	shard := `{"id":18446744073709551617,"content":"Good morning.","score":NaN}` + "\n"
	if err := os.WriteFile(filepath.Join(dir, "in.jsonl"), []byte(shard), 0o666); err != nil {
		log.Fatal(err)
	}

	// A pipeline of no stages just converts.
	ctx, out := context.Background(), filepath.Join(dir, "out.jsonl.zst")
	if _, err := refinedweb.New().Run(ctx, corpus.Read(filepath.Join(dir, "*.jsonl")), corpus.Create(out)); err != nil {
		log.Fatal(err)
	}
	if _, err := refinedweb.New().Run(ctx, corpus.Read(out), corpus.NewWriter(os.Stdout, corpus.JSONL)); err != nil {
		log.Fatal(err)
	}
	// Output: {"id":18446744073709551617,"content":"Good morning.","score":NaN}
}

func ExampleConfig_Source() {
	posts := corpus.Input{Name: "posts", Size: -1, Open: func(context.Context) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(`{"body":"Hello.","meta":{"url":"https://example.org/"}}`)), nil
	}}
	config := corpus.Default()
	config.TextField = "body"
	for doc, err := range refinedweb.New().All(context.Background(), config.Source(posts)) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(doc.Origin, doc.URL, doc.Text)
	}
	// Output: posts:1 https://example.org/ Hello.
}
