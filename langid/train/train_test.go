package train_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"iter"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/langid"
	"github.com/refinedweb-go/refinedweb/langid/train"
)

// A set is texts by label.
type set map[string][]string

// invented returns n texts for each of three topics. Most words are common to all.
func invented(n int, seed uint64) set {
	random := rand.New(rand.NewPCG(seed, 0))
	common := rand.NewZipf(random, 1.1, 2, 2000)
	texts := set{}
	for _, topic := range []string{"birds", "law", "stars"} {
		for range n {
			words := make([]string, 10+random.IntN(80))
			for i := range words {
				words[i] = fmt.Sprint("w", common.Uint64())
				if random.IntN(12) == 0 {
					words[i] = fmt.Sprint(topic, "é", random.IntN(60))
				}
			}
			texts[topic] = append(texts[topic], strings.Join(words, " "))
		}
	}
	return texts
}

func (s set) inputs() (inputs []train.Input) {
	for label, texts := range s {
		var docs []refinedweb.Document
		for _, text := range texts {
			docs = append(docs, refinedweb.Document{Text: text})
		}
		inputs = append(inputs, train.Input{Label: label, Source: refinedweb.FromSeq(slices.Values(docs))})
	}
	slices.SortFunc(inputs, func(a, b train.Input) int { return strings.Compare(a.Label, b.Label) })
	return inputs
}

func (s set) accuracy(model *langid.Model) float64 {
	var right, all float64
	for label, texts := range s {
		for _, text := range texts {
			all++
			if model.Predict(text, 1)[0].Label == label {
				right++
			}
		}
	}
	return right / all
}

func run(tb testing.TB, c train.Config, texts set) (path string, report *train.Report) {
	tb.Helper()
	path = filepath.Join(tb.TempDir(), "model")
	report, err := c.Run(tb.Context(), path, texts.inputs()...)
	if err != nil {
		tb.Fatal(err)
	}
	return path, report
}

func load(tb testing.TB, path string) *langid.Model {
	tb.Helper()
	model, err := langid.Load(path)
	if err != nil {
		tb.Fatal(err)
	}
	return model
}

func TestDefaultsLearnFromAFewHundredTexts(t *testing.T) {
	path, _ := run(t, train.Default(), invented(100, 1))
	if got := invented(200, 2).accuracy(load(t, path)); got < 2.0/3 { // twice chance
		t.Errorf("accuracy %.3f", got)
	}
}

func TestDefaultsLearnAScriptWithoutSpaces(t *testing.T) {
	inHan := func(texts set) set {
		for _, list := range texts {
			for i, text := range list {
				var han []rune
				for word := range strings.FieldsSeq(text) {
					han = append(han, '一'+rune(crc32.ChecksumIEEE([]byte(word))%20_000))
				}
				list[i] = string(han)
			}
		}
		return texts
	}
	path, _ := run(t, train.Default(), inHan(invented(300, 1)))
	if got := inHan(invented(200, 2)).accuracy(load(t, path)); got < 2.0/3 {
		t.Errorf("accuracy %.3f", got)
	}
}

func TestSameFileOnAnyNumberOfCores(t *testing.T) {
	var first []byte
	for _, workers := range []int{1, 2, 7} {
		c := train.Default()
		c.Workers = workers
		c.Epochs = 3
		path, _ := run(t, c, invented(300, 1))
		file, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if first == nil {
			first = file
		} else if !bytes.Equal(file, first) {
			t.Errorf("%d workers gave another file", workers)
		}
	}
}

// Labels that are dealt at random cannot be learnt, unless a held-out text has a copy in training.
func TestCopiesAreHeldOutTogether(t *testing.T) {
	texts := invented(400, 1)["law"]
	c := train.Default()
	c.HoldOut = 0.3
	_, report := run(t, c, set{"a": slices.Repeat(texts[:200], 3), "b": slices.Repeat(texts[200:], 3)})
	if share := float64(report.Correct) / float64(report.HeldOut()); share > 0.7 {
		t.Errorf("%.2f of the held-out texts are right", share)
	}
}

func TestReportCountsEveryText(t *testing.T) {
	texts := invented(200, 1)
	texts["law"] = append(texts["law"], "", " \n")
	_, report := run(t, train.Default(), texts)
	for _, label := range report.Labels {
		if n := label.Trained + label.HeldOut + label.Skipped; int(n) != len(texts[label.Label]) || label.HeldOut < 8 {
			t.Errorf("%+v", label)
		}
		low := label.Thresholds[0]
		high := label.Thresholds[len(label.Thresholds)-1]
		if low.Right > label.HeldOut || high.Right >= low.Right || high.Wrong > low.Wrong {
			t.Errorf("%s: %+v", label.Label, label.Thresholds)
		}
	}
	if report.Labels[1].Skipped != 2 || !strings.Contains(report.String(), "precision") {
		t.Error(report)
	}
}

func TestFitFollowsSoftTargets(t *testing.T) {
	examples := []train.Example{
		{Text: "mixed", Target: []train.Share{{Label: 0, Probability: 0.7}, {Label: 1, Probability: 0.3}}},
		{Text: "partial", Target: []train.Share{{Label: 0, Probability: 0.2}}},
	}
	all := func(yield func(train.Example, error) bool) {
		for i := 0; i < 2000 && yield(examples[i%2], nil); i++ {
			continue
		}
	}
	path := filepath.Join(t.TempDir(), "model")
	err := train.Default().Fit(t.Context(), path, train.Examples{Labels: []string{"a", "b", "c"}, Count: 2000, All: all})
	if err != nil {
		t.Fatal(err)
	}
	model := load(t, path)
	for _, example := range examples {
		if got := model.Score(example.Text, "a"); math.Abs(got-float64(example.Target[0].Probability)) > 0.03 {
			t.Errorf("%s scores %.3f", example.Text, got)
		}
	}
}

func TestFailureLeavesNoFile(t *testing.T) {
	good := invented(20, 1).inputs()
	broken := func(run *refinedweb.Run) iter.Seq[refinedweb.Document] {
		return func(func(refinedweb.Document) bool) { run.Fail(errors.New("disk on fire")) }
	}
	page := refinedweb.FromSeq(slices.Values([]refinedweb.Document{{Page: &refinedweb.Page{}}}))
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for want, c := range map[string]struct {
		ctx    context.Context
		inputs []train.Input
	}{
		"two labels":   {t.Context(), good[:1]},
		"one word":     {t.Context(), set{"a b": {"x"}, "c": {"y"}}.inputs()},
		"none has no":  {t.Context(), append(set{"none": {""}}.inputs(), good...)},
		"disk on fire": {t.Context(), append([]train.Input{{Label: "a", Source: broken}}, good...)},
		"crawled page": {t.Context(), append([]train.Input{{Label: "a", Source: page}}, good...)},
		"canceled":     {cancelled, good},
	} {
		config := train.Default()
		config.TempDir = t.TempDir()
		_, err := config.Run(c.ctx, filepath.Join(config.TempDir, "model"), c.inputs...)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if left, _ := os.ReadDir(config.TempDir); len(left) > 0 {
			t.Errorf("%s: left %v", want, left)
		}
	}
}
