package minhash

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

// source numbers texts from 0 in their id, after a prefix.
func source(prefix string, texts []string) refinedweb.Source {
	return refinedweb.FromSeq(func(yield func(refinedweb.Document) bool) {
		for i, text := range texts {
			doc := refinedweb.Document{Text: text}
			doc.Fields.SetText("id", prefix+strconv.Itoa(i))
			if !yield(doc) {
				return
			}
		}
	})
}

type outcome struct {
	out, evidence []refinedweb.Document
	rejected      map[string]int64
	counts        map[string]int64
	largest       []refinedweb.Sample
}

func (o outcome) kept() (ids []int) {
	for _, doc := range o.out {
		id, _ := strconv.Atoi(doc.Name())
		ids = append(ids, id)
	}
	return ids
}

func collect(docs *[]refinedweb.Document) refinedweb.Sink {
	return refinedweb.SinkFunc(func(doc refinedweb.Document) error {
		*docs = append(*docs, doc)
		return nil
	})
}

func run(t *testing.T, p refinedweb.Pipeline, stage refinedweb.Stage, texts []string) (o outcome) {
	t.Helper()
	p.Stages, p.TempDir, p.Evidence = []refinedweb.Stage{stage}, t.TempDir(), collect(&o.evidence)
	report, err := p.Run(t.Context(), source("", texts), collect(&o.out))
	if err != nil {
		t.Fatal(err)
	}
	if left, _ := os.ReadDir(p.TempDir); len(left) > 0 {
		t.Errorf("scratch is left: %v", left)
	}
	r := report.Stages[1]
	o.rejected, o.counts, o.largest = r.Rejected, r.Notes.Counts, r.Notes.Samples["cluster"]
	return o
}

func wantKept(t *testing.T, o outcome, ids ...int) {
	t.Helper()
	if got := o.kept(); !slices.Equal(got, ids) {
		t.Errorf("kept %v, want %v", got, ids)
	}
}

// chain returns texts of which each is 0.9 similar to the next, and shares
// nothing with the twentieth.
func chain(rng *rand.Rand, n int) (texts []string) {
	words := randomWords(rng, 200+10*n)
	for i := range n {
		texts = append(texts, strings.Join(words[10*i:][:200], " "))
	}
	return texts
}

func TestShortTextsMatchOnlyTheirCopies(t *testing.T) {
	texts := []string{"", " ", "yes", "Yes", "yes!", "no", "a b c d", "a b c e", "...", "?!", "— — — — — — —",
		"😀", "😀😀😀😀😀😀", "😀😀😀😀😀😀😀", "🎉🎉🎉🎉🎉🎉", "+ = + = + = +", "+ = + = + = + =", "?!"}
	for _, unit := range []Unit{Tokens, Words} {
		config := Default()
		config.Unit = unit
		o := run(t, refinedweb.Pipeline{}, config.Stage(), texts)
		if len(o.out) != len(texts)-1 || slices.Contains(o.kept(), len(texts)-1) {
			t.Errorf("%s: kept %v, want all but the last", unit, o.kept())
		}
	}
}

func TestCaseAccentsAndPunctuationDoNotCount(t *testing.T) {
	texts := []string{"Déjà vu, said the café's owner — again.", "deja VU\nsaid the cafes owner again"}
	wantKept(t, run(t, refinedweb.Pipeline{}, Default().Stage(), texts), 0)
	wantKept(t, run(t, refinedweb.Pipeline{}, DefaultCopies().Stage(), texts), 0, 1)
}

func TestBooksStayAndAChainIsOneCluster(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	texts := []string{prose(rng, 200_000), prose(rng, 200_000), prose(rng, 200_000)}
	links := chain(rng, 60)
	rng.Shuffle(len(links), func(i, j int) { links[i], links[j] = links[j], links[i] })
	texts = append(append(texts, links...), "a pair", "a pair")

	o := run(t, refinedweb.Pipeline{}, Default().Stage(), texts)
	wantKept(t, o, 0, 1, 2, 3, 63)
	if len(o.largest) != 2 || o.largest[0].Weight != 60 || o.largest[0].Document != "3" || o.largest[1].Weight != 2 {
		t.Errorf("largest clusters: %+v", o.largest)
	}
	if o.rejected["near_duplicate"] != 60 || o.counts["clusters"] != 2 || o.counts["cluster_members"] != 62 {
		t.Errorf("rejected %v, counts %v", o.rejected, o.counts)
	}
}

