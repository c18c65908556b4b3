package remote_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/corpus/remote"
)

func Example() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintln(w, `{"text": "Read over HTTP."}`)
	}))
	defer server.Close()

	ctx := context.Background()
	inputs, err := remote.Default().Expand(ctx, server.URL+"/shard.jsonl")
	if err != nil {
		fmt.Println(err)
		return
	}
	for doc, err := range refinedweb.New().All(ctx, corpus.Default().Source(inputs...)) {
		fmt.Println(doc.Text, err)
	}
	// Output: Read over HTTP. <nil>
}
