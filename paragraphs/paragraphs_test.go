package paragraphs_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/paragraphs"
	"github.com/refinedweb-go/refinedweb/phase"
)

func source(texts []string) refinedweb.Source {
	docs := make([]refinedweb.Document, len(texts))
	for i, text := range texts {
		docs[i].Text = text
	}
	return refinedweb.FromSeq(slices.Values(docs))
}

type outcome struct {
	texts          []string // empty for a rejected document
	docs, evidence []refinedweb.Document
	rejected       map[string]int64
	commonest      []refinedweb.Sample
}

func run(t *testing.T, p refinedweb.Pipeline, stage refinedweb.Stage, texts []string) (o outcome) {
	t.Helper()
	o.texts = make([]string, len(texts))
	p.Stages = append(p.Stages, stage)
	p.TempDir = t.TempDir()
	p.Evidence = refinedweb.SinkFunc(func(record refinedweb.Document) error {
		o.evidence = append(o.evidence, record)
		return nil
	})
	report, err := p.Run(t.Context(), source(texts), refinedweb.SinkFunc(func(doc refinedweb.Document) error {
		o.texts[doc.Origin.Position-1] = doc.Text
		o.docs = append(o.docs, doc)
		return nil
	}))
	if err != nil {
		t.Fatal(err)
	}
	last := report.Stages[len(report.Stages)-1]
	o.rejected, o.commonest = last.Rejected, last.Notes.Samples["repeated"]
	return o
}

const (
	program = "```go\nif ok {\n\treturn\n}\n\nif ok {\n\treturn\n}\n```"
	formula = "$$\nx = 1\n$$"
	table   = "| a | b |\n|---|---|\n| 1 | 2 |"
)

func TestWhatStays(t *testing.T) {
	type config = paragraphs.Config
	for name, c := range map[string]struct {
		set      func(*config)
		in, want []string
	}{
		"the first copy": {nil, []string{"a\nb\na", " b \r\nc\r\n", "B\nb", "c\na", "", " \n"}, []string{"a\nb", "c\r\n", "B", "", "", " \n"}},
		"no copy":        {func(c *config) { c.Keep = paragraphs.None }, []string{"a\nb", "b\nc", "d\nd"}, []string{"a", "c", ""}},
		"the wider gap":  {nil, []string{"x", "a\n\nx\nb\nx\n\n  c\nx\nd\n\nx\n"}, []string{"x", "a\n\nb\n\n  c\nd\n"}},
		"paragraphs": {
			func(c *config) { c.Unit = paragraphs.Paragraph },
			[]string{"a\nb\n\nc", "a\nd\n \na \r\nb\n\ne"}, []string{"a\nb\n\nc", "a\nd\n \ne"},
		},
		"without case": {func(c *config) { c.Match = paragraphs.Caseless }, []string{"Éa", "éA\nea"}, []string{"Éa", "ea"}},
		"normalized": {
			func(c *config) { c.Match = paragraphs.Normalized },
			[]string{"Café, © 2019\n...\nकि", "cafe  © 2024!\n***\nकी"}, []string{"Café, © 2019\n...\nकि", "***\nकी"},
		},
		"short lines": {func(c *config) { c.MinChars = 4 }, []string{"Yes\nMenu", "Yes\nMenu\nNew", "Yes"}, []string{"Yes\nMenu", "Yes\nNew", ""}},
		"code, formulas and tables": {
			nil,
			[]string{"}\nx = 1\nSo $y^2$.", "one\n" + program + "\n" + formula + "\n" + table, "two\n" + program + "\nSo $y^2$.\n" + formula + "\n" + table, program},
			[]string{"}\nx = 1\nSo $y^2$.", "one\n" + program + "\n" + formula + "\n" + table, "two\n" + program + "\n" + formula + "\n" + table, ""},
		},
		"code as one unit": {
			func(c *config) { c.KeepMeaning = false },
			[]string{"}\n" + program, "two\n" + program, strings.ReplaceAll(program, "\t", "")},
			[]string{"}\n" + program, "two", strings.ReplaceAll(program, "\t", "")},
		},
	} {
		settings := paragraphs.Default()
		if c.set != nil {
			c.set(&settings)
		}
		if got := run(t, refinedweb.Pipeline{}, settings.Stage(), c.in).texts; !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
		if got, err := settings.Deduplicate(c.in); err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s, in memory: got %q, error %v", name, got, err)
		}
	}
}

func randomTexts(rng *rand.Rand, n int) (texts []string) {
	for range n {
		var lines []string
		for range 1 + rng.IntN(12) {
			lines = append(lines, "line "+strconv.Itoa(rng.IntN(1+rng.IntN(8*n))))
		}
		texts = append(texts, strings.Join(lines, "\n"))
	}
	return texts
}

