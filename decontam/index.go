package decontam

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"math"
	"runtime"
	"slices"
	"strconv"
	"sync"

	"github.com/zeebo/xxh3"
)

// An Index holds the items of some benchmarks. It is safe for concurrent use.
type Index struct {
	config     Config
	benchmarks []Summary
	digest     string // of all that was indexed

	items   []item
	texts   []text
	letters []byte // of all texts, end to end
	anchors anchorTable

	searches sync.Pool
}

// A Summary says how much of a benchmark an index seeks.
type Summary struct {
	Name  string
	Items int
	// TooShort names the items that are not sought, because innocent documents
	// would hold them, answers and all.
	TooShort []string
}

// Benchmarks returns a summary of each benchmark, in the order of the config.
func (x *Index) Benchmarks() []Summary { return slices.Clone(x.benchmarks) }

// An item is an [Item] as it is sought. Its texts are neighbours in Index.texts:
// the question, the answers, and perhaps the passage. One with markup is sought in
// two spellings (printed.go), which are neighbours in Index.items.
type item struct {
	id                        string
	benchmark, number         uint32 // the number counts from 0 in the benchmark
	question, answersEnd, end uint32
	passageSize               uint32 // in letters, of the whole passage
	answersSize               uint32 // in letters, of the whole answers
	original                  uint32 // in Index.items: the first spelling
	standsAlone               bool   // the question counts without an answer
	tooShort                  bool
}

// A text is a question, or the start of an answer or passage.
type text struct {
	item       uint32
	start, end uint32 // in Index.letters
	content    uint32 // how many of its letters are not of stock words
	anchors    uint32
}

func (t text) size() int { return int(t.end - t.start) }

func (x *Index) lettersOf(t text) []byte { return x.letters[t.start:t.end] }

const (
	// excerptSize is how many letters of an answer or passage are sought.
	excerptSize = 128
	// maxAnswers is how many of an item's answers and choices are sought.
	maxAnswers = 200
	// A question of under stockSize letters is a stock question if stockItems
	// items ask it with different answers.
	stockSize  = 120
	stockItems = 3
)

// A builder makes an index.
type builder struct {
	*Index
	hash hash.Hash
	// askings has, for the hash of each question that may be a stock question,
	// those of the first few different sets of answers.
	askings map[uint64][]uint64
	folded  []byte
}

func newBuilder(config Config) *builder {
	config.Benchmarks = nil // so as not to hold on to their items
	return &builder{Index: &Index{config: config}, hash: sha256.New(), askings: map[uint64][]uint64{}}
}

func (b *builder) addBenchmark(ctx context.Context, benchmark Benchmark, records *recordReader) error {
	if slices.ContainsFunc(b.benchmarks, func(s Summary) bool { return s.Name == benchmark.Name }) {
		return errors.New("two benchmarks have this name")
	}
	b.benchmarks = append(b.benchmarks, Summary{Name: benchmark.Name})
	fmt.Fprintf(b.hash, "benchmark %q\n", benchmark.Name)
	for _, it := range benchmark.Items {
		if err := b.addItem(it); err != nil {
			return err
		}
	}
	if benchmark.Records != nil {
		if err := records.read(ctx, benchmark.Records, b.addItem); err != nil {
			return err
		}
	}
	if b.benchmarks[len(b.benchmarks)-1].Items == 0 {
		return errors.New("it has no items")
	}
	return nil
}

func (b *builder) addItem(given Item) error {
	summary := &b.benchmarks[len(b.benchmarks)-1]
	it := item{id: given.ID, benchmark: uint32(len(b.benchmarks) - 1), number: uint32(summary.Items), original: uint32(len(b.items))}
	summary.Items++
	if it.id == "" {
		it.id = strconv.Itoa(summary.Items)
	}
	fmt.Fprintf(b.hash, "item %q\n", it.id)
	b.addSpelling(it, given)
	if second, differs := printedItem(given); differs {
		b.addSpelling(it, second)
	}
	if uint64(len(b.letters)) > math.MaxUint32 {
		return errors.New("the benchmarks hold over 4 GB of text: seek them in several runs")
	}
	return nil
}

