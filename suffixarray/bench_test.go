package suffixarray

import (
	"compress/gzip"
	"encoding/json"
	"index/suffixarray"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/refinedweb-go/refinedweb/internal/testkit"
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
