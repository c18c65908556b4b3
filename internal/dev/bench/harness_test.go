//go:build linux

package main

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/extract"
)

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// A command is the built refinedweb command. Each run starts with cold caches.
type command struct {
	*testing.B
	path, output string
}

func build(b *testing.B) command {
	dir := b.TempDir()
	if out, err := exec.Command("go", "build", "-o", dir, module+"cmd/refinedweb").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	return command{b, filepath.Join(dir, "refinedweb"), filepath.Join(dir, "out")}
}

type cost struct {
	cpu, wall time.Duration
	resident  int64 // at its peak
}

func (c *cost) add(other cost) {
	c.cpu, c.wall, c.resident = c.cpu+other.cpu, c.wall+other.wall, max(c.resident, other.resident)
}

// run runs the command into an empty output.
func (c command) run(args ...string) (spent cost) {
	must(c.B, os.RemoveAll(c.output))
	cmd := exec.Command(c.path, append(args, "-o", c.output)...)
	var said strings.Builder
	cmd.Stderr = &said
	start := time.Now()
	must(c.B, cmd.Start())
	// The child's own high-water mark: what wait reports includes this process's.
	stop := poll(50*time.Millisecond, func() {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
		if _, rest, ok := strings.Cut(string(status), "VmHWM:"); ok {
			kb, _ := strconv.ParseInt(strings.Fields(rest)[0], 10, 64)
			spent.resident = kb << 10
		}
	})
	err := cmd.Wait()
	wall := time.Since(start)
	if stop(); err != nil {
		c.Fatalf("%v: %v: %s", args, err, &said)
	}
	spent.cpu, spent.wall = cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime(), wall
	return spent
}

// net is the cost of a run less that of start-up: the same run on the tiny sample crawl.
func (c command) net(flags []string, input string) cost {
	whole, start := c.run(append(flags, input)...), c.run(append(flags, "../../../examples/sample.warc")...)
	return cost{whole.cpu - start.cpu, whole.wall - start.wall, whole.resident}
}

func poll(interval time.Duration, look func()) (stop func()) {
	done := make(chan struct{})
	go func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(interval):
				look()
			}
		}
	}()
	return func() { done <- struct{}{} }
}

// crawl returns the folder $REFINEDWEB_CRAWL: WARC files of some ten thousand pages.
func crawl(b *testing.B) string {
	dir := os.Getenv("REFINEDWEB_CRAWL")
	if dir == "" {
		b.Skip("REFINEDWEB_CRAWL is not set")
	}
	return dir
}

func documents(b *testing.B, input string, stages ...refinedweb.Stage) (docs []refinedweb.Document) {
	for doc, err := range refinedweb.New(stages...).All(b.Context(), corpus.Read(input)) {
		must(b, err)
		docs = append(docs, doc)
	}
	return docs
}

func texts(b *testing.B, input string) (all []string) {
	for _, doc := range documents(b, input, extract.Default().Stage()) {
		all = append(all, doc.Text)
	}
	return all
}

// writeTexts writes texts as shards of about so many bytes each, and returns their folder.
func writeTexts(b *testing.B, all iter.Seq[string], shardBytes int, format corpus.Format) string {
	dir := b.TempDir()
	var shard refinedweb.Sink
	shards, size := 0, 0
	for text := range all {
		if shard == nil {
			shard, shards = corpus.Create(filepath.Join(dir, fmt.Sprintf("%04d.%s", shards, format))), shards+1
		}
		must(b, shard.Write(refinedweb.Document{Text: text}))
		if size += len(text); size >= shardBytes {
			must(b, shard.Commit())
			shard, size = nil, 0
		}
	}
	if shard != nil {
		must(b, shard.Commit())
	}
	return dir
}

// writePages writes pages as so many WARC files, and returns their folder.
func writePages(b *testing.B, pages []refinedweb.Document, files int) string {
	dir := b.TempDir()
	for i := range files {
		file, err := os.Create(filepath.Join(dir, fmt.Sprintf("%04d.warc.gz", i)))
		must(b, err)
		out := bufio.NewWriter(file)
		zipper := gzip.NewWriter(out)
		for _, page := range pages[i*len(pages)/files : (i+1)*len(pages)/files] {
			zipper.Reset(out)
			_, _ = fmt.Fprintf(zipper, "WARC/1.1\r\nWARC-Type: resource\r\nWARC-Target-URI: %s\r\nContent-Type: text/html\r\nContent-Length: %d\r\n\r\n%s\r\n\r\n",
				page.URL, len(page.Page.Body), page.Page.Body)
			must(b, zipper.Close())
		}
		must(b, errors.Join(out.Flush(), file.Close()))
	}
	return dir
}
