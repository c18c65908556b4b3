package mdr_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/internal/text/verbatim"
	"github.com/refinedweb-go/refinedweb/mdr"
)

func refine(t *testing.T, source refinedweb.Source, stages ...string) (docs []refinedweb.Document) {
	t.Helper()
	c := mdr.Default()
	c.Only(stages...)
	p := refinedweb.New(c.Stage())
	p.TempDir = t.TempDir()
	for doc, err := range p.All(t.Context(), source) {
		if err != nil {
			t.Fatal(err)
		}
		docs = append(docs, doc)
	}
	return docs
}

// randomUnit returns a sentence, a table row or a block, with what follows it.
// Its number stands at both ends, so that a part of it is no other unit.
func randomUnit(rng *rand.Rand, n int) string {
	words := func() string {
		all := strings.Fields("harbour stone river barge tide block water mason step wall ferry summer winter boat crew mark")
		rng.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		return strings.Join(all[:3+rng.IntN(6)], " ")
	}
	switch rng.IntN(9) {
	case 0:
		return fmt.Sprintf("\n```\nf%d(\"%s. Stop\")\n\n}\nelse:\nreturn %[1]d\n```\n", n, words())
	case 1:
		return fmt.Sprintf("\n$$\nx_{%d} = \\text{%s. Stop}\n+ %[1]d\n$$\n", n, words())
	case 2:
		return fmt.Sprintf("\n%d | %s. Stop |  | 3.5 | %[1]d\n", n, words())
	case 3:
		return fmt.Sprintf("In case %d Dr. Ames, e.g. Jo, paid 3.50 for %s in the U.S. Navy %[1]d times. ", n, words())
	case 4:
		return fmt.Sprintf("Let $a_{%d}. B$ be the %s of %[1]d boats! ", n, words())
	case 5:
		return fmt.Sprintf("第%d天他说：“港口的石头都是船运来的第%[1]d批。” ", n)
	case 6:
		return fmt.Sprintf("В %d г. на ул. Мира был %s и %[1]d лодок. ", n, words())
	}
	return fmt.Sprintf("The %d of %s and %s came to %[1]d in all. ", n, words(), words())
}

func TestKeptTextIsWholeUnitsOfItsSource(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var units [][]string
	var docs []refinedweb.Document
	for d := range 150 {
		var own []string
		for part := range 4 {
			for i := range 1 + rng.IntN(4) {
				own = append(own, randomUnit(rng, d*100+part*10+i))
			}
			if d > 0 {
				quoted := units[rng.IntN(d)]
				start := rng.IntN(len(quoted))
				own = append(own, quoted[start:min(start+rng.IntN(6), len(quoted))]...)
				// A copy that parts from its source in the middle of a unit.
				own[len(own)-1] = strings.Replace(own[len(own)-1], "r ", "r anchor ", 1)
			}
		}
		units = append(units, own)
		docs = append(docs, refinedweb.Document{Text: strings.Join(own, "")})
	}
	cut := 0
	for _, doc := range refine(t, refinedweb.FromSeq(slices.Values(docs)), "lines", "exact") {
		source := doc.Origin.Position - 1
		rest := strings.TrimSpace(doc.Text)
		for _, unit := range units[source] {
			rest = strings.TrimSpace(strings.TrimPrefix(rest, strings.TrimSpace(unit)))
		}
		if rest != "" {
			t.Fatalf("%q is not made of the units %q", rest, units[source])
		}
		if doc.Text != docs[source].Text {
			cut++
		}
	}
	if cut < len(docs)/2 {
		t.Errorf("only %d documents were cut", cut)
	}
}

func TestRealPagesKeepTheirCodeFormulasAndSentences(t *testing.T) {
	crawl := os.Getenv("REFINEDWEB_CRAWL")
	if crawl == "" || testing.Short() {
		t.Skip("needs REFINEDWEB_CRAWL")
	}
	files, err := filepath.Glob(filepath.Join(crawl, "*.warc.gz"))
	if err != nil {
		t.Fatal(err)
	}
	pages := refine(t, corpus.Read(files...), "extract")
	extracted := map[string]string{}
	for _, page := range pages {
		extracted[page.URL] = page.Text
	}
	kept := refine(t, refinedweb.FromSeq(slices.Values(pages)), "language", "repetition", "quality", "lines", "minhash", "exact")
	spans, cutLines := 0, 0
	for _, doc := range kept {
		source := extracted[doc.URL]
		given := codeAndFormulas(source)
		for _, span := range codeAndFormulas(doc.Text) {
			spans++
			if !slices.Contains(given, span) {
				t.Errorf("%s: extract did not give %q", doc.URL, span)
			}
		}
		lines := strings.Split(source, "\n")
		for line := range strings.SplitSeq(doc.Text, "\n") {
			if slices.Contains(lines, line) {
				continue
			}
			cutLines++
			if part := partOfASentence(line, source); part != "" {
				t.Errorf("%s: %q is part of a sentence", doc.URL, part)
			}
		}
	}
	t.Logf("%d kept pages have %d blocks and formulas, and %d lines that were cut", len(kept), spans, cutLines)
	if spans == 0 || cutLines == 0 {
		t.Error("the crawl shows nothing")
	}
}

func codeAndFormulas(text string) (spans []string) {
	for _, span := range verbatim.Find(text) {
		if span.Kind != verbatim.InlineCode {
			spans = append(spans, text[span.Start:span.End])
		}
	}
	return spans
}

// looseEnd ends a sentence at every mark that might.
var (
	looseEnd   = regexp.MustCompile(`(?m)[.!?…]+[^\pL\s]*(\s+|$)|[。！？][”」）]*|\n`)
	listMarker = regexp.MustCompile(`^\s*(- |\d+\. )*`)
)

// partOfASentence returns a sentence of line that source does not have, unless
// it comes from one that is long enough to be cut between words.
func partOfASentence(line, source string) string {
	bare := func(s string) string { return strings.TrimSpace(listMarker.ReplaceAllString(s, "")) }
	whole := looseEnd.Split(source, -1)
	for _, part := range looseEnd.Split(bare(line), -1) {
		first, _, _ := strings.Cut(bare(part), " ")
		isSource := func(s string) bool {
			return bare(s) == bare(part) || len(strings.Fields(s)) > 100 && strings.Contains(s, first)
		}
		if bare(part) != "" && !slices.ContainsFunc(whole, isSource) {
			return part
		}
	}
	return ""
}
