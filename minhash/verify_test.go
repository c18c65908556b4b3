package minhash

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/phase"
)

// withFooter returns different texts of 100 words with the same 300 after each,
// which makes any two of them 0.6 similar.
func withFooter(rng *rand.Rand, n int) (texts []string) {
	footer := prose(rng, 300)
	for range n {
		texts = append(texts, prose(rng, 100)+" "+footer)
	}
	return texts
}

func TestSharedFooterDoesNotChain(t *testing.T) {
	n := 20_000
	if testing.Short() {
		n = 2000
	}
	texts := withFooter(rand.New(rand.NewPCG(1, 1)), n)
	for i := range 100 { // near-copies, at 0.8, must be found among them
		words := strings.Fields(texts[i])
		texts = append(texts, strings.Join(words[20:], " ")+" "+prose(rand.New(rand.NewPCG(2, uint64(i))), 60))
	}
	o := run(t, refinedweb.Pipeline{Memory: 32 << 20}, phase.Local{Stage: Default().Stage(), ShardDocs: 7000, Bytes: 1 << 30}, texts)
	if kept := o.kept(); kept[n-1] != n-1 || len(kept) > n+3 {
		t.Errorf("%d stay, want the first %d", len(kept), n)
	}

	unverified := Default()
	unverified.Verify = 0
	if o := run(t, refinedweb.Pipeline{}, unverified.Stage(), texts[:2000]); len(o.out) > 1500 {
		t.Errorf("%d of 2,000 stay without verification, so the test shows nothing", len(o.out))
	}
}

// pairsAt returns n pairs of texts whose shingles, so many in all, have the given similarity.
func pairsAt(rng *rand.Rand, n, union int, similarity float64) (texts []string) {
	apart := int(math.Round(float64(union) * (1 - similarity)))
	for range n {
		words := randomWords(rng, union+4)
		cut := rng.IntN(apart + 1)
		texts = append(texts, strings.Join(words[cut:], " "), strings.Join(words[:len(words)-apart+cut], " "))
	}
	return texts
}

var stagePairs = flag.Int("stage-pairs", 200, "pairs for each similarity and size")

func TestStageCatchesSimilarPairsOnly(t *testing.T) {
	dolma := Default()
	dolma.Bands, dolma.Rows = 26, 11
	// Pairs of 300 shingles have a short text and one that is not.
	for _, c := range []struct {
		config Config
		union  int
		recall float64 // at 0.8
	}{{Default(), 20, 0.99}, {Default(), 300, 0.99}, {Default(), 1000, 0.99}, {dolma, 1000, 0.9}} {
		for _, similarity := range []float64{0.6, 0.7, 0.75, 0.8, 0.9} {
			texts := pairsAt(rand.New(rand.NewPCG(3, uint64(c.union))), *stagePairs, c.union, similarity)
			o := run(t, refinedweb.Pipeline{}, c.config.Stage(), texts)
			caught := float64(len(texts)-len(o.out)) / float64(*stagePairs)
			t.Logf("%d x %d, %d shingles, similarity %.2f: caught %.4f", c.config.Bands, c.config.Rows, c.union, similarity, caught)
			margin := 3 * math.Sqrt(c.recall*(1-c.recall)/float64(*stagePairs))
			if similarity == 0.6 && caught > 0 || similarity >= 0.8 && caught < c.recall-margin {
				t.Error("that is off")
			}
			for _, record := range o.evidence {
				value, _ := record.Fields.Get("similarity")
				if got, _ := strconv.ParseFloat(value, 64); got < 0.7 || math.Abs(got-similarity) > 0.065 {
					t.Fatalf("evidence: %v", record.Fields)
				}
			}
		}
	}
}

func TestShortTextMatchesItsRepetitions(t *testing.T) {
	text := prose(rand.New(rand.NewPCG(4, 4)), 60)
	texts := []string{text, strings.Repeat(text+" ", 300), text + strings.Repeat(".", 5000)}
	wantKept(t, run(t, refinedweb.Pipeline{}, Default().Stage(), texts), 0)
}

// jaccard compares the word 5-grams of two texts.
func jaccard(a, b string) float64 {
	sides := map[string]int{}
	for side, text := range []string{a, b} {
		words := strings.Fields(text)
		for i := range len(words) - 4 {
			sides[strings.Join(words[i:i+5], " ")] |= 1 << side
		}
	}
	both := 0
	for _, in := range sides {
		both += in / 3
	}
	return float64(both) / float64(len(sides))
}

func TestEachLinkIsAsSimilarAsItsEvidenceSays(t *testing.T) {
	texts := mixedCorpus(rand.New(rand.NewPCG(5, 5)), 600, 250)
	texts = slices.DeleteFunc(texts, func(text string) bool { return len(strings.Fields(text)) < 5 })
	o := run(t, refinedweb.Pipeline{}, Default().Stage(), texts)
	clusters := make([]string, len(texts))
	for _, record := range o.evidence {
		doc, _ := strconv.Atoi(record.Fields.Text("document"))
		other, _ := strconv.Atoi(record.Fields.Text("linked_to"))
		value, _ := record.Fields.Get("similarity")
		said, _ := strconv.ParseFloat(value, 64)
		if want := jaccard(texts[doc], texts[other]); doc == other || math.Abs(said-want) > 0.06 {
			t.Errorf("%v: the similarity is %.3f", record.Fields, want)
		}
		clusters[doc], _ = record.Fields.Get("cluster")
	}
	for a := range texts {
		for b := range a {
			isApart := clusters[a] == "" || clusters[a] != clusters[b]
			if isApart && texts[a][:12] == texts[b][:12] && jaccard(texts[a], texts[b]) >= 0.87 {
				t.Errorf("%d and %d are in different clusters", a, b)
			}
		}
	}
}

