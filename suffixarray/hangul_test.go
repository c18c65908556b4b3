package suffixarray

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"
)

func TestAKoreanPassageHasTheSameSpanBySyllables(t *testing.T) {
	both(t, func(t *testing.T, dedup func(Config, ...string) []Result) {
		passage := strings.Join(strings.Fields(slices.Collect(korean(1))[0])[:40], " ") + " 2020년, GPU를 쓴다"
		texts := []string{"first: " + passage + "! ending", "other (" + norm.NFD.String(passage) + ") words"}
		byGPT2 := Default()
		byGPT2.HangulSyllables = false
		got, want := dedup(Default(), texts...), dedup(byGPT2, texts...)
		checkResults(t, "syllables", got, want)
		if spans := got[0].Spans; len(spans) != 1 || texts[0][spans[0].Start:spans[0].End] != passage {
			t.Errorf("got %+v", spans)
		}
	})
}

func TestCommonKoreanPhrasesDoNotAddUpToASpan(t *testing.T) {
	words := strings.Fields(slices.Collect(korean(1))[0])[:60]
	texts := []string{join(words...)}
	for i := 0; i+4 <= len(words); i += 2 {
		texts = append(texts, join(words[i:i+4]...))
	}
	byGPT2 := Default()
	byGPT2.HangulSyllables = false
	if got := dedup(t, byGPT2, texts...)[0]; len(got.Spans) == 0 {
		t.Error("GPT-2's tokens give no span either")
	}
	if got := dedup(t, Default(), texts...)[0]; len(got.Spans) > 0 {
		t.Errorf("got %+v", got.Spans)
	}
}
