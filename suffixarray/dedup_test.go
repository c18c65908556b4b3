package suffixarray

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb/internal/tokens"
)

// vocabulary holds words of one token each.
var vocabulary = strings.Fields(`time year people way day man thing woman life child world school state family
	student group country problem hand part place case week company system program question work government number
	night point home water room mother area money story fact month lot right study book eye job word business issue
	side kind head house service friend father power hour game line end member law car city name team minute idea`)

// words returns a text of n tokens, another for each seed.
func words(seed, n int) string {
	rng := rand.New(rand.NewPCG(uint64(seed), 7))
	picked := make([]string, n)
	for i := range picked {
		picked[i] = vocabulary[rng.IntN(len(vocabulary))]
	}
	return strings.Join(picked, " ")
}

func byToken() Config {
	c := Default()
	c.Boundary = Token
	return c
}

func join(parts ...string) string { return strings.Join(parts, " ") }

// bruteForce counts every window in a map. The first texts are protected, and
// get no result.
func bruteForce(c Config, texts []string, protected int) []Result {
	appendTokens, locate := tokens.Append, tokens.Locate
	if c.tokeniser(protected > 0).syllables {
		appendTokens, locate = appendWithSyllables, locateWithSyllables
	}
	windows := make([][]string, len(texts))
	total, inProtected := map[string]int{}, map[string]bool{}
	for i, text := range texts {
		all := appendTokens(nil, text)
		var encoded strings.Builder
		for _, token := range all {
			encoded.Write([]byte{byte(token), byte(token >> 8)})
		}
		for start := 0; start+c.MinTokens <= len(all); start++ {
			window := encoded.String()[2*start:][:2*c.MinTokens]
			windows[i] = append(windows[i], window)
			total[window]++
			inProtected[window] = inProtected[window] || i < protected
		}
	}
	results := make([]Result, len(texts))
	seen := map[string]bool{}
	for i, text := range texts {
		duplicated := make([]bool, len(windows[i])+c.MinTokens)
		shared := slices.Clone(duplicated)
		for start, window := range windows[i] {
			repeats := seen[window] || total[window] > 1 && !c.KeepFirst
			for j := start; j < start+c.MinTokens; j++ {
				duplicated[j] = duplicated[j] || inProtected[window] || repeats && !c.AgainstOnly
				shared[j] = shared[j] || inProtected[window] && (c.StrictProtection || c.AgainstOnly)
			}
			seen[window] = true
		}
		runs, protectedRuns := runsOf(duplicated), runsOf(shared)
		locate(text, runs)
		locate(text, protectedRuns)
		results[i], _ = c.resolve(text, runs, protectedRuns)
	}
	return results[protected:]
}

func runsOf(covered []bool) (runs []tokens.Span) {
	for j := range covered {
		if covered[j] && (j == 0 || !covered[j-1]) {
			runs = append(runs, tokens.Span{Start: j, End: j + slices.Index(covered[j:], false)})
		}
	}
	return runs
}

// randomCorpus mixes fresh words with whole and partial copies, periodic text,
// a phrase that turns up everywhere, and scripts whose letters take many tokens.
func randomCorpus(rng *rand.Rand, size int) []string {
	odd := []string{"Café,", "naïve", "—", "한국어", "문장을", "நான்", "日本語の文", "🙂🙂", "\n\n", "(a)", "\xff", strings.Repeat("… ", 90), "e\u0301"}
	phrase := words(rng.Int(), 10+rng.IntN(60))
	var docs [][]string
	for range size {
		var doc []string
		for range rng.IntN(6) {
			switch kind := rng.IntN(10); {
			case kind < 3 && len(docs) > 0:
				from := docs[rng.IntN(len(docs))]
				start := rng.IntN(len(from)+1) * rng.IntN(2)
				doc = append(doc, from[start:min(start+rng.IntN(200), len(from))]...)
			case kind == 3:
				period := strings.Fields(words(rng.IntN(4), 1+rng.IntN(1<<rng.IntN(6))))
				doc = append(doc, slices.Repeat(period, 150)[:rng.IntN(150)]...)
			case kind < 6:
				doc = append(doc, strings.Fields(phrase)...)
			case kind == 6:
				for range rng.IntN(20) {
					doc = append(doc, odd[rng.IntN(len(odd))])
				}
			default:
				doc = append(doc, strings.Fields(words(rng.Int(), rng.IntN(90)))...)
			}
		}
		docs = append(docs, doc)
	}
	texts := make([]string, size)
	for i, doc := range docs {
		texts[i] = join(doc...)
	}
	return texts
}

