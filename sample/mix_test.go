package sample_test

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/sample"
)

// memoryFormat keeps its shards in memory. A byte of text is a token.
type memoryFormat struct {
	mu     sync.Mutex
	shards map[string][]string
}

func (*memoryFormat) Pack(doc refinedweb.Document, _ *refinedweb.Notes) (sample.Record, error) {
	return sample.Record{Data: []byte(doc.Text), Tokens: int64(len(doc.Text)), Bytes: int64(len(doc.Text))}, nil
}

func (f *memoryFormat) Create(_ *phase.Task, name string, _ []string) (sample.Shard, error) {
	return &memoryShard{format: f, name: name}, nil
}

// split returns the texts of each shard of a split.
func (f *memoryFormat) split(name string) (shards [][]string) {
	for _, shard := range slices.Sorted(maps.Keys(f.shards)) {
		if strings.HasPrefix(shard, name+"/") {
			shards = append(shards, f.shards[shard])
		}
	}
	return shards
}

func (f *memoryFormat) train() []string { return slices.Concat(f.split("train")...) }

type memoryShard struct {
	format *memoryFormat
	name   string
	texts  []string
}

func (s *memoryShard) Write(data []byte) error {
	s.texts = append(s.texts, string(data))
	return nil
}

func (s *memoryShard) Commit() error {
	s.format.mu.Lock()
	defer s.format.mu.Unlock()
	s.format.shards[s.name] = s.texts
	return nil
}

func (*memoryShard) Abort() {}

// numberedTexts are of several lengths, and sorted. Each starts with its number.
func numberedTexts(n int) []string {
	texts := make([]string, n)
	for i := range texts {
		texts[i] = fmt.Sprintf("%06d%s", i, strings.Repeat(".", i*i%97))
	}
	return texts
}

func numberOf(text string) int {
	number, _ := strconv.Atoi(text[:6])
	return number
}

// A setup is what may not change the output of a mix.
type setup struct {
	shardDocs, workers int
	memory             int64
}

var (
	roomy   = setup{workers: 1, memory: 256 << 20}
	cramped = setup{shardDocs: 3001, workers: 3, memory: 64 << 10}
)

func (s setup) mix(t *testing.T, m sample.Mix, texts []string) *memoryFormat {
	t.Helper()
	docs := make([]refinedweb.Document, len(texts))
	for i, text := range texts {
		docs[i].Text = text
		docs[i].Fields.SetInt("number", int64(numberOf(text)))
	}
	format := &memoryFormat{shards: map[string][]string{}}
	local := phase.Local{Stage: m.Stage(refinedweb.Info{Name: "mix"}, format), ShardDocs: s.shardDocs, Output: t.TempDir()}
	pipeline := refinedweb.Pipeline{Stages: []refinedweb.Stage{local}, Workers: s.workers, Memory: s.memory, TempDir: t.TempDir()}
	for _, err := range pipeline.All(t.Context(), refinedweb.FromSeq(slices.Values(docs))) {
		if err != nil {
			t.Fatal(err)
		}
	}
	return format
}

func tokensIn(texts []string) int64 { return int64(len(strings.Join(texts, ""))) }

// checkUniform fails if a chi-squared test finds, at four standard deviations,
// that some counts are too uneven or too even to be those of fair draws.
func checkUniform(t *testing.T, what string, counts []int, freedom int) {
	t.Helper()
	var mean, statistic float64
	for _, count := range counts {
		mean += float64(count) / float64(len(counts))
	}
	for _, count := range counts {
		statistic += (float64(count) - mean) * (float64(count) - mean) / mean
	}
	if math.Abs(statistic-float64(freedom)) > 4*math.Sqrt(2*float64(freedom)) {
		t.Errorf("%s: chi-squared is %.0f, with %d degrees of freedom", what, statistic, freedom)
	}
}

func TestShuffleIsAUniformPermutation(t *testing.T) {
	const n, parts = 20_000, 16
	texts := numberedTexts(n)
	for seed, s := range []setup{roomy, cramped} {
		mixed := s.mix(t, sample.Mix{Seed: uint64(seed), ShardTokens: tokensIn(texts)/parts + 1}, texts)
		order := mixed.train()
		if !slices.Equal(slices.Sorted(slices.Values(order)), texts) {
			t.Fatalf("%+v: the output is no permutation of the input", s)
		}
		var byShard, byNeighbour [parts * parts]int
		partOf := func(text string) int { return numberOf(text) * parts / n }
		for shard, own := range mixed.split("train") {
			if over := tokensIn(own) - tokensIn(texts)/parts; max(over, -over) > 120 {
				t.Errorf("shard %d is %d tokens off its share, which is more than a document", shard, over)
			}
			for _, text := range own {
				byShard[shard*parts+partOf(text)]++
			}
		}
		for pair := range slices.Chunk(order, 2) {
			byNeighbour[partOf(pair[0])*parts+partOf(pair[1])]++
		}
		checkUniform(t, "parts of the input by shard", byShard[:], (parts-1)*(parts-1))
		checkUniform(t, "parts of the input by neighbour", byNeighbour[:], parts*parts-1)
	}
}

