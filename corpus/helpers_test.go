package corpus_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
)

// An outcome is all that came of reading.
type outcome struct {
	docs, bad []refinedweb.Document
	rejected  map[string]int64
	damaged   []refinedweb.Damage
	err       error
}

func collect(docs *[]refinedweb.Document) refinedweb.Sink {
	return refinedweb.SinkFunc(func(doc refinedweb.Document) error {
		*docs = append(*docs, doc)
		return nil
	})
}

func runSource(source refinedweb.Source, skipDamaged bool) (o outcome) {
	p := refinedweb.Pipeline{SkipDamaged: skipDamaged, Bad: collect(&o.bad), Workers: 1, Memory: 1 << 20}
	report, err := p.Run(context.Background(), source, collect(&o.docs))
	o.rejected, o.damaged, o.err = report.Stages[0].Rejected, report.Damaged, err
	return o
}

func streamInput(open func() io.Reader) corpus.Input {
	return corpus.Input{Name: "input", Size: -1, Open: func(context.Context) (io.ReadCloser, error) {
		return io.NopCloser(open()), nil
	}}
}

func input(data string) corpus.Input {
	return streamInput(func() io.Reader { return strings.NewReader(data) })
}

func read(data string) outcome    { return runSource(corpus.Default().Source(input(data)), false) }
func salvage(data string) outcome { return runSource(corpus.Default().Source(input(data)), true) }

// texts returns each document's text, or its page.
func (o outcome) texts() (texts []string) {
	for _, doc := range o.docs {
		if doc.Page != nil {
			doc.Text = string(doc.Page.Body)
		}
		texts = append(texts, doc.Text)
	}
	return texts
}

type counts = map[string]int64

// want checks for a success with these rejections and texts.
func (o outcome) want(t *testing.T, rejected counts, texts ...string) {
	t.Helper()
	if o.err != nil || !maps.Equal(o.rejected, rejected) || !slices.Equal(o.texts(), texts) {
		t.Fatalf("got %.60q, rejected %v, error %v\nwant %.60q, rejected %v", o.texts(), o.rejected, o.err, texts, rejected)
	}
}

// wantError checks for damage, or for any other failure, whose message has these parts.
func (o outcome) wantError(t *testing.T, damage bool, parts ...string) {
	t.Helper()
	if _, is := errors.AsType[*refinedweb.DamageError](o.err); o.err == nil || is != damage {
		t.Fatalf("got error %v after %d documents; want one with damage = %v", o.err, len(o.docs), damage)
	}
	for _, part := range parts {
		if !strings.Contains(o.err.Error(), part) {
			t.Fatalf("error %q lacks %q", o.err, part)
		}
	}
}

// pack runs data through a compressor.
func pack[W io.WriteCloser](data string, open func(io.Writer) W) string {
	var out bytes.Buffer
	w := open(&out)
	_, _ = io.WriteString(w, data)
	_ = w.Close()
	return out.String()
}

// gzipped makes a member of each part.
func gzipped(parts ...string) (file string) {
	for _, part := range parts {
		file += pack(part, gzip.NewWriter)
	}
	return file
}

func zstandard(data string) string {
	return pack(data, func(w io.Writer) *zstd.Encoder {
		encoder, _ := zstd.NewWriter(w, zstd.WithEncoderConcurrency(1))
		return encoder
	})
}

func record(kind, contentType, block string) string {
	return fmt.Sprintf("WARC/1.0\r\nWARC-Type: %s\r\nWARC-Record-ID: <urn:uuid:%d>\r\nWARC-Date: 2024-05-18T01:58:10Z\r\n"+
		"WARC-Target-URI: https://example.org/a\r\nContent-Type: %s\r\nContent-Length: %d\r\n\r\n%s\r\n\r\n",
		kind, len(block), contentType, len(block), block)
}

// response makes a record from a status, header lines that end in \n, and a body.
func response(status, header, body string) string {
	head := strings.ReplaceAll("HTTP/1.1 "+status+"\n"+header+"\n", "\n", "\r\n")
	return record("response", "application/http; msgtype=response", head+body)
}

const htmlType = "Content-Type: text/html\n"

func page(body string) string { return response("200 OK", htmlType, body) }

const (
	one   = "<html><p>The first page.</p></html>"
	two   = "<html><p>The second page, which is longer.</p></html>"
	three = "<html><p>Die dritte Seite ist größer.</p></html>"
)

// numbered returns n lines of JSON, and their texts.
func numbered(n int) (lines, texts []string) {
	for i := range n {
		texts = append(texts, fmt.Sprintf("document é %d", i))
		lines = append(lines, fmt.Sprintf("{\"text\":%q}\n", texts[i]))
	}
	return lines, texts
}

func join(parts []string) string { return strings.Join(parts, "") }

// allocated returns the bytes that f allocates.
func allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

var raceDetector bool

// heavy marks a test that moves much data on one goroutine.
func heavy(t *testing.T) {
	t.Helper()
	if testing.Short() || raceDetector {
		t.Skip("too heavy for -short and -race")
	}
}
