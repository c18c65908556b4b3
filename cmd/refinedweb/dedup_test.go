package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
)

const ferryQuestion = "A ferry carries 48 cars on each crossing and sails nine times a day. How many cars cross the sound in a fortnight?"

func TestDecontaminate(t *testing.T) {
	quiz := filepath.Join(t.TempDir(), "quiz", "test-00000-of-00001.parquet")
	rows := file(t, "rows.jsonl", `{"text":"","frage":"`+ferryQuestion+`","wahl":["6048","432"]}
{"text":"","frage":"Which of the following is true?","wahl":["Otters hold hands while they sleep","Owls are blind"]}
{"text":"","frage":"2 + 2?","wahl":["4","5"]}
`)
	_, err := refinedweb.New().Run(t.Context(), corpus.Read(rows), corpus.Create(quiz))
	must(t, err)
	pages := file(t, "pages.jsonl", `{"id":"homework","text":"Today:\n`+strings.ToUpper(ferryQuestion)+`"}
{"id":"poll","text":"Which of the following is true? Vote now!"}
`)
	args := []string{"decontaminate", "--benchmark", quiz, "--benchmark-fields", "frage,wahl", pages}
	output := filepath.Join(t.TempDir(), "out")
	expect(t, 0, append(args, "-o", output), "quiz/test-00000-of-00001: 1 of 3 items found (33.3%), in 1 document; 1 too short to seek")
	if kept := documents(t, output, "data"); len(kept) != 1 || kept[0].Name() != "poll" {
		t.Errorf("kept %v", kept)
	}
	record := documents(t, output, "evidence", "decontaminate")[0]
	if record.Text+"?" != strings.ToUpper(ferryQuestion) || record.Fields.Text("item") != "test-00000-of-00001.parquet:1" {
		t.Errorf("evidence: %v", record)
	}
	expect(t, 0, append(args, "-o", "-", "--annotate"), `"contaminated":true`, `"contaminated":false`)

	args[2] = rows // other content under the same job
	expect(t, 1, append(args, "-o", output), "benchmarks")
	expect(t, 2, []string{"decontaminate", "-o", "-", pages}, "--benchmark")
	expect(t, 2, []string{"run", "-o", "-", "--benchmark", file(t, "cut.jsonl", `{"question":"Q"}`+"\n{oops}\n"), pages}, "cut.jsonl: line 2")
}

func TestCountsAndAnnotationsKeepOneWholeCopy(t *testing.T) {
	text := ferryQuestion + " The harbour master counted them all one wet spring, wrote the number on the wall of his hut, " +
		"and told every visitor about it until the day that he retired to the hills above the town."
	pages := file(t, "pages.jsonl", fmt.Sprintf(`{"text":%q,"date":"2020-01-01"}
{"text":%[1]q,"date":"2022-01-01"}
{"text":%q,"date":"2021-01-01"}
`, text, text+" Share"))
	output, _ := runJob(t, "dedup", "--stages", "copies,minhash,exact", "--counts", "--keep", "newest", pages)
	if got := content(t, output, "data", "pages.jsonl"); got != fmt.Sprintf(`{"text":%q,"date":"2022-01-01","duplicate_count":3}`+"\n", text) {
		t.Errorf("got %s", got)
	}
	output, _ = runJob(t, "dedup", "--config", file(t, "c.toml", "[minhash]\nannotate = true\n"), pages)
	if docs := documents(t, output, "data"); len(docs) != 3 || docs[0].Text != text {
		t.Errorf("got %v", docs)
	}
}

// repetitiveShards writes texts with shared lines, near-copies and test items, in so many files.
func repetitiveShards(t *testing.T, files int) string {
	rng, words := rand.New(rand.NewPCG(1, 1)), strings.Fields(strings.ToLower(ferryQuestion))
	lines := []string{ferryQuestion}
	for range 2000 {
		line := slices.Clone(words)
		rng.Shuffle(len(line), func(i, j int) { line[i], line[j] = line[j], line[i] })
		lines = append(lines, strings.Join(line, " "))
	}
	const count = 600
	dir, texts, shards := t.TempDir(), []string{}, make([]string, files)
	for i := range count {
		text := lines[rng.IntN(1+rng.IntN(len(lines)))]
		if i > 0 && rng.IntN(3) > 0 {
			text = texts[rng.IntN(i)] + "\n" + text
		}
		texts = append(texts, text)
		shards[i*files/count] += fmt.Sprintf(`{"id":%d,"text":%q}`+"\n", i, text)
	}
	for i, shard := range shards {
		must(t, os.WriteFile(filepath.Join(dir, fmt.Sprintf("%02d.jsonl", i)), []byte(shard), 0o666))
	}
	return dir
}

// decisions returns a job's shards and evidence, but for the names of its files.
func decisions(t *testing.T, output string) string {
	var all strings.Builder
	for _, folder := range []string{"data", "evidence/decontaminate", "evidence/minhash", "evidence/paragraphs"} {
		for _, doc := range documents(t, output, folder) {
			fmt.Fprintln(&all, doc.Text, slices.DeleteFunc(doc.Fields, func(f refinedweb.Field) bool { return f.Name == "origin" }))
		}
	}
	return all.String()
}

func TestDeduplicationIsTheSameAfterKills(t *testing.T) {
	quiz := file(t, "quiz.jsonl", fmt.Sprintf(`{"question":%q}`, ferryQuestion))
	args := []string{"dedup", "--stages", "copies,minhash,paragraphs", "--counts", "--benchmark", quiz}
	whole, _ := runJob(t, append(args, "--workers", "1", repetitiveShards(t, 1))...)

	output := filepath.Join(t.TempDir(), "out")
	args = append(args, "--workers", "3", "--memory", "64MiB", "-o", output, repetitiveShards(t, 5))
	self, err := os.Executable()
	must(t, err)
	done := func() int {
		marks, _ := filepath.Glob(filepath.Join(output, "job", "done", "*", "0*"))
		return len(marks)
	}
	kills := 0
	for finished := false; !finished; kills++ {
		cmd := exec.CommandContext(t.Context(), self, args...)
		cmd.Env = append(os.Environ(), "REFINEDWEB_TEST_AS_COMMAND=1")
		before := done()
		must(t, cmd.Start())
		ended := make(chan bool, 1)
		go func() { ended <- cmd.Wait() == nil }()
		for len(ended) == 0 && done() < before+4 {
			time.Sleep(200 * time.Microsecond)
		}
		_ = cmd.Process.Kill() // it may have ended
		<-ended
		finished = cmd.ProcessState.Exited()
	}
	expect(t, 0, args)
	if kills < 2 || decisions(t, output) != decisions(t, whole) {
		t.Errorf("the output differs after %d runs", kills)
	}
}
