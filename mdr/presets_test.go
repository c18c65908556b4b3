package mdr_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/mdr"
)

// story returns lines of made-up English that pass every preset's rules.
func story(seed uint64, lines int) string {
	random := rand.New(rand.NewPCG(seed, 0))
	pick := func(words string) string {
		choices := strings.Fields(words)
		return choices[random.IntN(len(choices))]
	}
	const (
		people = "farmer teacher doctor sailor painter neighbour driver student baker miner"
		verbs  = "carried painted repaired measured borrowed cleaned opened counted ordered found"
		kinds  = "broken yellow heavy narrow ancient wooden little strange empty useful"
		things = "window basket ladder engine letter bottle carpet bicycle lantern blanket"
		places = "harbour station village market garden bridge kitchen forest library school"
	)
	var text []string
	for range lines {
		text = append(text, fmt.Sprintf("The %s %s that %s %s %s the %s %s and %s %s %s with some %s.",
			pick(people), pick(verbs), pick(kinds), pick(things), pick("near behind beside outside"), pick(kinds), pick(places),
			pick("later soon then finally"), pick(verbs), pick(things)+"s", pick(people)))
	}
	return strings.Join(text, "\n")
}

func preset(t *testing.T, name string) mdr.Config {
	config, err := mdr.Preset(name)
	if err != nil {
		t.Fatal(err)
	}
	return config
}

func keptBy(t *testing.T, config mdr.Config, texts ...string) []string {
	docs := make([]refinedweb.Document, len(texts))
	for i, text := range texts {
		docs[i].Text = text
	}
	var kept []string
	for doc, err := range refinedweb.New(config.Stage()).All(t.Context(), refinedweb.FromSeq(slices.Values(docs))) {
		if err != nil {
			t.Fatal(err)
		}
		kept = append(kept, doc.Text)
	}
	return kept
}

func stageNames(t *testing.T, config mdr.Config) string {
	recipe, err := config.Load()
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, stage := range recipe.Stages {
		names = append(names, stage.Name())
	}
	return strings.Join(names, " ")
}

func TestFineWebFiltersBeforeItDeduplicates(t *testing.T) {
	clean := story(1, 12)
	kept := keptBy(t, preset(t, "fineweb"), clean+"\nThe brace { stands in this line.", clean)
	if !slices.Equal(kept, []string{clean}) {
		t.Errorf("kept %q", kept)
	}
}

func TestFineWebTakesAllNumbersAsEqual(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 0))
	var reports []string
	for range 100 {
		words := strings.Split(story(2, 12), " ")
		for i := 6; i < len(words); i += 11 {
			words[i] += fmt.Sprint(" ", random.IntN(10_000))
		}
		reports = append(reports, strings.Join(words, " "))
	}
	if kept := keptBy(t, preset(t, "fineweb"), reports...); len(kept) != 1 {
		t.Errorf("kept %d reports", len(kept))
	}
}

func TestC4KeepsOneCopyOfALineAndCountsSentencesAgain(t *testing.T) {
	shared, own := story(3, 3), story(4, 3)
	kept := keptBy(t, preset(t, "c4"), shared, strings.ToLower(shared)+"\n"+own, shared+"\n"+story(5, 2))
	if !slices.Equal(kept, []string{shared, own}) {
		t.Errorf("kept %q", kept)
	}
}

func TestDCLMRanksWhatDeduplicationLeaves(t *testing.T) {
	config := preset(t, "dclm")
	if _, err := config.Load(); err == nil || !strings.Contains(err.Error(), "--classifier") {
		t.Errorf("without a classifier: %v", err)
	}
	config.Classify("en", "../langid/model.ftz")
	if got := stageNames(t, config); got != "url extract language quality repetition lines paragraphs classifier top" {
		t.Errorf("the stages are %s", got)
	}
	var texts []string
	for seed := range uint64(30) {
		texts = append(texts, story(seed, 6), story(seed, 6))
	}
	if kept := keptBy(t, config, texts...); len(kept) != 3 {
		t.Errorf("kept %d of 30 different texts", len(kept))
	}
}

func TestOrder(t *testing.T) {
	if got := stageNames(t, preset(t, "fineweb2")); got != "url extract language minhash repetition fineweb quality pii" {
		t.Errorf("the stages of fineweb2 are %s", got)
	}
	config := mdr.Default()
	config.Order = []string{"exact", "lines"}
	if err := config.Validate(); err == nil {
		t.Error("an edit may follow exact")
	}
}

func TestLimitsFolder(t *testing.T) {
	limits := map[string]string{
		"language_score":            "0.5",
		"dup_line_frac":             "0.3",
		"top_n_grams":               "[[2, 0.2]]",
		"dup_n_grams":               "[[5, 0.15]]",
		"line_punct_thr":            "0.1",
		"new_line_ratio":            "0.3",
		"min_avg_word_length":       "2",
		"max_avg_word_length":       "12",
		"max_non_alpha_words_ratio": "0.7",
		"stopwords":                 "[the, and, with]",
	}
	configWith := func(key, value string) mdr.Config {
		var text strings.Builder
		fmt.Fprintf(&text, "%s: %s\r\n", key, value)
		for other, usual := range limits {
			if other != key {
				fmt.Fprintf(&text, "%s: %s\r\n", other, usual)
			}
		}
		config := preset(t, "fineweb2")
		config.Limits = t.TempDir()
		if err := os.WriteFile(filepath.Join(config.Limits, "eng_Latn.yml"), []byte(text.String()), 0o666); err != nil {
			t.Fatal(err)
		}
		return config
	}
	text := story(6, 12) + "\nA last line without its end"
	if kept := keptBy(t, configWith("dup_line_frac", "0"), text); len(kept) != 1 {
		t.Fatal("mild limits drop the text")
	}
	for key, harsh := range map[string]string{
		"language_score":            "1",
		"top_n_grams":               "[[2, 0.001]]",
		"line_punct_thr":            "0.99",
		"new_line_ratio":            "0.01",
		"min_avg_word_length":       "9",
		"max_avg_word_length":       "3",
		"max_non_alpha_words_ratio": "0.99",
		"stopwords":                 "[der, die, das]",
	} {
		if kept := keptBy(t, configWith(key, harsh), text); len(kept) != 0 {
			t.Errorf("%s: %s keeps the text", key, harsh)
		}
	}
	if _, err := configWith("dup_lines", "0.3").Load(); err == nil || !strings.Contains(err.Error(), "dup_lines") {
		t.Errorf("an unknown key gives %v", err)
	}
}
