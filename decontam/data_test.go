package decontam

import (
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/extract"
	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
)

// published returns a benchmark of the data folder.
func published(tb testing.TB, name string) Benchmark {
	tb.Helper()
	inputs, err := corpus.Expand(testkit.Data(tb, "benchmarks/"+name+".jsonl.gz"))
	if err != nil {
		tb.Fatal(err)
	}
	config := corpus.Default()
	config.NoText = true
	benchmark := Benchmark{Name: name}
	err = newRecordReader(nil).read(tb.Context(), config.Source(inputs...), func(it Item) error {
		benchmark.Items = append(benchmark.Items, it)
		return nil
	})
	if err != nil {
		tb.Fatal(err)
	}
	return benchmark
}

// realTexts returns the texts of the data folder's files that match the patterns.
func realTexts(tb testing.TB, patterns ...string) []string {
	tb.Helper()
	var paths []string
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(testkit.Data(tb, pattern))
		paths = append(paths, matches...)
	}
	return readTexts(tb, paths...)
}

func readTexts(tb testing.TB, paths ...string) (texts []string) {
	tb.Helper()
	for doc, err := range refinedweb.New(extract.Default().Stage()).All(tb.Context(), corpus.Read(paths...)) {
		if err != nil {
			tb.Fatal(err)
		}
		texts = append(texts, doc.Text)
	}
	return texts
}

func plant(rng *rand.Rand, pages []string, passage string) string {
	page := pages[rng.IntN(len(pages))]
	page = page[:min(len(page), 3000)]
	cut := strings.LastIndexByte(page[:rng.IntN(len(page))], ' ') + 1
	return page[:cut] + "\n" + passage + "\n" + page[cut:]
}

// disguise replaces so many words, and changes the case and punctuation.
func disguise(rng *rand.Rand, text string, changes int) string {
	words := strings.Fields(text)
	for range changes {
		words[rng.IntN(len(words))] = []string{"the", "several", "approximately", "banana"}[rng.IntN(4)]
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsPunct(r) {
			return []rune{-1, ' ', ';'}[rng.IntN(3)]
		}
		return unicode.ToUpper(r)
	}, strings.Join(words, " "))
}

func TestPlantedItemsAreFound(t *testing.T) {
	pages := realTexts(t, "pages/*.labels.jsonl.gz")
	pages = slices.DeleteFunc(pages, func(page string) bool { return page == "" })
	whole := func(it Item) string {
		text := it.Question
		for i, answer := range it.Answers {
			text += "\n" + string(rune('A'+i)) + ". " + answer
		}
		return text
	}
	question := func(it Item) string { return it.Question }
	for _, name := range []string{"gsm8k", "mmlu"} {
		benchmark := published(t, name)
		index, rng := load(t, benchmark), rand.New(rand.NewPCG(1, 1))
		t.Logf("%s: %d of %d items are too short", name, len(index.Benchmarks()[0].TooShort), len(benchmark.Items))
		for _, c := range []struct {
			what              string
			text              func(Item) string
			minWords, changes int
			want              float64
		}{
			{"verbatim", whole, 0, 0, 0.98},
			{"question and one answer", func(it Item) string { return it.Question + " " + it.Answers[rng.IntN(len(it.Answers))] }, 0, 0, 0.98},
			{"one word changed", whole, 25, 1, 0.95},
			{"question alone, one word changed", question, 25, 1, 0.95},
			{"question alone, three words changed", question, 25, 3, 0.9},
		} {
			planted, hits := 0, 0
			for _, it := range benchmark.Items {
				text := c.text(it)
				if len(strings.Fields(text)) < c.minWords {
					continue
				}
				if c.changes > 0 {
					text = disguise(rng, text, c.changes)
				}
				planted++
				if slices.Contains(found(index, plant(rng, pages, text)), it.ID) {
					hits++
				}
			}
			share := float64(hits) / float64(planted)
			t.Logf("%s, %s: %d of %d found (%.2f%%)", name, c.what, hits, planted, 100*share)
			if share < c.want {
				t.Errorf("that is under %v", c.want)
			}
		}
	}
}

var wholeCrawl = flag.Bool("crawl", false, "seek false matches in $REFINEDWEB_CRAWL too")

func TestCleanPagesStay(t *testing.T) {
	index := load(t, published(t, "gsm8k"), published(t, "mmlu"))
	texts := realTexts(t, "pages/*.warc.gz", "pages/more/*.warc.gz", "shards/*.gz", "shards/*.zst", "language/flores.jsonl.gz")
	if crawl := os.Getenv("REFINEDWEB_CRAWL"); crawl != "" && *wholeCrawl {
		texts = append(texts, readTexts(t, crawl)...)
	}
	dropped := 0
	for _, text := range texts {
		if matches := index.Find(text); len(matches) > 0 {
			dropped++
			t.Logf("%+v: %.300q", matches[0], text[matches[0].Start:matches[0].End])
		}
	}
	t.Logf("%d of %d dropped", dropped, len(texts))
	if 2000*dropped > len(texts) {
		t.Error("that is over one in 2,000")
	}
}

// manyItems returns the published items and, up to n, more in their language:
// a chain of word pairs from them and from real pages.
func manyItems(tb testing.TB, n int) Benchmark {
	items := append(published(tb, "gsm8k").Items, published(tb, "mmlu").Items...)
	sample := realTexts(tb, "shards/redpajama-c4-rp2.jsonl.zst", "shards/redpajama-stackexchange1.jsonl.zst")
	for _, it := range items {
		sample = append(sample, it.Question)
	}
	words := strings.Fields(strings.Join(sample, " "))
	places := map[string][]int{}
	for i, word := range words {
		places[word] = append(places[word], i)
	}
	sameWord := make([][]int, len(words))
	for i, word := range words {
		sameWord[i] = places[word]
	}
	rng := rand.New(rand.NewPCG(2, 2))
	like := func(model string) string {
		var text []string
		at := rng.IntN(len(words))
		for range strings.FieldsSeq(model) {
			text = append(text, words[at])
			same := sameWord[at]
			at = (same[rng.IntN(len(same))] + 1) % len(words)
		}
		return strings.Join(text, " ")
	}
	for i := 0; len(items) < n; i++ {
		it := Item{Question: like(items[i].Question)}
		for _, answer := range items[i].Answers {
			it.Answers = append(it.Answers, like(answer))
		}
		items = append(items, it)
	}
	return Benchmark{Name: "many", Items: items}
}

// BenchmarkFind seeks 100,000 items in real pages.
func BenchmarkFind(b *testing.B) {
	many := manyItems(b, 100_000)
	var index *Index
	loading := testkit.CPU(func() { index = load(b, many) })
	texts := realTexts(b, "pages/*.labels.jsonl.gz", "shards/c4.json.gz", "shards/dolma-cc.jsonl.gz")
	size := len(strings.Join(texts, ""))
	spent := testkit.CPU(func() {
		for b.Loop() {
			for _, text := range texts {
				index.Find(text)
			}
		}
	})
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	runtime.KeepAlive(index)
	b.ReportMetric(float64(size*b.N)/1e6/spent.Seconds(), "MB/cpu-s")
	b.ReportMetric(loading.Seconds(), "load-cpu-s")
	b.ReportMetric(float64(memory.HeapAlloc)/1e6, "heap-MB")
}
