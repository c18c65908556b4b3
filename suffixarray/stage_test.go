package suffixarray

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

// A setup is a way to run the stage, none of which may change its output.
type setup struct {
	workers, shardDocs, batchTokens int
	memory, plannedBytes            int64
	protected                       []string
}

type outcome struct {
	results        []Result
	kept, evidence []refinedweb.Document
	notes          *refinedweb.Notes
}

func sourceOfAll(texts []string) refinedweb.Source { return sourceOf(slices.Values(texts)) }

func sourceOf(texts iter.Seq[string]) refinedweb.Source {
	return refinedweb.FromSeq(func(yield func(refinedweb.Document) bool) {
		for text := range texts {
			if !yield(refinedweb.Document{Text: text}) {
				return
			}
		}
	})
}

func into(docs *[]refinedweb.Document) refinedweb.Sink {
	return refinedweb.SinkFunc(func(doc refinedweb.Document) error {
		*docs = append(*docs, doc)
		return nil
	})
}

func (s setup) run(t *testing.T, c Config, texts []string) outcome {
	t.Helper()
	exact := algorithmOf(c)
	exact.batchTokens = cmp.Or(s.batchTokens, exact.batchTokens)
	out := outcome{results: make([]Result, len(texts))}
	var rejected []refinedweb.Document
	p := refinedweb.New(phase.Local{Stage: exact.describe(), ShardDocs: s.shardDocs, Bytes: s.plannedBytes})
	p.Workers, p.Memory, p.TempDir = s.workers, s.memory, t.TempDir()
	p.Evidence, p.Rejected = into(&out.evidence), into(&rejected)
	if len(s.protected) > 0 {
		p.Protected = sourceOfAll(s.protected)
	}
	report, err := p.Run(t.Context(), sourceOfAll(texts), into(&out.kept))
	if err != nil {
		t.Fatal(err)
	}
	if left, _ := os.ReadDir(p.TempDir); len(left) > 0 {
		t.Errorf("scratch files are left: %v", left)
	}
	out.notes = report.Stages[1].Notes
	for _, doc := range out.kept {
		out.results[doc.Origin.Position-1].Text = doc.Text
	}
	for _, doc := range rejected {
		out.results[doc.Origin.Position-1].Reason = doc.Fields.Text("rejected_reason")
	}
	for _, record := range out.evidence {
		out.results[record.Origin.Position-1].Spans = spansOf(t, record)
	}
	return out
}

func spansOf(t *testing.T, doc refinedweb.Document) (spans []Span) {
	t.Helper()
	var bytes, chars [][2]int
	for name, list := range map[string]*[][2]int{"exact_byte_spans": &bytes, "exact_spans": &chars} {
		value, _ := doc.Fields.Get(name)
		if err := json.Unmarshal([]byte(value), list); err != nil {
			t.Fatalf("%s is %q: %v", name, value, err)
		}
	}
	for i := range bytes {
		spans = append(spans, Span{bytes[i][0], bytes[i][1], chars[i][0], chars[i][1]})
	}
	return spans
}

// turns returns n, or a tenth of it under -short.
func turns(n int) int {
	if testing.Short() {
		return n / 10
	}
	return n
}

func TestStageEqualsBruteForce(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for range turns(100) {
		c, texts := randomConfig(rng), randomCorpus(rng, rng.IntN(40))
		s := setup{
			workers:      1 + rng.IntN(4),
			shardDocs:    rng.IntN(12),
			batchTokens:  []int{0, 0, 2000}[rng.IntN(3)],
			memory:       1 << (14 + rng.IntN(14)),
			plannedBytes: 1 << rng.IntN(27),
		}
		protected := rng.IntN(len(texts)+1) * rng.IntN(2)
		c.AgainstOnly = protected > 0 && rng.IntN(2) == 0
		context := fmt.Sprintf("%+v %+v", c, s)
		s.protected = texts[:protected]
		got := s.run(t, c, texts[len(s.protected):])
		checkResults(t, context, got.results, bruteForce(c, texts, len(s.protected)))
	}
}

func TestEverySetupGivesTheSpansOfOneSuffixArray(t *testing.T) {
	texts := randomCorpus(rand.New(rand.NewPCG(4, 4)), turns(1500))
	for _, keepFirst := range []bool{false, true} {
		c := Default()
		c.KeepFirst = keepFirst
		want := dedup(t, c, texts...)
		first := setup{workers: 1, memory: 1 << 40}.run(t, c, texts)
		checkResults(t, "one worker", first.results, want)
		for _, s := range []setup{
			{workers: 8, memory: 1},
			{workers: 8, memory: 1 << 40, shardDocs: 97, plannedBytes: 1 << 30},
		} {
			got := s.run(t, c, texts)
			got.notes.Time = first.notes.Time
			if !reflect.DeepEqual(got, first) {
				t.Errorf("%+v gives other documents, evidence or notes", s)
			}
		}
		checkResults(t, "small batches", setup{batchTokens: 1000, memory: 1}.run(t, c, texts).results, want)
	}
}

