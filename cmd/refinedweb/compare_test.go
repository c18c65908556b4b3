package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
)

func TestCompareOpensAJobOfTheReleaseAndChangesNothing(t *testing.T) {
	testkit.EnterArchive(t, releasedJobs)
	expect(t, 0, []string{"run", "-o", "new", "--rejected", "--config", file(t, "c.toml", "[quality]\nmin_words = 99000"), "a.warc", "b.warc"})
	before := testkit.Snapshot(t, ".")
	page := filepath.Join(t.TempDir(), "page.html")
	expect(t, 0, []string{"compare", "run", "new", "-o", page},
		"quality.min_words", "A: 50   B: 99000", "Only B kept 0 documents", "B dropped it at quality: too_few_words")
	if html := content(t, page); !strings.Contains(html, "quality: too_few_words") || strings.Contains(html, "ZgotmplZ") {
		t.Errorf("the page is\n%s", html)
	}
	expect(t, 0, []string{"compare", "run", "run"}, "The settings are the same", "Only A kept 0 documents")
	expect(t, 0, []string{"compare", "dedup", "index"}, "Documents were not compared")
	expect(t, 1, []string{"compare", "run", "run-before-read-1"}, "finished job")
	expect(t, 2, []string{"compare", "run"})
	expect(t, 2, []string{"compare", "run", "new", "-o", "new/report.html"}, "would change the job")
	if testkit.Snapshot(t, ".") != before {
		t.Error("a job was changed")
	}
}

func TestFunnelInTokensIsNearTheCount(t *testing.T) {
	output, report := runJob(t, "run", "--stages", "extract,minhash,tokens", sample)
	last := report.Stages[len(report.Stages)-1]
	if counted := last.Notes.Counts["tokens"]; 10*last.TokensOut < 8*counted || 10*last.TokensOut > 12*counted {
		t.Errorf("it estimates %d tokens, and counts %d", last.TokensOut, counted)
	}
	for _, want := range []string{"Tokens removed", "Lengths of kept documents"} {
		if !strings.Contains(content(t, output, "report.html"), want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}