func (b *builder) addSpelling(it item, given Item) {
	question, options := splitOptions(given.Question)
	it.question = uint32(len(b.texts))
	b.addText(question, math.MaxInt)
	answers := append(options, given.Answers...)
	for _, answer := range answers[:min(len(answers), maxAnswers)] {
		it.answersSize += b.addSupport(it.question+1, trimOptionLabel(answer))
	}
	it.answersEnd = uint32(len(b.texts))
	if given.Passage != "" {
		it.passageSize = b.addSupport(it.answersEnd, given.Passage)
	}
	it.end = uint32(len(b.texts))
	b.items = append(b.items, it)
	b.noteAsking(it)
}

// addText adds up to limit letters of s to the item in hand, and returns how
// many s has in all.
func (b *builder) addText(s string, limit int) uint32 {
	b.folded = appendFolded(b.folded[:0], s)
	letters := b.folded[:min(len(b.folded), limit)]
	t := text{item: uint32(len(b.items)), start: uint32(len(b.letters)), content: uint32(contentSize(s, len(letters)))}
	b.letters = append(b.letters, letters...)
	t.end = uint32(len(b.letters))
	b.texts = append(b.texts, t)
	fmt.Fprintf(b.hash, "text %d %d %s\n", len(b.folded), t.content, letters)
	return uint32(len(b.folded))
}

// addSupport is addText for an answer or passage. It leaves out one that has no
// letters, and so would be found anywhere, or the same as a text from first on.
func (b *builder) addSupport(first uint32, s string) uint32 {
	size := b.addText(s, excerptSize)
	last := len(b.texts) - 1
	added := b.texts[last]
	isSame := func(t text) bool { return bytes.Equal(b.lettersOf(t), b.lettersOf(added)) }
	if size > 0 && !slices.ContainsFunc(b.texts[first:last], isSame) {
		return size
	}
	b.texts = b.texts[:last]
	b.letters = b.letters[:added.start]
	return 0
}

func (b *builder) noteAsking(it item) {
	question := b.texts[it.question]
	if question.size() < b.config.MinQuestion || question.size() >= stockSize {
		return
	}
	key := xxh3.Hash(b.lettersOf(question))
	answers := xxh3.Hash(b.letters[question.end:])
	if known := b.askings[key]; len(known) < stockItems && !slices.Contains(known, answers) {
		b.askings[key] = append(known, answers)
	}
}

func (b *builder) finish() *Index {
	for i := range b.items {
		it := &b.items[i]
		b.classify(it)
		if it.tooShort && int(it.original) == i {
			summary := &b.benchmarks[it.benchmark]
			summary.TooShort = append(summary.TooShort, it.id)
		}
	}
	b.askings = nil
	runtime.GC() // so that the tables take the place of what reading left, which is as large
	b.indexAnchors()
	b.digest = fmt.Sprintf("%x", b.hash.Sum(nil))
	return b.Index
}

// classify decides what it takes to find an item.
func (b *builder) classify(it *item) {
	question := &b.texts[it.question]
	if len(b.askings[xxh3.Hash(b.lettersOf(*question))]) >= stockItems {
		question.content = 0
	}
	it.standsAlone = question.size() >= b.config.MinQuestion && question.content >= minContentAlone

	var whole evidence
	for _, t := range b.texts[it.question:it.end] {
		whole.add(t, 0)
	}
	hasAnchor := slices.ContainsFunc(b.texts[it.question:it.answersEnd], func(t text) bool { return t.size() >= anchorSize })
	isSupported := question.size() > 0 && it.end > it.question+1 && hasAnchor && whole.suffices(b.config.Threshold)
	it.tooShort = !it.standsAlone && !isSupported
}
