package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/corpus/remote"
)

// A picker finds the one document that explain is asked about.
type picker struct {
	url, textField string
	line           int64
}

var (
	shardName = regexp.MustCompile(`(?i)\.(warc|wet|jsonl?|ndjson|parquet|gz|zstd?)($|\?)`)
	pageName  = regexp.MustCompile(`(?i)\.x?html?$`)
)

func (p picker) document(ctx context.Context, read corpus.Config, name string) (refinedweb.Document, error) {
	if p.line > 0 || shardName.MatchString(name) {
		read.TextField = cmp.Or(p.textField, read.TextField)
		return p.search(ctx, read, name)
	}
	file := os.Stdin
	if name != "-" {
		var err error
		if file, err = os.Open(name); err != nil {
			return refinedweb.Document{}, err
		}
		defer file.Close()
	}
	data, err := io.ReadAll(io.LimitReader(file, int64(read.MaxRecordBytes)+1))
	if len(data) > read.MaxRecordBytes {
		err = fmt.Errorf("%s is too large for one document; pick one with --line", name)
	}
	doc := refinedweb.Document{URL: p.url, Origin: refinedweb.Origin{File: name, Position: 1}}
	text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if pageName.MatchString(name) || bytes.HasPrefix(bytes.TrimSpace(text), []byte("<")) {
		doc.Page = &refinedweb.Page{Body: data}
	} else {
		doc.Text = string(text)
	}
	return doc, err
}

// search reads a shard or crawl up to the wanted document.
func (p picker) search(ctx context.Context, read corpus.Config, name string) (refinedweb.Document, error) {
	inputs, err := remote.Default().Expand(ctx, name)
	if err != nil {
		return refinedweb.Document{}, err
	}
	wanted := func(doc refinedweb.Document) bool {
		return (p.url == "" || doc.URL == p.url) && (p.line == 0 || doc.Origin.Position == p.line)
	}
	missing := errors.New("it holds no such document")
	pipeline := refinedweb.Pipeline{Rejected: refinedweb.SinkFunc(func(doc refinedweb.Document) error {
		if wanted(doc) {
			missing = fmt.Errorf("record %d is dropped on reading: %s %s", doc.Origin.Position, doc.Fields.Text("rejected_reason"), doc.Fields.Text("rejected_error"))
		}
		return nil
	})}
	for doc, err := range pipeline.All(ctx, read.Source(inputs...)) {
		if err != nil || wanted(doc) {
			return doc, err
		}
	}
	return refinedweb.Document{}, fmt.Errorf("%s: %w", name, missing)
}
