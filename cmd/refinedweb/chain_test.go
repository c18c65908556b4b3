package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

// words returns a passage of different words.
func words(stem string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "%s%c%c ", stem, 'a'+i%26, 'a'+i/26)
	}
	return strings.TrimSpace(text.String())
}

func jsonLines(t *testing.T, texts ...string) string {
	t.Helper()
	var lines strings.Builder
	for _, text := range texts {
		fmt.Fprintf(&lines, "{\"text\":%q}\n", text)
	}
	return file(t, "in.jsonl", lines.String())
}

func TestSpansHoldWhenALaterRunEdits(t *testing.T) {
	footer := "\n" + words("foot", 60)
	masked, _ := runJob(t, "dedup", "--stages", "exact", "--exact", "mask", jsonLines(t,
		"Ask somebody.with.a.long.name@mill.test about the weather here"+footer, "Here is another text that merely ends alike"+footer))

	edited, _ := runJob(t, "run", "--stages", "pii", masked)
	doc := documents(t, edited, "data")[0]
	want := fmt.Sprintf("[[%d,%d]]", len(doc.Text)-len(footer)+1, len(doc.Text))
	if got, _ := doc.Fields.Get("exact_spans"); got != want {
		t.Errorf("after pii the spans are %s, want %s", got, want)
	}
	for _, stage := range []string{"paragraphs", "exact"} {
		cut, _ := runJob(t, "dedup", "--stages", stage, masked)
		if got, _ := documents(t, cut, "data")[1].Fields.Get("exact_spans"); got != "[]" {
			t.Errorf("%s removed the footer, and left the spans %s", stage, got)
		}
		runJob(t, "export", "--format", "nanotron", cut)
	}
}

func TestAPassageThatEndsInsideAnAddressIsMasked(t *testing.T) {
	shared := words("w", 50) + " zelda.quince@"
	pages := jsonLines(t, "One page starts in its own way. "+shared+"mill.test", "Another has other words first. "+shared+"forge.test")
	short := "Who is it that keeps the books of the mill by the river, and answers to zelda.quince"
	quiz := file(t, "quiz.jsonl", `{"question":"`+short+`"}`)
	for stage, args := range map[string][]string{
		"exact":         {"--stages", "exact,pii", pages},
		"decontaminate": {"--stages", "pii", "--benchmark", quiz, jsonLines(t, short+"@mill.test today?")},
	} {
		output, _ := runJob(t, append([]string{"run"}, args...)...)
		quoted := content(t, output, "report.json") + documents(t, output, "evidence", stage)[0].Text
		if strings.Contains(quoted, "zelda") || !strings.Contains(quoted, "email@example.com") {
			t.Errorf("%s quotes part of the address, or no mask", stage)
		}
	}
}

func TestExportDoesNotTrainOnAnEarlierValidationSplit(t *testing.T) {
	first, _ := runJob(t, "export", "--format", "jsonl", "--validation", "50%", jsonLines(t, strings.Fields(words("w", 40))...))
	train := filepath.Join(first, "data", "train")
	expect(t, 2, []string{"export", "-o", filepath.Join(t.TempDir(), "out"), "--format", "tokens", first + "=1"}, "validation split", train)
	runJob(t, "export", "--format", "tokens", train)
	runJob(t, "export", "--format", "tokens", "--validation", "50%", first)
}

func TestSummaryOfAnnotationsCountsDuplicates(t *testing.T) {
	text := words("w", 60)
	expect(t, 0, []string{"run", "-o", "-", "--annotate", "--stages", "lines,minhash", jsonLines(t, text, text)}, "would drop 1 document: near_duplicate 1")
}

func TestReportNamesEveryItemThatIsTooShort(t *testing.T) {
	var quiz strings.Builder
	for i := range 7 {
		fmt.Fprintf(&quiz, `{"id":"q%d","question":"%d + 2?"}`+"\n", i, i)
	}
	fmt.Fprintf(&quiz, `{"question":%q}`, ferryQuestion)
	_, report := runJob(t, "decontaminate", "--benchmark", file(t, "quiz.jsonl", quiz.String()), jsonLines(t, "A page."))
	if got := strings.Join(report.Unsought["quiz"], " "); got != "q0 q1 q2 q3 q4 q5 q6" {
		t.Errorf("unsought: %s", got)
	}
}

func TestCombinationsThatCannotWorkAreRefused(t *testing.T) {
	page := jsonLines(t, "A page.")
	for phrase, args := range map[string][]string{
		"convert CSV to JSON Lines":     {"decontaminate", "--benchmark", file(t, "quiz.csv", "question,answer\nWhy,Because\n")},
		"where an item ends":            {"decontaminate", "--benchmark", file(t, "quiz.txt", ferryQuestion+"\nAnd another?\n")},
		"plain text holds none":         {"filter", "--annotate", "--format", "txt.gz"},
		"--against-only needs":          {"dedup", "--against-only"},
		"--by needs --top":              {"run", "--by", "score"},
		"language (--split-by, or the ": {"run", "--preset", "fineweb2"},
	} {
		expect(t, 2, append(args, "-o", "-", page), phrase)
	}
}

func TestMarksOfAnEarlierRunDoNotExcuseASurvivor(t *testing.T) {
	footer := "\n" + words("foot", 60)
	var lines strings.Builder
	for _, stem := range []string{"one", "two"} {
		for _, year := range []int{2020, 2021} {
			fmt.Fprintf(&lines, "{\"text\":%q,\"date\":\"%d\"}\n", words(stem, 100)+footer, year)
		}
	}
	input := file(t, "in.jsonl", lines.String())
	for _, stage := range []string{"copies", "minhash", "paragraphs"} {
		marked, _ := runJob(t, "dedup", "--annotate", "--counts", "--stages", stage, input)
		output, _ := runJob(t, "dedup", "--keep", "newest", marked)
		kept := documents(t, output, "data")
		if len(kept) != 2 {
			t.Fatalf("after %s, %d documents are kept", stage, len(kept))
		}
		for _, doc := range kept {
			if count, _ := doc.Fields.Get("duplicate_count"); strings.Contains(doc.Text, "foot") || count == "0" {
				t.Errorf("after %s, a survivor has its footer or stands for nothing: %v", stage, doc.Fields)
			}
		}
	}
}

func TestAnnotatingLeavesOutAPresetsRanking(t *testing.T) {
	if got := execute(t, "", "config", "--preset", "dclm", "--annotate"); got.status != 0 || strings.Contains(got.stdout, "keep = '10%'") {
		t.Errorf("the top tenth is still chosen, or the command failed: %s", got.stderr)
	}
	expect(t, 0, []string{"config", "--preset", "dclm"}, "keep = '10%'")
	expect(t, 0, []string{"config", "--preset", "dclm", "--annotate", "--top", "10%"}, "keep = '10%'")
}