func TestRealShardsGiveTheSpansOfOneSuffixArray(t *testing.T) {
	texts := shardTexts(t)
	checkResults(t, "shards", setup{shardDocs: 1000, memory: 8 << 20}.run(t, Default(), texts).results, dedup(t, Default(), texts...))
}

// korean yields n documents of random words from a small vocabulary, on which
// nearly every segment is a candidate.
func korean(n int) iter.Seq[string] {
	return numbered(n, func(i int) string {
		rng := rand.New(rand.NewPCG(uint64(i), 6))
		var text strings.Builder
		for range 300 {
			word := rng.Int32N(3000)
			text.WriteString(string([]rune{'가' + word*37%11172, '가' + word%400*28, '가' + word%20*555, ' '}))
		}
		return text.String()
	})
}

func TestCompressedAndPlainFramesEqualBruteForce(t *testing.T) {
	c := Default()
	c.MinSpanChars = 0
	texts := slices.Concat(randomCorpus(rand.New(rand.NewPCG(6, 6)), 400), slices.Collect(korean(40)))
	want := bruteForce(c, texts, 0)
	for _, s := range []setup{{}, {shardDocs: 30, batchTokens: 2000, plannedBytes: 1 << 24}} {
		checkResults(t, fmt.Sprintf("%+v", s), s.run(t, c, texts).results, want)
	}
}

func TestAStageValueKeepsNothingOfARun(t *testing.T) {
	p := refinedweb.New(Default().Stage())
	p.TempDir = t.TempDir()
	for _, texts := range [][]string{{words(1, 99), words(2, 99)}, {words(2, 99)}, {}} {
		var kept []refinedweb.Document
		if _, err := p.Run(t.Context(), sourceOfAll(texts), into(&kept)); err != nil {
			t.Fatal(err)
		}
		if !slices.EqualFunc(kept, texts, func(doc refinedweb.Document, text string) bool { return doc.Text == text }) {
			t.Errorf("%d texts came out as %v", len(texts), kept)
		}
	}
}

func TestProtectedTextsCountAsFirstCopies(t *testing.T) {
	c := byToken()
	c.KeepFirst = true
	question, own := words(1, 60), join("red", words(2, 40))
	got := setup{protected: []string{question, words(3, 49), "", words(4, 50)}}.run(t, c, []string{join(question, own)})
	if len(got.kept) != 1 || got.kept[0].Text != " "+own {
		t.Errorf("kept %v", got.kept)
	}
	if short := got.notes.Counts["protected_too_short"]; short != 2 {
		t.Errorf("%d protected texts are too short, want 2", short)
	}
}

func TestMaskAndAnnotateListSpansAndKeepText(t *testing.T) {
	repeat, opening := words(1, 60), "Größe 🙂 und noch viel mehr: "
	texts := []string{opening + repeat, repeat, "nothing to see"}
	spans := [][]Span{{{len(opening), len(texts[0]), 28, 28 + len(repeat)}}, {{0, len(repeat), 0, len(repeat)}}, nil}
	for _, test := range []struct {
		strategy Strategy
		annotate bool
		verdicts []string // of the documents that come out
	}{
		{Mask, false, []string{"", ""}},
		{Mask, true, []string{"mask", "drop", "keep"}},
		{Cut, true, []string{"cut", "drop", "keep"}},
		{DropAny, true, []string{"drop", "drop", "keep"}},
	} {
		c := byToken()
		c.Strategy, c.Annotate = test.strategy, test.annotate
		var verdicts []string
		for _, doc := range (setup{}).run(t, c, texts).kept {
			verdicts = append(verdicts, doc.Fields.Text("exact_verdict"))
			if i := doc.Origin.Position - 1; doc.Text != texts[i] || !slices.Equal(spansOf(t, doc), spans[i]) {
				t.Errorf("%+v: got %+v", test, doc)
			}
		}
		if !slices.Equal(verdicts, test.verdicts) {
			t.Errorf("%+v: got the verdicts %q", test, verdicts)
		}
	}
}

func TestReportShowsTheMostRepeatedPassages(t *testing.T) {
	footer, quote := words(1, 60), words(2, 300)
	var texts []string
	for i := range 40 {
		texts = append(texts, join(words(100+i, 50), strconv.Itoa(i), footer))
	}
	for i := range 5 {
		texts = append(texts, join(quote, strconv.Itoa(i), words(200+i, 50)))
	}
	got := setup{}.run(t, byToken(), texts)
	want := []refinedweb.Sample{{Document: "document:1", Text: footer, Weight: 40}, {Document: "document:41", Text: quote[:600], Weight: 5}}
	if passages := got.notes.Samples["passage"]; !slices.Equal(passages, want) {
		t.Errorf("passages are %+v, want %+v", passages, want)
	}
	if len(got.notes.Samples["edited"]) == 0 || got.notes.Counts["span_bytes"] != int64(40*len(footer)+5*len(quote)) {
		t.Errorf("notes are %+v", got.notes)
	}
	record := got.evidence[1]
	if record.Fields.Text("document") != "document:2" || record.Fields.Text("verdict") != "cut" || record.Text != footer[:200] {
		t.Errorf("evidence is %+v", record)
	}
}