func randomConfig(rng *rand.Rand) Config {
	c := Default()
	c.MinTokens = []int{1, 2, 5, 13, 30, 50, 50, 50, 50, 90}[rng.IntN(10)]
	c.Boundary = []Boundary{Sentence, Token}[rng.IntN(2)]
	c.HangulSyllables = rng.IntN(2) == 0
	c.StrictProtection = rng.IntN(4) > 0
	c.MinSpanChars, c.KeepFirst = 100*rng.IntN(2), rng.IntN(2) == 0
	return c
}

func dedup(t *testing.T, c Config, texts ...string) []Result {
	t.Helper()
	results, err := c.Dedup(texts...)
	if err != nil {
		t.Fatal(err)
	}
	return results
}

func checkResults(t *testing.T, context string, got, want []Result) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: %d results, want %d", context, len(got), len(want))
	}
	for i := range want {
		if !reflect.DeepEqual(got[i], want[i]) {
			t.Fatalf("%s: text %d:\n got %+v\nwant %+v", context, i, got[i], want[i])
		}
	}
}

func TestDedupEqualsBruteForce(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for range turns(150) {
		c, texts := randomConfig(rng), randomCorpus(rng, rng.IntN(25))
		checkResults(t, fmt.Sprintf("%+v", c), dedup(t, c, texts...), bruteForce(c, texts, 0))
	}
}

// both runs a test on the method for strings and on the stage.
func both(t *testing.T, test func(t *testing.T, dedup func(Config, ...string) []Result)) {
	t.Run("strings", func(t *testing.T) {
		test(t, func(c Config, texts ...string) []Result { return dedup(t, c, texts...) })
	})
	t.Run("stage", func(t *testing.T) {
		test(t, func(c Config, texts ...string) []Result { return setup{}.run(t, c, texts).results })
	})
}

func TestOnlyRepeatsOfFiftyTokensAreCut(t *testing.T) {
	both(t, func(t *testing.T, dedup func(Config, ...string) []Result) {
		a, b, c := join("red", words(1, 30)), join(words(2, 30), "green"), join("blue", words(3, 30), "black")
		for _, n := range []int{49, 50, 51} {
			repeat := words(4, n)
			if got := len(tokens.Append(nil, repeat)); got != n {
				t.Fatalf("the repeat has %d tokens, not %d", got, n)
			}
			texts := []string{join(repeat, a), join(b, repeat), join(repeat, c, repeat), words(5, 200)}
			want := texts
			if n >= 50 {
				want = []string{" " + a, b + " ", " " + c + " ", texts[3]}
			}
			for i, result := range dedup(byToken(), texts...) {
				if result.Text != want[i] {
					t.Errorf("%d tokens, text %d: got %q, want %q", n, i, result.Text, want[i])
				}
			}
		}
	})
}

func TestNoRunCrossesDocuments(t *testing.T) {
	both(t, func(t *testing.T, dedup func(Config, ...string) []Result) {
		a, b := words(1, 40), words(2, 40)
		for i, result := range dedup(Default(), a, b, a, b, join(a, b), "", "") {
			if result.Spans != nil || result.Reason != "" {
				t.Errorf("text %d: got %+v", i, result)
			}
		}
	})
}

func TestARunMayOverlapItsOwnCopy(t *testing.T) {
	both(t, func(t *testing.T, dedup func(Config, ...string) []Result) {
		for n := 49; n < 90; n++ {
			if got := dedup(Default(), strings.Repeat("word ", n))[0]; (got.Reason != "") != (n > 50) {
				t.Errorf("one word %d times: got %+v", n, got)
			}
		}
	})
}

