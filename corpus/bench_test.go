package corpus_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
)

func release(doc refinedweb.Document) error {
	if doc.Page != nil && doc.Page.Release != nil {
		doc.Page.Release()
	}
	return nil
}

// lend reads as the command does.
func lend(b *testing.B, paths ...string) refinedweb.Source {
	inputs, err := corpus.Expand(paths...)
	if err != nil {
		b.Fatal(err)
	}
	c := corpus.Default()
	c.LendPages = true
	return c.Source(inputs...)
}

func drain(b *testing.B, source refinedweb.Source) {
	p := refinedweb.Pipeline{Workers: 1, Memory: 1 << 20}
	if _, err := p.Run(b.Context(), source, refinedweb.SinkFunc(release)); err != nil {
		b.Fatal(err)
	}
}

// BenchmarkVersusGzip reads crawls, against gzip -dc only decompressing them.
func BenchmarkVersusGzip(b *testing.B) {
	paths, _ := filepath.Glob(filepath.Join(testkit.Data(b, "pages"), "*.warc.gz"))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var ours, kept, rival time.Duration
	for b.Loop() {
		ours += testkit.CPU(func() { drain(b, lend(b, paths...)) })
		kept += testkit.CPU(func() { drain(b, corpus.Read(paths...)) })
		gzip := exec.Command("gzip", append([]string{"-dc"}, paths...)...)
		if err := gzip.Run(); err != nil {
			b.Skip(err)
		}
		rival += gzip.ProcessState.UserTime() + gzip.ProcessState.SystemTime()
	}
	b.ReportMetric(ours.Seconds()*1e3/float64(b.N), "ours-ms")
	b.ReportMetric(rival.Seconds()/ours.Seconds(), "x-faster")
	b.ReportMetric(rival.Seconds()/kept.Seconds(), "x-faster-unlent")
}

// BenchmarkVersusDecodeJSON reads JSON Lines, against encoding/json taking only the text.
func BenchmarkVersusDecodeJSON(b *testing.B) {
	lines := string(unpacked(b, testkit.Data(b, "shards/c4.json.gz")))
	testkit.Versus(b, func() { drain(b, corpus.Default().Source(input(lines))) }, func() {
		for decoder := json.NewDecoder(strings.NewReader(lines)); decoder.More(); {
			if err := decoder.Decode(new(struct{ Text string })); err != nil {
				b.Fatal(err)
			}
		}
	})
}

// throughput reports the megabytes that f handles in a second of CPU time.
func throughput(b *testing.B, size int, f func()) {
	spent := testkit.CPU(func() {
		for b.Loop() {
			f()
		}
	})
	b.ReportMetric(float64(size)*float64(b.N)/1e6/spent.Seconds(), "MB/cpu-s")
}

func BenchmarkLines(b *testing.B) {
	shard := func(name string) string { return string(unpacked(b, testkit.Data(b, "shards/"+name))) }
	for _, set := range []struct{ name, lines string }{
		{"c4", shard("c4.json.gz")},
		{"nested", shard("redpajama-c4-rp1.jsonl.zst")},
		{"multilingual", shard("dolma-cc.jsonl.gz")},
		{"books", shard("redpajama-book2.jsonl.zst")},
		{"200B", strings.Repeat(`{"id":7,"text":"`+strings.Repeat("some words ", 15)+`","url":"https://example.org/a"}`+"\n", 10_000)},
		{"russian", strings.Repeat(`{"text":"`+strings.Repeat("несколько слов ", 100)+`"}`+"\n", 1000)},
		{"escaped", strings.Repeat(`{"text":"`+strings.Repeat(`\u0441\u043b\u043e\u0432\u0430 `, 100)+`"}`+"\n", 1000)},
	} {
		docs := read(set.lines).docs
		for _, format := range lineFormats {
			file := set.lines
			if format != corpus.JSONL {
				if set.name != "c4" {
					continue
				}
				file = write(b, format, docs...)
			}
			b.Run(fmt.Sprintf("read/%s.%s", set.name, format), func(b *testing.B) {
				throughput(b, len(set.lines), func() { drain(b, corpus.Default().Source(input(file))) })
			})
			b.Run(fmt.Sprintf("write/%s.%s", set.name, format), func(b *testing.B) {
				throughput(b, len(write(b, corpus.JSONL, docs...)), func() { fill(b, corpus.NewWriter(io.Discard, format), docs) })
			})
		}
	}
}

// BenchmarkSmallFile reads and writes a file of one document.
func BenchmarkSmallFile(b *testing.B) {
	docs := []refinedweb.Document{{Text: longPage(50)}}
	for _, format := range lineFormats {
		path := filepath.Join(b.TempDir(), "small."+string(format))
		fill(b, corpus.Create(path), docs)
		for name, f := range map[string]func(){
			"read":   func() { drain(b, corpus.Read(path)) },
			"encode": func() { fill(b, corpus.NewWriter(new(bytes.Buffer), format), docs) },
			"create": func() { fill(b, corpus.Create(path), docs) },
		} {
			b.Run(name+"/"+string(format), func(b *testing.B) {
				spent := testkit.CPU(func() {
					for b.Loop() {
						f()
					}
				})
				b.ReportMetric(float64(spent.Microseconds())/float64(b.N), "cpu-µs/op")
			})
		}
	}
}

func BenchmarkExpand(b *testing.B) {
	dir := b.TempDir()
	for i := range 90_000 {
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".warc.gz")), nil, 0o666); err != nil {
			b.Fatal(err)
		}
	}
	for b.Loop() {
		if inputs, err := corpus.Expand(dir); len(inputs) != 90_000 {
			b.Fatal(len(inputs), err)
		}
	}
}