// A flood is a corpus in which one minimizer occurs at least n times.
type flood func(n int) iter.Seq[string]

var floods = map[string]flood{
	"document": func(n int) iter.Seq[string] { return numbered(n, func(int) string { return floodPassage }) },
	"passage": func(n int) iter.Seq[string] {
		return numbered(n, func(i int) string { return join(words(i, 20), floodPassage, words(-i, 20)) })
	},
	"character": func(n int) iter.Seq[string] { return slices.Values([]string{strings.Repeat("語", n)}) },
}

var floodPassage = words(0, 60)

func numbered(n int, text func(i int) string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := 1; i <= n && yield(text(i)); i++ {
		}
	}
}

// BenchmarkFloods has the same corpora at a million.
func TestFloodsAreRemovedInLittleMemory(t *testing.T) {
	for name, n := range map[string]int{"document": 70_000, "passage": 5000, "character": 1_000_000} {
		n = turns(n)
		texts := slices.Collect(floods[name](n))
		got := setup{memory: 1 << 20}.run(t, byToken(), texts)
		for i, result := range got.results {
			if len(result.Spans) != 1 || strings.Contains(result.Text, floodPassage[:40]) || (result.Reason == "") != (name == "passage") {
				t.Fatalf("%s %d: got %+v", name, i, result)
			}
		}
		if name == "character" {
			continue
		}
		if weight := got.notes.Samples["passage"][0].Weight; weight > int64(n) || weight < int64(n)*9/10 {
			t.Errorf("%s: %d copies are reported as %d", name, n, weight)
		}
	}
}

func TestPlacesAndMarksHoldWideNumbers(t *testing.T) {
	places := []place{newPlace(0, 5), newPlace(0, 1<<33), newPlace(70_000, 0), newPlace(70_001, 1<<39)}
	path := t.TempDir() + "/marks"
	out, err := spill.Create(path, 1, 1<<20)
	if err != nil {
		t.Fatal(err)
	}
	var numbers numbering
	var packed []uint64
	for _, p := range places {
		packed = append(packed, numbers.number(p))
		newMark(p, 31, 32, copiesVerdict(1<<33)|duplicateBit).write(out, 0)
	}
	if err := out.Commit(); err != nil {
		t.Fatal(err)
	}
	file, err := spill.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	in := file.Section(0)
	for i, p := range places {
		if got := numbers.place(packed[i]); got != p || i > 0 && packed[i] <= packed[i-1] {
			t.Errorf("place %x has the number %x, which is place %x", p, packed[i], got)
		}
		m, _ := readMark(in)
		if m.place() != p || m.first() != 31 || m.windows() != 32 || !m.verdict().duplicate() || m.verdict().copies() != 1<<31-1 {
			t.Errorf("the mark on %x came back as %x", p, m)
		}
	}
}

func algorithmOf(c Config) stage {
	algorithm, _ := phase.Of(c.Stage())
	return algorithm.(stage)
}

// A cutter cuts short the files of one kind, around each round.
type cutter struct {
	stage
	kind string
}

func (c cutter) spoil(t *phase.Task) {
	if info, err := os.Stat(t.Path(c.kind, 0)); err == nil {
		_ = os.Truncate(t.Path(c.kind, 0), info.Size()/2)
	}
}

func (c cutter) Reduce(t *phase.Task, round int) error {
	c.spoil(t)
	defer c.spoil(t)
	return c.stage.Reduce(t, round)
}

func TestACutFileFailsTheRun(t *testing.T) {
	texts := randomCorpus(rand.New(rand.NewPCG(5, 5)), 50)
	for _, kind := range []string{tokenFiles, seedFiles, requestFiles, copyFiles, candidateFiles, matchFiles, markFiles} {
		var kept []refinedweb.Document
		p := refinedweb.New(phase.Local{Stage: phase.New(refinedweb.Info{Name: stageName}, cutter{algorithmOf(Default()), kind})})
		_, err := p.Run(t.Context(), sourceOfAll(texts), into(&kept))
		if corrupt, ok := errors.AsType[*spill.CorruptError](err); !ok || !strings.Contains(corrupt.Path, kind) || len(kept) > 0 {
			t.Errorf("%s: got %d documents and the error %v", kind, len(kept), err)
		}
	}
}
