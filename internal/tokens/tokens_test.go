package tokens

import (
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/tiktoken-go/tokenizer/codec"
	"github.com/zeebo/xxh3"
	"golang.org/x/text/unicode/norm"

	"github.com/refinedweb-go/refinedweb/internal/bpe"
)

var gpt2 = sync.OnceValue(codec.NewR50kBase)

// plainNormalize is the package comment, step by step.
func plainNormalize(text string) string {
	text = strings.Map(func(r rune) rune {
		switch {
		case unicode.IsPunct(r):
			return -1
		case unicode.IsControl(r):
			return ' '
		}
		return r
	}, text)
	text = strings.ReplaceAll(strings.ToLower(text), "ς", "σ")
	text = strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, norm.NFD.String(text))
	if words := strings.Fields(text); len(words) > 0 {
		return " " + strings.Join(words, " ")
	}
	return ""
}

func tiktoken(t testing.TB, text string) []uint16 {
	ids, _, err := gpt2().Encode(text)
	if err != nil {
		t.Fatal(err)
	}
	out := make([]uint16, len(ids))
	for i, id := range ids {
		out[i] = uint16(id)
	}
	return out
}

var fragments = strings.Split("the|The|THE|of|don't|it's|we'll|'|'re|Résumé|re\u0301sume\u0301|İ|ΟΔΟΣ|οδος|"+
	"Привет|мой|дом|한국어|漢字|です|が|தமிழ்|हिन्दी|العربية|😀|👩‍🔬|≠|½|2024|3.14|007|$|+|==|--|...|«|»|。|_|aaaa|"+
	"internationalisation|java.lang.String| | | | | |  |\n|\r\n|\t|\u00a0|\u3000|\u0085|\u200b|\u0301|\x00|\x1f|\x7f|\xff|\xe2\x82", "|")

func randomText(rng *rand.Rand) string {
	var b strings.Builder
	for range rng.IntN(1 << rng.IntN(9)) {
		switch rng.IntN(12) {
		case 0:
			b.WriteRune(rng.Int32N(0x3000))
		case 1:
			for range rng.IntN(1 << rng.IntN(8)) {
				b.WriteByte("etaoinshrdlu"[rng.IntN(12)])
			}
		case 2:
			b.WriteString(strings.Repeat(fragments[rng.IntN(len(fragments))], rng.IntN(1<<rng.IntN(8))))
		case 3:
			token, _ := gpt2().Decode([]uint{rng.UintN(Vocabulary)})
			b.WriteString(token)
		default:
			b.WriteString(fragments[rng.IntN(len(fragments))])
		}
	}
	return b.String()
}

func checkText(t *testing.T, text string) {
	t.Helper()
	normal := plainNormalize(text)
	want := tiktoken(t, normal)
	if got := Append([]uint16{7}, text); got[0] != 7 || !slices.Equal(got[1:], want) {
		t.Fatalf("Append(%q) = %v, want %v", text, got[1:], want)
	}
	var words []uint64
	for word := range strings.FieldsSeq(normal) {
		words = append(words, xxh3.HashString(word))
	}
	if got := Words(nil, text); !slices.Equal(got, words) {
		t.Fatalf("Words(%q) = %v, want %v", text, got, words)
	}
}

func TestRandomTextsMatchTiktoken(t *testing.T) {
	for seed := range uint64(4) {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			rng := rand.New(rand.NewPCG(seed, 1))
			for range 400 {
				checkText(t, randomText(rng))
			}
		})
	}
}

func TestEveryCharacterMatchesTiktoken(t *testing.T) {
	for r := rune(0); r <= unicode.MaxRune; r += 1 + r>>17*997 {
		text := string(r) + "語" + string(r)
		if got, want := Append(nil, text), tiktoken(t, plainNormalize(text)); !slices.Equal(got, want) {
			t.Fatalf("%U: %v, want %v", r, got, want)
		}
	}
}