// byCounting finds the survivors by searching a list of all lines.
func byCounting(c paragraphs.Config, protected, texts []string) (want []string) {
	old := strings.Split(strings.Join(protected, "\n"), "\n")
	all := strings.Split(strings.Join(texts, "\n"), "\n")
	at := 0
	for _, text := range texts {
		var kept []string
		for line := range strings.SplitSeq(text, "\n") {
			isRepeat := slices.Contains(all[:at], line) || c.Keep == paragraphs.None && slices.Contains(all[at+1:], line)
			if !slices.Contains(old, line) && (c.AgainstOnly || !isRepeat) {
				kept = append(kept, line)
			}
			at++
		}
		want = append(want, strings.Join(kept, "\n"))
	}
	return want
}

func TestSameOutputWhateverTheMeans(t *testing.T) {
	corpus := randomTexts(rand.New(rand.NewPCG(1, 1)), 400)
	protected, texts := corpus[:30], corpus[30:]
	for _, keep := range []paragraphs.Keep{paragraphs.First, paragraphs.None} {
		for _, againstOnly := range []bool{false, true} {
			config := paragraphs.Default()
			config.Keep, config.AgainstOnly = keep, againstOnly
			want := run(t, refinedweb.Pipeline{Protected: source(protected), Workers: 1}, config.Stage(), texts)
			if !slices.Equal(want.texts, byCounting(config, protected, texts)) {
				t.Errorf("%+v: wrong texts", config)
			}
			for _, local := range []phase.Local{{ShardDocs: 37}, {ShardDocs: 150, Bytes: 1 << 35}} {
				local.Stage = config.Stage()
				p := refinedweb.Pipeline{Protected: source(protected), Workers: 4, Memory: 1}
				if !reflect.DeepEqual(run(t, p, local, texts), want) {
					t.Errorf("%+v, shards of %d: another outcome", config, local.ShardDocs)
				}
			}
		}
	}
}

func TestReasonsEvidenceAndAnnotations(t *testing.T) {
	p := refinedweb.Pipeline{Protected: source([]string{"old\n" + program})}
	texts := []string{"a\nb", "c\na\nb\nd\nold", "b\nold", "old", "e\n" + program, "b\nf"}
	config := paragraphs.Default()
	o := run(t, p, config.Stage(), texts)
	if !slices.Equal(o.texts, []string{"a\nb", "c\nd", "", "", "e", "f"}) || o.rejected["all_repeated"] != 1 || o.rejected["protected_all_repeated"] != 1 {
		t.Errorf("kept %q, rejected %v", o.texts, o.rejected)
	}
	const want = `[{document "document:2"} {removed 3} {protected 1} {byte_spans [[2,5],[8,11]]} {stage "paragraphs"} {origin "document:2"}]`
	if got := fmt.Sprint(o.evidence[0].Fields); got != want || o.commonest[0].Weight != 4 {
		t.Errorf("evidence %s, commonest %+v", got, o.commonest)
	}

	config.Annotate = true
	o = run(t, p, config.Stage(), texts)
	got := fmt.Sprint(o.docs[0].Fields, o.docs[2].Fields)
	if !slices.Equal(o.texts, texts) || got != "[{paragraphs_duplicate false} {paragraphs_byte_spans []}] [{paragraphs_duplicate true} {paragraphs_byte_spans [[0,5]]}]" {
		t.Errorf("annotated: %q, %s", o.texts, got)
	}
}

func TestGroupsAndMarkedDuplicatesDoNotCount(t *testing.T) {
	config := paragraphs.Default()
	config.Keep = paragraphs.None
	for _, field := range []string{"language", "minhash_duplicate"} {
		mark := refinedweb.Map("mark", func(doc refinedweb.Document) refinedweb.Document {
			doc.Fields.SetJSON(field, strconv.FormatBool(doc.Origin.Position == 2))
			return doc
		})
		p := refinedweb.Pipeline{Stages: []refinedweb.Stage{mark}, GroupBy: "language"}
		if got := run(t, p, config.Stage(), []string{"a\nb", "a\nb", "b"}).texts; !slices.Equal(got, []string{"a", "a\nb", ""}) {
			t.Errorf("%s: got %q", field, got)
		}
	}
}

func TestValidateNamesTheSetting(t *testing.T) {
	for key, spoil := range map[string]func(*paragraphs.Config){
		"unit":      func(c *paragraphs.Config) { c.Unit = "lines" },
		"keep":      func(c *paragraphs.Config) { c.Keep = "" },
		"match":     func(c *paragraphs.Config) { c.Match = "fuzzy" },
		"min_chars": func(c *paragraphs.Config) { c.MinChars = -1 },
	} {
		config := paragraphs.Default()
		spoil(&config)
		if err := refinedweb.New(config.Stage()).Validate(); err == nil || !strings.Contains(err.Error(), key+" is") {
			t.Errorf("bad %s: got %v", key, err)
		}
	}
}

func ExampleConfig_Deduplicate() {
	texts, _ := paragraphs.Default().Deduplicate([]string{
		"The ferry leaves at six.\nSubscribe to our newsletter!",
		"High water is at noon.\nSubscribe to our newsletter!",
	})
	fmt.Printf("%q\n", texts)
	// Output: ["The ferry leaves at six.\nSubscribe to our newsletter!" "High water is at noon."]
}
