package suffixarray

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"index/suffixarray"
	"io"
	"iter"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
)

// shardTexts returns the texts of some published shards: web pages in many
// languages, questions and answers, papers and books.
func shardTexts(tb testing.TB) (texts []string) {
	for _, name := range []string{
		"c4.json.gz", "dolma-cc.jsonl.gz", "oscar.jsonl.gz", "redpajama-c4-rp2.jsonl.zst",
		"redpajama-stackexchange1.jsonl.zst", "redpajama-arxiv1.jsonl.zst", "redpajama-book2.jsonl.zst",
	} {
		file, err := os.Open(testkit.Data(tb, "shards/"+name))
		if err != nil {
			tb.Fatal(err)
		}
		defer file.Close()
		var lines io.Reader
		if strings.HasSuffix(name, ".gz") {
			lines, err = gzip.NewReader(file)
		} else {
			lines, err = zstd.NewReader(file, zstd.WithDecoderConcurrency(1))
		}
		if err != nil {
			tb.Fatal(err)
		}
		for decoder := json.NewDecoder(lines); decoder.More(); {
			var record struct{ Text, Content string }
			if err := decoder.Decode(&record); err != nil {
				tb.Fatal(err)
			}
			texts = append(texts, record.Text+record.Content)
		}
	}
	return texts
}

func BenchmarkVersusSAIS(b *testing.B) {
	text := []byte(strings.Join(shardTexts(b), "\n"))
	testkit.Versus(b, func() { _, _ = Build[int32](text) }, func() { suffixarray.New(text) })
	b.ReportMetric(float64(len(text))/1e6, "MB")
}

// generated yields about size bytes of documents. Each is a patchwork of real
// phrases, and every second one also quotes most of an earlier one, so that
// some two fifths of the text lie in duplicated spans.
func generated(samples []string, size int64) iter.Seq[string] {
	all := strings.Join(samples, "\n")
	own := func(doc int) string {
		rng := rand.New(rand.NewPCG(uint64(doc), 0))
		var text strings.Builder
		for range 20 + rng.IntN(160) {
			phrase := all[rng.IntN(len(all)-40):][:40]
			if from, to := strings.IndexByte(phrase, ' '), strings.LastIndexByte(phrase, ' '); from >= 0 {
				text.WriteString(phrase[from:to])
			}
		}
		return text.String()
	}
	return func(yield func(string) bool) {
		rng := rand.New(rand.NewPCG(0, 1))
		for doc, left := 0, size; left > 0; doc++ {
			text := own(doc)
			if doc%2 == 1 {
				quoted := own(rng.IntN(doc))
				text += strings.ToValidUTF8(quoted[:len(quoted)*3/5], "")
			}
			left -= int64(len(text))
			if !yield(text) {
				return
			}
		}
	}
}

// benchmarkStage runs the stage in 256 MiB, and reports the CPU time for each
// byte of text, less that of making it, the peak of Go's memory, and the peak of
// the stage's own scratch files as a multiple of the text.
func benchmarkStage(b *testing.B, texts iter.Seq[string]) {
	const memory = 256 << 20
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(memory + 64<<20))
	debug.FreeOSMemory()
	p := refinedweb.New(Default().Stage())
	p.Memory, p.TempDir = memory, b.TempDir()
	var report *refinedweb.Report
	var cpu time.Duration
	peaks := watch(p.TempDir)
	for b.Loop() {
		cpu += testkit.CPU(func() {
			var err error
			if report, err = p.Run(b.Context(), sourceOf(texts), refinedweb.SinkFunc(func(refinedweb.Document) error { return nil })); err != nil {
				b.Error(err)
			}
		})
		cpu -= testkit.CPU(func() { texts(func(string) bool { return true }) })
	}
	held, scratch := peaks()
	exact := report.Stages[1]
	b.ReportMetric(float64(cpu)/float64(b.N)/float64(exact.BytesIn), "cpu-ns/B")
	b.ReportMetric(float64(held)/(1<<20), "peak-MiB")
	b.ReportMetric(float64(scratch)/float64(exact.BytesIn), "x-scratch")
	b.ReportMetric(100-100*float64(exact.BytesOut)/float64(exact.BytesIn), "%-removed")
}

// watch samples memory and the scratch files until its result is called. It
// leaves out the spooled documents, which are the pipeline's.
func watch(dir string) (peaks func() (memory, scratch int64)) {
	var memory, scratch int64
	stop := make(chan struct{})
	go func() {
		for {
			var stats runtime.MemStats
			runtime.ReadMemStats(&stats)
			var size int64
			files, _ := filepath.Glob(filepath.Join(dir, "*", "*", "*"))
			private, _ := filepath.Glob(filepath.Join(dir, "*", "*", "*", "*"))
			for _, file := range append(files, private...) {
				if info, err := os.Stat(file); err == nil && filepath.Base(filepath.Dir(file)) != "documents" {
					size += info.Size()
				}
			}
			memory = max(memory, int64(stats.Sys-stats.HeapReleased))
			scratch = max(scratch, size)
			select {
			case <-stop:
				return
			case <-time.After(100 * time.Millisecond):
			}
		}
	}()
	return func() (int64, int64) {
		stop <- struct{}{}
		return memory, scratch
	}
}

func BenchmarkScale(b *testing.B) {
	samples := shardTexts(b)
	for _, megabytes := range []int64{25, 250, 2500} {
		b.Run(fmt.Sprintf("%dMB", megabytes), func(b *testing.B) { benchmarkStage(b, generated(samples, megabytes*1e6)) })
	}
}

func BenchmarkFloods(b *testing.B) {
	for _, name := range slices.Sorted(maps.Keys(floods)) {
		for _, n := range []int{100_000, 1_000_000} {
			b.Run(fmt.Sprintf("%s/%d", name, n), func(b *testing.B) { benchmarkStage(b, floods[name](n)) })
		}
	}
}

func BenchmarkKorean(b *testing.B) { benchmarkStage(b, korean(15_000)) }

// BenchmarkVersusEnglish times Korean against as many bytes of web text, with the
// same share of each quoted.
func BenchmarkVersusEnglish(b *testing.B) {
	const size = 40e6
	dense := slices.Collect(generated(slices.Collect(korean(3000)), size))
	english := slices.Collect(generated(shardTexts(b)[:1000], size)) // those of C4
	run := func(texts []string) func() {
		p := refinedweb.New(Default().Stage())
		p.TempDir = b.TempDir()
		return func() {
			if _, err := p.Run(b.Context(), sourceOfAll(texts), refinedweb.SinkFunc(func(refinedweb.Document) error { return nil })); err != nil {
				b.Error(err)
			}
		}
	}
	testkit.Versus(b, run(dense), run(english))
}