func TestVerifiedOutputIsTheSameWhateverTheMeans(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 6))
	corpus := append(mixedCorpus(rng, 400, 250), withFooter(rng, 100)...)
	counting := Default()
	counting.Keep, counting.Counts = Longest, true
	few := Config{Bands: 20, Rows: 6, Verify: 0.7, Shingle: 5, Unit: Tokens, Keep: First}
	for _, c := range []struct {
		config    Config
		protected refinedweb.Source
	}{{counting, nil}, {few, source("old", corpus[:40])}} {
		stage := c.config.Stage()
		want := run(t, refinedweb.Pipeline{Protected: c.protected, Workers: 1}, stage, corpus[40:])
		for i, local := range []phase.Local{{}, {ShardDocs: 37, Bytes: 1 << 28}, {ShardDocs: 200, Bytes: 1 << 33}} {
			local.Stage = stage
			p := refinedweb.Pipeline{Protected: c.protected, Workers: 4, Memory: []int64{1, 1 << 18, 1 << 40}[i]}
			if got := run(t, p, local, corpus[40:]); !reflect.DeepEqual(got, want) {
				t.Errorf("%d bands, %d bytes of memory, shards of %d: another outcome", c.config.Bands, p.Memory, local.ShardDocs)
			}
		}
	}
}

func TestRunsOfShortAndLongTextsKeepTheirPlaces(t *testing.T) {
	rng := rand.New(rand.NewPCG(8, 8))
	var texts []string
	for _, words := range []int{20, 500, 20} {
		for range 3*chunkSize + 5 {
			texts = append(texts, prose(rng, words))
		}
	}
	o := run(t, refinedweb.Pipeline{}, Default().Stage(), slices.Concat(texts, texts))
	if len(o.out) != len(texts) || o.out[len(texts)-1].Text != texts[len(texts)-1] {
		t.Errorf("%d of %d different texts stay", len(o.out), len(texts))
	}
}

// georgian returns random words in an alphabet that takes three tokens a letter.
func georgian(rng *rand.Rand, words int) string {
	var text strings.Builder
	for range words {
		for range 2 + rng.IntN(8) {
			text.WriteRune('ა' + rng.Int32N(33))
		}
		text.WriteByte(' ')
	}
	return text.String()
}

func TestLongTextsInPiecesOfCharactersAreToldApart(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 9))
	a, b := georgian(rng, 2000), georgian(rng, 2000)
	words := strings.Fields(a)
	for i := 0; i < len(words); i += 50 {
		words[i] = georgian(rng, 1)
	}
	nearA := strings.Join(words, " ")
	wantKept(t, run(t, refinedweb.Pipeline{}, Default().Stage(), []string{a, b, nearA}), 0, 1)
	wantKept(t, run(t, refinedweb.Pipeline{Protected: source("old", []string{a})}, Default().Stage(), []string{b, nearA}), 0)

	paper := Default()
	paper.Verify = 0
	wantKept(t, run(t, refinedweb.Pipeline{}, paper.Stage(), []string{a, b, nearA}), 0)
}

func TestHugeBucketCostsFewComparisons(t *testing.T) {
	const n = 40_000 // more than two slices
	stem := prose(rand.New(rand.NewPCG(7, 7)), 30)
	texts := make([]string, n)
	for i := range texts {
		texts[i] = fmt.Sprint(stem, " ", i)
	}
	pairs := 0
	stage := tamperWith(Default().Stage(), func(task *phase.Task, round int) {
		if round == 1 && task.Index == 0 {
			pairs = countCandidates(t, task)
		}
	})
	if testing.Short() {
		texts = texts[:n/10]
	}
	o := run(t, refinedweb.Pipeline{Memory: 16 << 20}, stage, texts)
	if wantKept(t, o, 0); pairs == 0 || pairs > 2*shortBands*len(texts) {
		t.Errorf("%d candidate pairs", pairs)
	}
}

func countCandidates(t *testing.T, task *phase.Task) (pairs int) {
	file, err := task.Open(candidatesKind, 0)
	if err != nil {
		t.Error(err)
		return 0
	}
	defer file.Close()
	numbers := 0
	for in := file.Range(0, file.Sections()); in.More(); in.Uvarint() {
		numbers++
	}
	return numbers / 4
}

func TestIndexVerifies(t *testing.T) {
	texts := withFooter(rand.New(rand.NewPCG(8, 8)), 200)
	index, _ := NewIndex(Default())
	for _, text := range texts {
		index.Add(text)
	}
	for i, text := range texts {
		if got := index.Query(text + " the end"); !slices.Equal(got, []int{i}) {
			t.Fatalf("text %d matches %v", i, got)
		}
	}
}
