package pattern

import (
	"encoding/json"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
)

// randomSource returns an expression that package regexp reads as Oniguruma does.
func randomSource(rng *rand.Rand, depth int) string {
	if depth == 0 {
		atoms := []string{"a", "b", "é", " ", `\p{L}`, `[^ab]`, `[a ]`, `.`, `(?i:a)`, `\P{L}`, `\n`}
		return atoms[rng.IntN(len(atoms))] + []string{"", "", "+", "{1,2}", "+?"}[rng.IntN(5)]
	}
	left, right := randomSource(rng, depth-1), randomSource(rng, rng.IntN(depth))
	return []string{left + right, "(" + left + "|" + right + ")", "(?:" + left + ")?" + right, left + "(" + right + ")*"}[rng.IntN(4)]
}

func randomText(rng *rand.Rand) (text []byte) {
	for range rng.IntN(12) {
		text = utf8.AppendRune(text, []rune("aabA é\n𝐀\u00a0")[rng.IntN(9)])
	}
	return text
}

func findAll(p *Pattern, text []byte, base int) (matches [][]int) {
	for done := 0; ; {
		start, end := p.Find(text[done:])
		if start == end {
			return matches
		}
		matches = append(matches, []int{base + done + start, base + done + end})
		done += end
	}
}

func TestMatchesAreThoseOfPackageRegexp(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 150 {
		source := randomSource(rng, rng.IntN(4))
		p, err := Compile(source)
		if err != nil {
			t.Fatal(source, err)
		}
		reference := regexp.MustCompile(source)
		for range 100 {
			text := randomText(rng)
			if got, want := findAll(p, text, 0), reference.FindAllIndex(text, -1); !slices.EqualFunc(got, want, slices.Equal) {
				t.Fatalf("%s in %q: %v, want %v", source, text, got, want)
			}
		}
	}
}

func TestCutsChangeNoMatch(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	var tried [Boundary + 1]int
	for range 100 {
		source := randomSource(rng, rng.IntN(3)) + []string{"", `(?!\S)`, `(?=a)`, `$`, `|\s+`}[rng.IntN(5)]
		p, err := Compile(source)
		if err != nil {
			t.Fatal(source, err)
		}
		cuts := p.Cuts()
		for range 100 {
			text := randomText(rng)
			whole := findAll(p, text, 0)
			for at := 1; at < len(text); at++ {
				cut := cuts[text[at-1]][text[at]]
				tried[cut]++
				halves := append(findAll(p, text[:at], 0), findAll(p, text[at:], at)...)
				if cut != Crossed && !slices.EqualFunc(halves, whole, slices.Equal) || cut == Boundary && !slices.Contains(slices.Concat(whole...), at) {
					t.Fatalf("%s in %q at %d: cut %d, with the matches %v and %v", source, text, at, cut, whole, halves)
				}
			}
		}
	}
	if slices.Min(tried[:]) < 1000 {
		t.Errorf("the kinds of cut were tried %v times", tried)
	}
}

func TestWhatIsLackingIsNamed(t *testing.T) {
	for source, want := range map[string]string{
		`(?<=a)b`: "(?<", `^a`: "^", `\ba`: `\b`, `\w+`: `\w`, `\p{Emoji}`: `\p{Emoji}`, `[\p{L}&&[^a]]`: "&&", `[[:alpha:]]`: "[:",
		`a++`: "++", `a(?!bc)`: "lookahead", `a*`: "empty", `(a`: "missing closing", `a{,2}`: "{,", `(a|b)*a(a|b){12}`: "too complex", `a\`: "backslash",
	} {
		if _, err := Compile(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want an error with %s", source, err, want)
		}
	}
}

// oniguruma prints, for each class, its members as one string.
const oniguruma = `
import json, sys
from tokenizers import Regex, normalizers
every = "".join(map(chr, [*range(0xd800), *range(0xe000, 0x110000)]))
keep = lambda c: normalizers.Replace(Regex("[^" + c + "]+"), "").normalize_str
known = keep("[^\\p{Cn}\\p{Co}]")(every)
assert not keep("".join(sys.argv[1:]))(keep("\\p{Cn}\\p{Co}")(every))
print(json.dumps([keep(c)(known) for c in sys.argv[1:]]))
`

func TestClassesMatchHuggingFaceOnEveryCodePoint(t *testing.T) {
	if testing.Short() {
		t.Skip()
	}
	classes := []string{`\s`, `\d`}
	for _, name := range properties {
		classes = append(classes, `\p{`+name+`}`)
	}
	out, err := testkit.Python(t, []string{"tokenizers"}, append([]string{"-c", oniguruma}, classes...)...).Output()
	var want []string
	if err != nil || json.Unmarshal(out, &want) != nil {
		t.Fatal(err)
	}
	for i, class := range classes {
		p, err := Compile(class)
		if err != nil {
			t.Fatal(err)
		}
		isMember := make([]bool, unicode.MaxRune+1)
		for _, r := range want[i] {
			isMember[r] = true
		}
		var encoded []byte
		for r, want := range isMember {
			encoded = utf8.AppendRune(encoded[:0], rune(r))
			if got := p.Match(encoded) > 0; got != want && utf8.ValidRune(rune(r)) {
				t.Fatalf("%s matches %U: %t", class, r, got)
			}
		}
	}
}
