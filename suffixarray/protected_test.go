package suffixarray

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/tokens"
)

func TestAShortProtectedQuestionIsFound(t *testing.T) {
	for _, question := range []string{
		"某工厂原计划每天生产零件若干个，实际每天比原计划多生产二十个，结果提前三天完成任务，问原计划需要多少天？",
		"철수가 사과 세 개를 샀다면 모두 얼마입니까?",
	} {
		if n := len(tokens.Append(nil, question)); n < 50 {
			t.Fatalf("the question has only %d tokens", n)
		}
		const first, second = "Here is a puzzle for the weekend.", "Send us your answer by Monday."
		pages := []string{join(first, question, second), join(second, question, first), question}
		got := setup{protected: []string{words(1, 80), "short", question}}.run(t, Default(), pages)
		want := []string{join(first, second), join(second, first), ""}
		for i, result := range got.results {
			if result.Text != want[i] || got.evidence[i].Fields.Text("protected_document") != "document:3" {
				t.Errorf("page %d: got %q, with the evidence %v", i, result.Text, got.evidence[i].Fields)
			}
		}
		if got.results[2].Reason != "protected_span" || got.notes.Counts["documents_with_protected_spans"] != 3 {
			t.Errorf("the reason is %q, and the counts are %v", got.results[2].Reason, got.notes.Counts)
		}
	}
}

func TestASentenceThatTouchesAProtectedRunGoes(t *testing.T) {
	secret := words(1, 50)
	const ending = "This sentence has nothing to do with it."
	page := join("Red", words(2, 60), "green", strings.Replace(secret, " ", ". ", 20)+".", ending)
	if got := (setup{protected: []string{secret}}).run(t, Default(), []string{page}).results[0]; got.Text != ending {
		t.Errorf("got %q", got.Text)
	}
}

func TestAgainstOnlyLeavesTheInputsOwnRepeats(t *testing.T) {
	c := byToken()
	c.AgainstOnly = true
	own, secret := join("red", words(1, 80), "green"), words(2, 60)
	got := setup{protected: []string{secret}}.run(t, c, []string{own, own, join(own, secret)})
	for i, result := range got.results {
		if strings.TrimSpace(result.Text) != own {
			t.Errorf("text %d: got %+v", i, result)
		}
	}
	var kept []refinedweb.Document
	if _, err := refinedweb.New(c.Stage()).Run(t.Context(), sourceOfAll([]string{own}), into(&kept)); err == nil {
		t.Error("it runs with nothing to compare with")
	}
}

func TestEvidenceNamesEachSourceInLittleMemory(t *testing.T) {
	protected := slices.Collect(numbered(200, func(i int) string { return words(i, 70) }))
	var texts []string
	for i := range protected {
		texts = append(texts, join("red", protected[i*7%len(protected)], "green"))
	}
	for i, record := range (setup{protected: protected, memory: 1 << 14, shardDocs: 150}).run(t, Default(), texts).evidence {
		if got, want := record.Fields.Text("protected_document"), fmt.Sprint("document:", i*7%len(protected)+1); got != want {
			t.Fatalf("text %d is traced to %q, want %q", i, got, want)
		}
	}
}

func runDocs(t *testing.T, p *refinedweb.Pipeline, docs ...refinedweb.Document) (texts []string) {
	t.Helper()
	p.TempDir = t.TempDir()
	for doc, err := range p.All(t.Context(), refinedweb.FromSeq(slices.Values(docs))) {
		if err != nil {
			t.Fatal(err)
		}
		texts = append(texts, doc.Text)
	}
	return texts
}

func TestAnnotatedCopiesDoNotEraseTheirSurvivor(t *testing.T) {
	survivor := refinedweb.Document{Text: words(1, 80)}
	loser := survivor
	loser.Fields.SetJSON("minhash_duplicate", "true")
	if got := runDocs(t, refinedweb.New(Default().Stage()), survivor, loser); !slices.Equal(got, []string{survivor.Text, loser.Text}) {
		t.Errorf("got %q", got)
	}
}

func TestGroupsAreNotCompared(t *testing.T) {
	var docs []refinedweb.Document
	for _, group := range []string{"a", "b", "", "c", "c"} {
		doc := refinedweb.Document{Text: words(1, 80)}
		doc.Fields.SetText("group", group)
		docs = append(docs, doc)
	}
	p := refinedweb.New(Default().Stage())
	p.GroupBy = "group"
	if got := runDocs(t, p, docs...); len(got) != 3 {
		t.Errorf("%d documents are left, want 3", len(got))
	}
}
