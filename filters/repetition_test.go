package filters_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb/filters"
	"github.com/refinedweb-go/refinedweb/internal/dev/ruletest"
	"github.com/refinedweb-go/refinedweb/internal/text/prose"
)

// bruteRepetition gives the measures of a text of LF lines, straight from the rules.
func bruteRepetition(text string) []float64 {
	var lines, paragraphs []string
	chars, afterBlank := 0, true
	for line := range strings.Lines(text) {
		if prose.Trim(line) == "" {
			afterBlank = true
			continue
		}
		chars += prose.Chars(line)
		line = strings.TrimSuffix(line, "\n")
		lines = append(lines, line)
		if afterBlank {
			paragraphs = append(paragraphs, line)
		} else {
			paragraphs[len(paragraphs)-1] += "\n" + line
		}
		afterBlank = false
	}
	share := func(part, whole int) float64 {
		return min(float64(part)/float64(max(whole, 1)), float64(min(whole, 1)))
	}
	shares := make([]float64, 4)
	for i, blocks := range [][]string{lines, paragraphs} {
		seen, repeats, size := map[string]bool{}, 0, 0
		for _, b := range blocks {
			if seen[b] {
				repeats, size = repeats+1, size+prose.Chars(b)
			}
			seen[b] = true
		}
		shares[i], shares[i+2] = share(repeats, len(blocks)), share(size, chars)
	}

	tokens, _ := prose.Scan(make([]prose.Token, len(text)), text)
	gram := func(i, n int) (keys [10]uint64, size int) {
		for k, token := range tokens[i : i+n] {
			keys[k], size = token.Key, size+int(token.Chars)
		}
		return keys, size
	}
	for n := 2; n <= 10; n++ {
		counts, most, part := map[[10]uint64]int{}, 1, 0
		for i := 0; i+n <= len(tokens); i++ {
			keys, size := gram(i, n)
			if counts[keys]++; n > 4 && counts[keys] > 1 {
				part += size
				i += n - 1
			}
		}
		for i := 0; n <= 4 && i+n <= len(tokens); i++ {
			if keys, size := gram(i, n); counts[keys] > most {
				most, part = counts[keys], counts[keys]*(size+n-1)
			}
		}
		shares = append(shares, share(part, chars))
	}
	return shares
}

func checkRepetition(t *testing.T, text string) {
	t.Helper()
	want := bruteRepetition(text)
	whole := filters.DefaultRepetition()
	whole.ProseOnly = false
	for i, m := range whole.Measure(text) {
		if m.Value != want[i] {
			t.Fatalf("%s = %v, want %v for %q", m.Rule, m.Value, want[i], text)
		}
	}
}

func TestRepetitionEqualsBruteForce(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a ", "bb ", "\n", "é ", ", ", "\n\n", "слово ", "字", "...", "extraordinarily-long-windedness "}
	for range 500 {
		var text string
		variety := 1 + rng.IntN(len(pieces))
		for range rng.IntN(400) {
			if len(text) > 0 && rng.IntN(30) == 0 {
				from := rng.IntN(len(text))
				text += strings.ToValidUTF8(text[from:min(from+60, len(text))], "")
			}
			text += pieces[rng.IntN(variety)]
		}
		checkRepetition(t, text)
	}
}

// padded adds a line without repeats that brings text to the given length.
func padded(text string, chars int) string {
	return (text + "\n" + ruletest.Words(1000, chars))[:chars-1] + "z"
}

func TestRepetitionLimits(t *testing.T) {
	f := filters.DefaultRepetition()
	for rule, gap := range map[string]string{"duplicate_lines": "\n", "duplicate_paragraphs": "\n\n"} {
		checkLimit(t, f, rule, 0.3, func(past int) string {
			return strings.Repeat("again"+gap, 31+past) + strings.ReplaceAll(ruletest.Words(0, 69-past), " ", gap)
		})
	}
	for rule, gap := range map[string]string{"duplicate_line_chars": "\n", "duplicate_paragraph_chars": "\n\n"} {
		checkLimit(t, f, rule, 0.2, func(past int) string {
			twice := strings.Repeat(strings.Repeat("é", 200+past)+gap, 2)
			return twice + strings.Repeat("x", 1000-2*(201+past))
		})
	}
	// A phrase of n words and the given number of letters, twice.
	twice := func(n, letters int) string {
		phrase := ruletest.Words(0, n) + strings.Repeat("x", letters-5*n)
		return phrase + " 1 " + phrase
	}
	for i, percent := range []int{20, 18, 16} {
		n := i + 2
		checkLimit(t, f, fmt.Sprintf("top_%d_gram", n), float64(percent)/100, func(past int) string {
			return padded(twice(n, 5*percent-(n-1)+past), 1000)
		})
	}
	for i, percent := range []int{15, 14, 13, 12, 11, 10} {
		n := i + 5
		checkLimit(t, f, fmt.Sprintf("duplicate_%d_grams", n), float64(percent)/100, func(past int) string {
			return padded(twice(n, 10*percent+past), 1000)
		})
	}
}

func TestAgreesWithDatatrove(t *testing.T) {
	repetition, quality := filters.DefaultRepetition(), filters.DefaultQuality()
	repetition.ProseOnly = false
	quality.ProseOnly = false
	asPaper := quality
	quality.CountPunctuation = true
	var texts, sameRepetition, sameQuality, sameAsPaper, onlyWeKeep float64
	for _, r := range ruletest.Load(t, ruletest.Web) {
		if len(strings.Fields(r.Text)) < 50 {
			continue
		}
		texts++
		if (repetition.Check(r.Text) == "") == (r.Repetition == "keep") {
			sameRepetition++
		}
		if (quality.Check(r.Text) == "") == (r.Quality == "keep") {
			sameQuality++
		}
		if kept := asPaper.Check(r.Text) == ""; kept == (r.Quality == "keep") {
			sameAsPaper++
		} else if kept {
			onlyWeKeep++
		}
	}
	t.Logf("without count_punctuation, quality agrees on %v (%.4f); only we keep %v", sameAsPaper, sameAsPaper/texts, onlyWeKeep)
	t.Logf("of %v texts, repetition agrees on %v (%.4f), quality on %v (%.4f)", texts, sameRepetition, sameRepetition/texts, sameQuality, sameQuality/texts)
	if sameRepetition < 0.98*texts || sameQuality < 0.97*texts || texts == 0 {
		t.Error("want 98% and 97%")
	}
}