func TestClusterThatTouchesTheProtectedCorpusGoes(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	links, other := chain(rng, 6), prose(rng, 100)
	texts := append(slices.Clone(links[:5]), other, other)
	p := refinedweb.Pipeline{Protected: source("old", []string{"twice", "twice", links[5]})}
	for _, keep := range []Keep{First, Longest, Random} {
		config := Default()
		config.Keep = keep
		o := run(t, p, config.Stage(), texts)
		if len(o.out) != 1 || o.out[0].Text != other || o.rejected["protected_near_duplicate"] != 5 {
			t.Errorf("%s: kept %v, rejected %v", keep, o.kept(), o.rejected)
		}
		if got := o.evidence[0].Fields.Text("kept"); got != "old2" || o.largest[0].Weight != 6 || len(o.largest) != 2 {
			t.Errorf("%s: the keeper is %q, the largest clusters %+v", keep, got, o.largest)
		}
	}
	o := run(t, p, DefaultCopies().Stage(), []string{"twice", "new", "new", "twice"})
	if wantKept(t, o, 1); o.rejected["protected_copy"] != 2 || o.rejected["copy"] != 1 {
		t.Errorf("rejected %v", o.rejected)
	}
}

func TestKeep(t *testing.T) {
	text := prose(rand.New(rand.NewPCG(3, 3)), 300)
	texts := []string{text, text + " end", text + " the end", text + " the END"}
	config := Default()
	config.Keep = Longest
	wantKept(t, run(t, refinedweb.Pipeline{}, config.Stage(), texts), 2)

	picks := map[int]bool{}
	for config.Keep = Random; config.Seed < 30; config.Seed++ {
		o := run(t, refinedweb.Pipeline{}, config.Stage(), texts)
		picks[o.kept()[0]] = true
		wantKept(t, run(t, refinedweb.Pipeline{}, config.Stage(), texts), o.kept()[0])
	}
	if len(picks) != len(texts) {
		t.Errorf("30 seeds picked only %v", picks)
	}
}

