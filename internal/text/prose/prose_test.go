package prose

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func scanAll(text string, batch int) (all []Token) {
	for buf := make([]Token, batch); text != ""; {
		var tokens []Token
		tokens, text = Scan(buf, text)
		all = append(all, tokens...)
	}
	return all
}

func token(s string) Token {
	t := Token{Key: Key(s), Chars: uint32(utf8.RuneCountInString(s))}
	if r, _ := utf8.DecodeRuneInString(s); unicode.IsLetter(r) || unicode.IsDigit(r) {
		t.Word = 1
	}
	if strings.ContainsFunc(s, unicode.IsLetter) {
		t.Letter = 1
	}
	return t
}

func checkTokens(t *testing.T, text string, pieces []string) {
	t.Helper()
	var want []Token
	for _, piece := range pieces {
		want = append(want, token(piece))
	}
	if got := scanAll(text, 1+len(text)%40); !slices.Equal(got, want) {
		t.Fatalf("%q gives %v, want %q: %v", text, got, pieces, want)
	}
}

func TestScan(t *testing.T) {
	for text, want := range map[string]string{
		"We’d pay $1,234.50 (far-flung)... or not!!": "We’d pay $ 1,234.50 ( far - flung ) ... or not ! !",
		"See https://a.example/b, jo@a.example.":     "See https://a.example/b , jo@a.example .",
		"中华人民共和国用Go语言。":                              "中华 人民 共和 国用 Go 语言 。",
		"私はコンピューターを使いました":                            "私 は コンピューター を 使 いまし た",
		"ภาษาไทยง่ายมาก":                             "ภาษา ไทยง่ ายมา ก",
		"हिन्दी भाषा। می\u200cروم ❤\ufe0f 𠀀𠀁𠀂":       "हिन्दी भाषा । می\u200cروم ❤ 𠀀𠀁 𠀂",
	} {
		checkTokens(t, text, strings.Split(want, " "))
	}
}

// The fast paths read 8 and 16 bytes at a time; the references do not.
func TestAgainstReferences(t *testing.T) {
	reference := regexp.MustCompile(`[\pL\d]+(?:(?:[.,:/'’@_]|://)[\pL\d]+)*|\.+|[^\s\x{a0}]`)
	pieces := []string{" ", " ", " ", "a", "Zz", "word", "lengthy", "7", ".", ",", "://", "-", "[", "`", "{", "@", "_", "'", "/", "\n", "\t", "\x00", "É", "я", "ế", "’", "\u00a0", "\xff", "🙂"}
	rng := rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		var text string
		for variety, n := 4+rng.IntN(len(pieces)-3), rng.IntN(150); n > 0; n-- {
			text += pieces[rng.IntN(variety)]
		}
		checkTokens(t, text, reference.FindAllString(text, -1))

		var words, capitals int
		for field := range strings.FieldsSeq(text) {
			if strings.ContainsFunc(field, InWord) {
				words++
			}
		}
		for _, r := range text {
			if unicode.IsUpper(r) {
				capitals++
			}
		}
		if w, c := Count(text); w != words || c != capitals {
			t.Fatalf("Count(%q) = %d, %d; want %d, %d", text, w, c, words, capitals)
		}
		if got := Chars(text); got != utf8.RuneCountInString(text) {
			t.Fatalf("Chars(%q) = %d", text, got)
		}
		if got := string(AppendLower(nil, text)); got != strings.ToLower(text) {
			t.Fatalf("AppendLower(%q) = %q", text, got)
		}
	}
}

func TestTableMatchesDefinitions(t *testing.T) {
	for r := rune(0); int(r) < len(classTable{}); r += 7 {
		if got, want := classes().of(r), lookUp(r); got != want {
			t.Fatalf("%U has class %b, want %b", r, got, want)
		}
	}
}

func TestLines(t *testing.T) {
	got := slices.Collect(Lines("a\r\n \u3000\n\n b \nc"))
	if want := []Line{{"a", 0, 1}, {" b ", 9, 4}, {"c", 13, 5}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestClassifyEqualsItsPortableTwin(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	text := make([]byte, blockSize)
	for range 2000 {
		for i := range text {
			text[i] = byte(rng.Uint32())
		}
		var got, want block
		classify(&got, string(text))
		classifyPortably(&want, string(text))
		if got != want {
			t.Fatalf("%q gives %x, want %x", text, got, want)
		}
	}
}
