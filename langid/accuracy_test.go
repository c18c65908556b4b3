package langid

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/language"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/extract"
	"github.com/refinedweb-go/refinedweb/filters"
	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
)

func TestEmbeddedIsSmallAndBroad(t *testing.T) {
	if n := len(Embedded().Labels()); len(embeddedFile) > 4_000_000 || n < 100 {
		t.Errorf("%d bytes, %d labels", len(embeddedFile), n)
	}
}

func extracted(t *testing.T, names ...string) []string {
	t.Helper()
	var paths, texts []string
	for _, name := range names {
		paths = append(paths, testkit.Data(t, "pages/"+name+".warc.gz"))
	}
	config := extract.Default()
	config.Engine = extract.Fast
	for doc, err := range refinedweb.New(config.Stage()).All(t.Context(), corpus.Read(paths...)) {
		if err != nil {
			t.Fatal(err)
		}
		texts = append(texts, doc.Text)
	}
	return texts
}

func TestEmbeddedMakesLid176sCallForEnglish(t *testing.T) {
	config := Default()
	config.Model = testkit.Data(t, "language/lid.176.ftz")
	reference, err := config.Load()
	if err != nil {
		t.Fatal(err)
	}
	ours, quality, repetition := filter(t, 0.65, "en"), filters.DefaultQuality(), filters.DefaultRepetition()
	type tally struct{ same, of int }
	var all, filtered tally
	for name, texts := range map[string][]string{
		"articles": extracted(t, "articles"),
		"mixed":    extracted(t, "mixed-0", "mixed-1", "mixed-2", "mixed-3"),
		"dolma":    textsOf(t, "shards/dolma-cc.jsonl.gz"),
		"oscar":    textsOf(t, "shards/oscar.jsonl.gz"),
		"c4":       textsOf(t, "shards/c4.json.gz"),
	} {
		was, wasFiltered := all, filtered
		for _, text := range texts {
			if len(strings.Fields(text)) < 50 {
				continue
			}
			same := 0
			if (ours.Check(text).Reason == "") == (reference.Check(text).Reason == "") {
				same = 1
			}
			all = tally{all.same + same, all.of + 1}
			if quality.Check(text) == "" && repetition.Check(text) == "" {
				filtered = tally{filtered.same + same, filtered.of + 1}
			}
		}
		t.Logf("%s: %d of %d; past the filters, %d of %d", name,
			all.same-was.same, all.of-was.of, filtered.same-wasFiltered.same, filtered.of-wasFiltered.of)
	}
	if all.of < 2000 || 100*all.same < 98*all.of || 100*filtered.same < 99*filtered.of {
		t.Errorf("agreement %+v, want 98%%; past the filters %+v, want 99%%", all, filtered)
	}
}

func TestEmbeddedOnFlores(t *testing.T) {
	reference := load(t, testkit.Data(t, "language/lid.176.ftz"))
	texts := map[string][]string{}
	for _, r := range records(t, "language/flores.jsonl.gz") {
		if r.Language != "arb_Latn" { // a transliteration, which neither model knows
			base, _ := language.All.Make(r.Language).Base()
			label := strings.NewReplacer("fil", "tl", "nb", "no").Replace(base.String())
			texts[label] = append(texts[label], r.Text)
		}
	}
	score := func(m *Model, labels []string) (right, sure, of int) {
		for _, label := range labels {
			for _, text := range texts[label] {
				if top := m.Predict(text, 1)[0]; top.Label == label {
					right++
					if top.Score >= 0.65 {
						sure++
					}
				}
				of++
			}
		}
		return right, sure, of
	}
	for _, label := range Embedded().Labels() {
		if !slices.Contains(reference.Labels(), label) {
			t.Errorf("lid.176 has no label %q", label)
		}
	}
	scored := slices.DeleteFunc(reference.Labels(), func(label string) bool { return texts[label] == nil })
	for _, labels := range [][]string{scored[:40], scored} {
		right, sure, of := score(Embedded(), labels)
		theirs, theirsSure, _ := score(reference, labels)
		t.Logf("%d languages, %d texts: %d right, %d of them at 0.65; lid.176 %d and %d", len(labels), of, right, sure, theirs, theirsSure)
		if len(labels) == 40 && 100*right < 97*of {
			t.Errorf("%d of %d right, want 97%%", right, of)
		}
	}
}
