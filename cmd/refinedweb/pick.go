package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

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

var pageName = regexp.MustCompile(`(?i)\.x?html?$`)

// shardStarts are the first bytes of the files that hold many documents.
var shardStarts = []string{"WARC/", `{"`, `{ "`, "filedesc://", "PAR1", "\x1f\x8b", "\x28\xb5\x2f\xfd"}

func (p picker) document(ctx context.Context, read corpus.Config, from remote.Config, name string) (doc refinedweb.Document, err error) {
	inputs, err := from.Expand(ctx, name)
	if err != nil {
		return doc, err
	}
	file, err := inputs[0].Open(ctx)
	if err != nil {
		return doc, err
	}
	defer file.Close()
	in := bufio.NewReader(file)
	head, _ := in.Peek(16) // an error comes again on reading
	start := strings.TrimLeft(string(head), "\ufeff \t\r\n")
	if p.line > 0 || len(inputs) > 1 || slices.ContainsFunc(shardStarts, func(s string) bool { return strings.HasPrefix(start, s) }) {
		if inputs[0].Size < 0 { // a stream cannot be opened twice
			inputs[0].Open = func(context.Context) (io.ReadCloser, error) { return io.NopCloser(in), nil }
		}
		read.TextField = cmp.Or(p.textField, read.TextField)
		return p.search(ctx, read.Source(inputs...), name)
	}

	data, err := io.ReadAll(io.LimitReader(in, int64(read.MaxRecordBytes)+1))
	if len(data) > read.MaxRecordBytes {
		err = fmt.Errorf("%s is too large for one document; pick one with --line", name)
	}
	doc = refinedweb.Document{URL: p.url, Origin: refinedweb.Origin{File: inputs[0].Name, Position: 1}}
	text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if pageName.MatchString(name) || bytes.HasPrefix(bytes.TrimSpace(text), []byte("<")) {
		doc.Page = &refinedweb.Page{Body: data}
	} else {
		doc.Text = string(text)
	}
	return doc, err
}

// search reads a shard or crawl up to the wanted document.
func (p picker) search(ctx context.Context, source refinedweb.Source, name string) (refinedweb.Document, error) {
	wanted := func(doc refinedweb.Document) bool {
		return (p.url == "" || doc.URL == p.url) && (p.line == 0 || doc.Origin.Position == p.line)
	}
	missing := errors.New("it holds no such document")
	pipeline := refinedweb.Pipeline{Rejected: refinedweb.SinkFunc(func(doc refinedweb.Document) error {
		if wanted(doc) {
			reason, cause := doc.Fields.Text(refinedweb.RejectedReasonField), doc.Fields.Text(refinedweb.RejectedErrorField)
			missing = fmt.Errorf("record %d is dropped on reading: %s %s", doc.Origin.Position, reason, cause)
		}
		return nil
	})}
	for doc, err := range pipeline.All(ctx, source) {
		if err != nil || wanted(doc) {
			return doc, err
		}
	}
	return refinedweb.Document{}, fmt.Errorf("%s: %w", name, missing)
}