func TestCutsIgnoreCaseAccentsAndPunctuationAndSpareOtherBytes(t *testing.T) {
	both(t, func(t *testing.T, dedup func(Config, ...string) []Result) {
		plain := join("cafe", words(1, 60), "resume")
		fancy := "CAFÉ" + strings.ReplaceAll(strings.ToUpper(" "+words(1, 60)), " ", ",\u00a0") + " re\u0301sume\u0301"
		before, after := "Один 🙂 два, три и четыре: «", "»。\r\n日本語のテキスト"
		got := dedup(byToken(), before+fancy+after, join("this text is the only one that says", plain))[0]
		chars := utf8.RuneCountInString(before)
		want := Result{Text: before + after, Spans: []Span{
			{len(before), len(before + fancy), chars, chars + utf8.RuneCountInString(fancy)},
		}}
		checkResults(t, "fancy copy", []Result{got}, []Result{want})
	})
}

func TestCommonPhrasesOfScriptsWithManyTokensStay(t *testing.T) {
	both(t, func(t *testing.T, dedup func(Config, ...string) []Result) {
		texts := []string{
			"오늘 아침에 비가 많이 내렸습니다. 그럼에도 불구하고 우리는 시장에 갔습니다.",
			"그는 몹시 피곤했습니다. 그럼에도 불구하고 우리는 일을 끝내야 했습니다.",
			"தமிழ்நாடு அரசு வெளியிட்டுள்ள அறிக்கையில் மழை பெய்யும் என்று கூறப்பட்டுள்ளது.",
			"நேற்று தமிழ்நாடு அரசு வெளியிட்டுள்ள அறிக்கையில் பள்ளிகள் திறக்கும் நாள் உள்ளது.",
		}
		eager := Default()
		eager.MinSpanChars, eager.MinRemainingChars = 0, 0
		for i, result := range dedup(eager, texts...) {
			if len(result.Spans) == 0 || !utf8.ValidString(result.Text) {
				t.Errorf("text %d, without a least span: got %+v", i, result)
			}
		}
		for i, result := range dedup(Default(), texts...) {
			if result.Text != texts[i] {
				t.Errorf("text %d: got %+v", i, result)
			}
		}
	})
}

func TestStrategiesAtTheirLimits(t *testing.T) {
	both(t, func(t *testing.T, dedup func(Config, ...string) []Result) {
		repeat := words(1, 50)
		for _, test := range []struct {
			strategy      Strategy
			others, least int // characters outside the span; MinSpanChars
			reason        string
			cut           bool
		}{
			{Cut, 19, 100, "remaining_chars", false},
			{Cut, 20, len(repeat), "", true},
			{Cut, 20, len(repeat) + 1, "", false},
			{Mask, 19, 100, "remaining_chars", false},
			{Mask, 20, 100, "", false},
			{DropPartial, 4*len(repeat) - 1, 100, "duplicate_share", false},
			{DropPartial, 4 * len(repeat), 100, "", false},
			{DropAny, 100 * len(repeat), 100, "duplicate_span", false},
			{DropAny, 0, len(repeat) + 1, "", false},
		} {
			c := byToken()
			c.Strategy, c.MinSpanChars = test.strategy, test.least
			rest := strings.Repeat("…", test.others)
			want := repeat + rest
			if test.cut {
				want = rest
			} else if test.reason != "" {
				want = ""
			}
			got := dedup(c, repeat+rest, repeat, "short")
			if got[0].Text != want || got[0].Reason != test.reason || got[2].Text != "short" {
				t.Errorf("%+v: got %+v", test, got)
			}
		}
	})
}

func TestValidateNamesTheSetting(t *testing.T) {
	for key, spoil := range map[string]func(*Config){
		"strategy":            func(c *Config) { c.Strategy = "trim" },
		"boundary":            func(c *Config) { c.Boundary = "word" },
		"min_tokens":          func(c *Config) { c.MinTokens = 0 },
		"min_span_chars":      func(c *Config) { c.MinSpanChars = -1 },
		"min_remaining_chars": func(c *Config) { c.MinRemainingChars = -1 },
		"max_duplicate_share": func(c *Config) { c.MaxDuplicateShare = math.NaN() },
	} {
		c := Default()
		spoil(&c)
		if _, err := c.Dedup("text"); err == nil || !strings.HasPrefix(err.Error(), key) {
			t.Errorf("%s: got %v", key, err)
		}
	}
}