func TestAnnotateRemovesNothing(t *testing.T) {
	config := Default()
	config.Annotate = true
	o := run(t, refinedweb.Pipeline{}, config.Stage(), []string{"alone", "pair", "pair"})
	var got []string
	for _, doc := range append(o.out, o.evidence...) {
		got = append(got, fmt.Sprint(doc.Fields))
	}
	want := []string{
		`[{id "0"} {minhash_cluster 0} {minhash_cluster_size 1} {minhash_duplicate false} {minhash_duplicate_of ""}]`,
		`[{id "1"} {minhash_cluster 1} {minhash_cluster_size 2} {minhash_duplicate false} {minhash_duplicate_of ""}]`,
		`[{id "2"} {minhash_cluster 1} {minhash_cluster_size 2} {minhash_duplicate true} {minhash_duplicate_of "1"}]`,
		`[{document "1"} {cluster 1} {cluster_size 2} {duplicate false} {kept "1"} {kept_is_protected false} {linked_to "2"} {similarity 1.0} {stage "minhash"} {origin "document:2"}]`,
		`[{document "2"} {cluster 1} {cluster_size 2} {duplicate true} {kept "1"} {kept_is_protected false} {linked_to "1"} {similarity 1.0} {stage "minhash"} {origin "document:3"}]`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

func TestOneStageServesManyRuns(t *testing.T) {
	stage := Default().Stage()
	wantKept(t, run(t, refinedweb.Pipeline{}, stage, []string{"a", "b", "a"}), 0, 1)
	wantKept(t, run(t, refinedweb.Pipeline{}, stage, []string{"b", "b", "a"}), 0, 2)
	wantKept(t, run(t, refinedweb.Pipeline{}, stage, nil))
}

// mixedCorpus has copies, near-copies on either side of the threshold, and chains.
func mixedCorpus(rng *rand.Rand, n, words int) []string {
	texts := []string{prose(rng, 50)}
	for len(texts) < n {
		switch old := texts[rng.IntN(len(texts))]; rng.IntN(4) {
		case 0:
			texts = append(texts, old)
		case 1:
			texts = append(texts, old+" "+prose(rng, 1+rng.IntN(20)))
		default:
			texts = append(texts, prose(rng, rng.IntN(words)))
		}
	}
	return texts
}

// keepersByBruteForce compares all pairs of signatures, and floods each cluster.
func keepersByBruteForce(config Config, protected, texts []string) (ids []int) {
	all := slices.Concat(protected, texts)
	signatures, seen := make([]Signature, len(all)), make([]bool, len(all))
	for i, text := range all {
		signatures[i], _ = config.Signature(text)
	}
	for first := range all {
		if seen[first] {
			continue
		}
		seen[first] = true
		keeper := first
		for queue := []int{first}; len(queue) > 0; queue = queue[1:] {
			a := queue[0]
			if d := len(all[a]) - len(all[keeper]); config.Keep == Longest && (d > 0 || d == 0 && a < keeper) {
				keeper = a
			}
			for b := range all {
				if !seen[b] && shareABand(signatures[a], signatures[b], config.Rows) {
					seen[b], queue = true, append(queue, b)
				}
			}
		}
		if first >= len(protected) {
			ids = append(ids, keeper-len(protected))
		}
	}
	slices.Sort(ids)
	return ids
}

func TestSameOutputWhateverTheMeans(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	corpus := mixedCorpus(rng, 700, 80)
	protected, texts := corpus[:40], corpus[40:]
	for _, keep := range []Keep{First, Longest, Random} {
		config := Config{Bands: 21, Rows: 9, Shingle: 5, Unit: Tokens, Keep: keep}
		stage := config.Stage()
		want := run(t, refinedweb.Pipeline{Protected: source("old", protected), Workers: 1}, stage, texts)
		if keep != Random {
			wantKept(t, want, keepersByBruteForce(config, protected, texts)...)
		}
		for _, memory := range []int64{1, 64 << 10, 1 << 40} {
			for _, local := range []phase.Local{{}, {ShardDocs: 37}, {ShardDocs: 200, Bytes: 1 << 30}, {Bytes: 1 << 50}} {
				local.Stage = stage
				p := refinedweb.Pipeline{Protected: source("old", protected), Workers: 8, Memory: memory}
				if got := run(t, p, local, texts); !reflect.DeepEqual(got, want) {
					t.Errorf("%s, %d bytes of memory, shards of %d, planned for %d: another outcome", keep, memory, local.ShardDocs, local.Bytes)
				}
			}
		}
	}
}

func TestIndexAgreesWithAllPairs(t *testing.T) {
	texts := mixedCorpus(rand.New(rand.NewPCG(5, 5)), 120, 80)
	config := Default()
	config.Verify = 0
	index, _ := NewIndex(config)
	var signatures []Signature
	for i, text := range texts {
		signature, _ := Default().Signature(text)
		var want []int
		for j, earlier := range signatures {
			if shareABand(signature, earlier, 20) {
				want = append(want, j)
			}
		}
		if got := index.Query(text); !slices.Equal(got, want) || index.Add(text) != i {
			t.Fatalf("text %d matches %v, want %v", i, got, want)
		}
		signatures = append(signatures, signature)
	}
}

func TestManyCopiesAndOneRepeatedCharacter(t *testing.T) {
	const copies = 70_000 // more than 16 bits count
	texts := append(slices.Repeat([]string{"one and the same text"}, copies), strings.Repeat("a", 1e6), strings.Repeat("a", 1e6+4))
	config := Config{Bands: 2, Rows: 4, Shingle: 5, Unit: Tokens, Keep: First}
	o := run(t, refinedweb.Pipeline{Memory: 1 << 20}, config.Stage(), texts)
	if wantKept(t, o, 0, copies); o.largest[0].Weight != copies {
		t.Errorf("the largest cluster has %d members", o.largest[0].Weight)
	}
}

// tampered lets a test at the stage's files before each reducing task.
type tampered struct {
	phase.Algorithm
	before func(t *phase.Task, round int)
}

func tamperWith(stage refinedweb.Stage, before func(t *phase.Task, round int)) refinedweb.Stage {
	algorithm, _ := phase.Of(stage)
	return phase.New(refinedweb.Describe(stage), tampered{algorithm, before})
}

func (s tampered) Reduce(t *phase.Task, round int) error {
	s.before(t, round)
	return s.Algorithm.Reduce(t, round)
}

func TestScratchStaysUnderSixKBADocument(t *testing.T) {
	texts := mixedCorpus(rand.New(rand.NewPCG(6, 6)), 500, 1000)
	for _, memory := range []int64{1 << 20, 1 << 30} {
		var scratch int64
		stage := tamperWith(Default().Stage(), func(task *phase.Task, round int) {
			for _, kind := range [][]string{{keysKind, catalogKind}, {candidatesKind}, {}, {}}[round] {
				info, _ := os.Stat(task.Path(kind, 0))
				scratch += info.Size()
			}
		})
		run(t, refinedweb.Pipeline{Memory: memory}, phase.Local{Stage: stage}, texts)
		if each := scratch / int64(len(texts)); each < 3000 || each > 6000 {
			t.Errorf("%d bytes a document", each)
		}
	}
}

func TestWrongFilesFailTheRun(t *testing.T) {
	for name, tamper := range map[string]func(path func(string, int) string) error{
		"missing": func(path func(string, int) string) error { return os.Remove(path(keysKind, 1)) },
		"cut":     func(path func(string, int) string) error { return os.Truncate(path(keysKind, 0), 2000) },
		"shorter": func(path func(string, int) string) error { return copyFile(path(keysKind, 0), path(keysKind, 1)) },
		"longer":  func(path func(string, int) string) error { return copyFile(path(keysKind, 1), path(keysKind, 0)) },
	} {
		stage := tamperWith(Default().Stage(), func(task *phase.Task, _ int) {
			if err := tamper(task.Path); err != nil {
				t.Error(err)
			}
		})
		var out []refinedweb.Document
		_, err := refinedweb.New(phase.Local{Stage: stage, ShardDocs: 2}).Run(t.Context(), source("", []string{"a", "b", "a"}), collect(&out))
		if !errors.As(err, new(*spill.CorruptError)) || len(out) > 0 {
			t.Errorf("%s keys: %d documents, error %v", name, len(out), err)
		}
	}
}

func copyFile(to, from string) error {
	data, err := os.ReadFile(from)
	return errors.Join(err, os.WriteFile(to, data, 0o600))
}

func TestDocumentNumbersPast32Bits(t *testing.T) {
	docs := []uint64{3, 1<<16 - 1, 1 << 16, 1<<32 - 1, 1<<32 + 3, 1<<45 + 3}
	path := filepath.Join(t.TempDir(), "links")
	out, err := spill.Create(path, 1, smallBuffer)
	if err != nil {
		t.Fatal(err)
	}
	l := newLinksWriter(out)
	for _, doc := range docs[1:] {
		l.write(docs[0], doc)
	}
	if err := out.Commit(); err != nil {
		t.Fatal(err)
	}

	linked := roaring64.New()
	stage := tamperWith(DefaultCopies().Stage(), func(task *phase.Task, _ int) {
		wide := *task
		wide.Path = func(string, int) string { return path }
		if err := readLinks(&wide, 1, numbering{total: 1 << 46}, func(doc uint64, _ bool) { linked.Add(doc) }); err != nil {
			t.Error(err)
		}
	})
	run(t, refinedweb.Pipeline{}, phase.Local{Stage: stage}, []string{"a"})

	members, got := newRanking(linked), []uint64(nil)
	for rank, doc := range members.between(4, 1<<46) {
		if got = append(got, doc); members.rank(doc) != rank || docs[rank] != doc {
			t.Errorf("document %d has the rank %d", doc, rank)
		}
	}
	if !slices.Equal(got, docs[1:]) {
		t.Errorf("got %v", got)
	}
}