func TestSplitEqualsItsPortableTwin(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	texts := []string{strings.Repeat("a ", bpe.BatchBytes), strings.Repeat(" @AZ[`az{\xc1\xda!", 99)}
	for range 500 {
		texts = append(texts, randomText(rng))
	}
	for _, text := range texts {
		var a, b bpe.Batch
		size := copy(b.Text[:bpe.BatchBytes-1], text)
		n := load(&a, b.Text[:size])
		if splitPortable(&b, size) != n || a.Text != b.Text || !slices.Equal(a.Words[:n], b.Words[:n]) {
			t.Fatalf("the batches differ for %q", text)
		}
	}
}

func TestLongWords(t *testing.T) {
	for _, unit := range []string{"a", "=", "0", "ab", "한", "я", "the", "\u0301"} {
		checkText(t, strings.Repeat(unit, 5001))
	}
	if got := len(Append(nil, strings.Repeat("a", 1_000_000))); got < 250_000 || got > 250_002 {
		t.Errorf("a million letters give %d tokens, want one for every four", got)
	}
}

// origins gives, for each byte of the normalised text, the bytes of its
// character with any accents; a space has the empty span at the next one.
func origins(text string) (spans []Span) {
	gap, accented := true, 0
	for i, r := range text {
		_, size := utf8.DecodeRuneInString(text[i:])
		normal := plainNormalize(string(r))
		if normal == "" && unicode.Is(unicode.Mn, r) {
			for j := len(spans) - accented; j < len(spans); j++ {
				spans[j].End = i + size
			}
			continue
		}
		gap, accented = gap || unicode.IsControl(r) || unicode.IsSpace(r), max(len(normal)-1, 0)
		if normal != "" && gap {
			spans, gap = append(spans, Span{i, i}), false
		}
		spans = append(spans, slices.Repeat([]Span{{i, i + size}}, accented)...)
	}
	return spans
}

func checkSpans(t *testing.T, text string, rng *rand.Rand) {
	t.Helper()
	from := origins(text)
	ids := Append(nil, text)
	offsets := []int{0}
	for i, id := range ids {
		token, _ := gpt2().Decode([]uint{uint(id)})
		offsets = append(offsets, offsets[i]+len(token))
	}

	var runs []Span
	for start := rng.IntN(3); start < len(ids); {
		end := min(start+1+rng.IntN(1<<rng.IntN(9)), len(ids))
		runs, start = append(runs, Span{start, end}), end+rng.IntN(1<<rng.IntN(9))
	}
	located := slices.Clone(runs)
	Locate(text, located)
	for i, run := range runs {
		lo, hi := offsets[run.Start], offsets[run.End]
		var whole []Span
		for _, s := range from[lo:hi] {
			if s.Start < s.End && (lo == 0 || s != from[lo-1]) && (hi == len(from) || s != from[hi]) {
				whole = append(whole, s)
			}
		}
		got := located[i]
		if len(whole) == 0 && got.Start != got.End || len(whole) > 0 && got != (Span{whole[0].Start, whole[len(whole)-1].End}) {
			t.Fatalf("run %v is at %v, %q, want the characters %v, in %q", run, got, text[got.Start:got.End], whole, text)
		}
	}
}

func TestSpansMatchBruteForce(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for range 1500 {
		checkSpans(t, randomText(rng), rng)
	}
}

func FuzzTokens(f *testing.F) {
	f.Add("It's “Déjà vu”,  again\n\n 한국어 12½ a\u0301\xff")
	f.Fuzz(func(t *testing.T, text string) {
		if string(normalize(nil, []byte(text))) != plainNormalize(text) && strings.ContainsFunc(text, func(r rune) bool {
			return unicode.Is(unicode.Mc, r) && norm.NFD.PropertiesString(string(r)).CCC() != 0
		}) {
			t.Skip("NFD reorders a few spacing marks; we take characters one by one")
		}
		checkText(t, text)
		checkSpans(t, text, rand.New(rand.NewPCG(uint64(len(text)), 0)))
	})
}
