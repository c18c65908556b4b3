package decontam

import (
	"flag"
	"html"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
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

// TestItemsOfOtherKindsAreFound takes as items texts that are no benchmarks.
func TestItemsOfOtherKindsAreFound(t *testing.T) {
	pages := realTexts(t, "shards/c4.json.gz")
	for kind, file := range map[string]string{
		"205 languages": "language/flores.jsonl.gz",
		"programming":   "shards/redpajama-stackexchange1.jsonl.zst",
		"TeX":           "shards/redpajama-arxiv1.jsonl.zst",
	} {
		benchmark := Benchmark{Name: kind}
		for _, text := range realTexts(t, file) {
			for words := range slices.Chunk(strings.Fields(text), 25) {
				if len(words) == 25 {
					benchmark.Items = append(benchmark.Items, Item{Question: strings.Join(words, " ")})
				}
			}
		}
		index, rng := load(t, benchmark), rand.New(rand.NewPCG(1, 1))
		const planted = 1000
		verbatim, altered := 0, 0
		for range planted {
			question := benchmark.Items[rng.IntN(len(benchmark.Items))].Question
			verbatim += min(len(index.Find(plant(rng, pages, question))), 1)
			altered += min(len(index.Find(plant(rng, pages, disguise(rng, question, 1)))), 1)
		}
		t.Logf("%s: of %d, %d found verbatim and %d with one word changed", kind, planted, verbatim, altered)
		if verbatim < 0.98*planted || altered < 0.95*planted {
			t.Error("that is too few")
		}
	}
}

// quizPage sets an item as a quiz site would: with a list of choices, raised
// exponents, and formulas that only their annotation gives as TeX.
func quizPage(it Item) string {
	formula, exponent := regexp.MustCompile(`\$([^$]*\\[^$]*)\$`), regexp.MustCompile(`\^(\w+)`)
	markUp := func(text string) string {
		text = strings.ReplaceAll(html.EscapeString(text), "\n", "<br>")
		if formula.MatchString(text) {
			return formula.ReplaceAllString(text, `<math><semantics><mi>x</mi><annotation encoding="application/x-tex">$1</annotation></semantics></math>`)
		}
		return exponent.ReplaceAllString(text, "<sup>$1</sup>")
	}
	page := "<article><h1>Practice</h1><p>" + strings.Repeat(before, 3) + "</p><p><b>Question 7.</b> " + markUp(it.Question) + `</p><ol type="A">`
	for _, answer := range it.Answers {
		page += "<li>" + markUp(answer) + "</li>"
	}
	return page + "</ol><p>" + strings.Repeat(after, 3) + "</p></article>"
}

func TestItemsAreFoundAfterExtraction(t *testing.T) {
	for _, name := range []string{"gsm8k", "mmlu"} {
		benchmark := published(t, name)
		index, hits := load(t, benchmark), 0
		var pages []refinedweb.Document
		for _, it := range benchmark.Items {
			pages = append(pages, refinedweb.Document{URL: it.ID, Page: &refinedweb.Page{Body: []byte(quizPage(it))}})
		}
		for doc, err := range refinedweb.New(extract.Default().Stage()).All(t.Context(), refinedweb.FromSeq(slices.Values(pages))) {
			if err != nil {
				t.Fatal(err)
			}
			if slices.Contains(found(index, doc.Text), doc.URL) {
				hits++
			}
		}
		t.Logf("%s: %d of %d found", name, hits, len(pages))
		if 100*hits < 98*len(pages) {
			t.Error("that is under 98%")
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
	runtime.GC() // or collecting what made the items would count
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