func TestOnlyTheSettingsDecideTheShards(t *testing.T) {
	texts := numberedTexts(7000)
	var outputs []string
	for _, m := range []sample.Mix{
		{},
		{Seed: 1},
		{NoShuffle: true, Validation: 0.1},
		{NoShuffle: true, MaxTokens: 250_000, RepeatBy: "number % 3"},
		{Validation: 0.2, MaxTokens: 900_000, Weights: []float64{1}},
	} {
		m.ShardBytes = 50_000
		want := roomy.mix(t, m, texts).shards
		if !maps.EqualFunc(cramped.mix(t, m, texts).shards, want, slices.Equal) {
			t.Errorf("%+v: the shards depend on the setup", m)
		}
		if slices.Contains(outputs, fmt.Sprint(want)) {
			t.Errorf("%+v: other settings gave the same shards", m)
		}
		outputs = append(outputs, fmt.Sprint(want))
	}
}

func TestABudgetTakesTheLongestPrefixThatFits(t *testing.T) {
	texts := numberedTexts(4000)
	for _, noShuffle := range []bool{false, true} {
		m := sample.Mix{NoShuffle: noShuffle, ShardBytes: 1 << 20}
		all := roomy.mix(t, m, texts).train()
		if noShuffle && !slices.Equal(all, texts) {
			t.Error("without a shuffle, the order changed")
		}
		for _, budget := range []int64{1, tokensIn(all[:1000]), tokensIn(all[:1000]) - 1, tokensIn(all), math.MaxInt64} {
			m.MaxTokens = budget
			fit := 0
			for room := budget; fit < len(all) && int64(len(all[fit])) <= room; fit++ {
				room -= int64(len(all[fit]))
			}
			if got := cramped.mix(t, m, texts).train(); !slices.Equal(got, all[:fit]) {
				t.Errorf("%+v: got %d documents, want the first %d", m, len(got), fit)
			}
		}
	}
}

func TestValidationStaysAsTheCorpusGrows(t *testing.T) {
	texts := numberedTexts(8000)
	setAside := func(m sample.Mix, texts []string) []string {
		m.Validation = 0.1
		m.ShardBytes = 1 << 20
		mixed := roomy.mix(t, m, texts)
		validation := slices.Sorted(slices.Values(slices.Concat(mixed.split("validation")...)))
		for _, text := range mixed.train() {
			if _, found := slices.BinarySearch(validation, text); found {
				t.Fatalf("%s is in both splits", text)
			}
		}
		return validation
	}
	small := setAside(sample.Mix{}, texts[2000:5000])
	large := setAside(sample.Mix{Seed: 9, RepeatBy: "number % 3", MaxTokens: 50_000}, texts)
	if len(large) < 700 || len(large) > 900 {
		t.Errorf("a tenth of 8,000 is not %d", len(large))
	}
	large = slices.DeleteFunc(large, func(text string) bool { return numberOf(text) < 2000 || numberOf(text) >= 5000 })
	if !slices.Equal(small, large) {
		t.Errorf("%d documents were set aside, and then %d of the same", len(small), len(large))
	}
}

func TestRepeats(t *testing.T) {
	texts := numberedTexts(300)
	var want []string
	for i, text := range texts {
		want = append(want, slices.Repeat([]string{text}, i%4)...)
	}
	got := roomy.mix(t, sample.Mix{RepeatBy: "number % 4", ShardBytes: 1 << 20}, texts).train()
	if !slices.Equal(slices.Sorted(slices.Values(got)), want) {
		t.Errorf("got %d copies, want %d", len(got), len(want))
	}
}

// Two and a half epochs are each document twice and half of them once more, all through the output.
func TestAPartOfAnEpochIsSpreadEvenly(t *testing.T) {
	const parts = 100
	texts := numberedTexts(6000)
	m := sample.Mix{Weights: []float64{1}, MaxTokens: tokensIn(texts) * 5 / 2, ShardBytes: 1 << 20}
	order := roomy.mix(t, m, texts).train()
	if short := m.MaxTokens - tokensIn(order); short < 0 || short > 120 {
		t.Errorf("the output is %d tokens short", short)
	}
	copies := map[string]int{}
	for _, text := range order {
		copies[text]++
	}
	var thrice [parts]int
	for place, text := range order {
		if copies[text] == 3 {
			thrice[place*parts/len(order)]++
		} else if copies[text] != 2 {
			t.Fatalf("%s occurs %d times", text, copies[text])
		}
	}
	// Three fifths of all places hold such a copy.
	if expected := len(order) * 3 / 5 / parts; slices.Min(thrice[:]) < expected-25 || slices.Max(thrice[:]) > expected+25 {
		t.Errorf("the copies of the last epoch fall like %v, want about %d each", thrice, expected)
	}
}

func TestShuffleNeedsNoMemoryToSpeakOf(t *testing.T) {
	m, texts := sample.Mix{ShardTokens: 1 << 20}, numberedTexts(20)
	if got, want := (setup{workers: 1, memory: 1}).mix(t, m, texts).train(), roomy.mix(t, m, texts).train(); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
