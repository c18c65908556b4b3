package tokenizer_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"github.com/klauspost/compress/zstd"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
)

var fragments = strings.Split("the~The~THE~of~don't~it's~WE'LL~'~'re~'ſ~Résumé~re\u0301sume\u0301~İ~ΟΔΟΣ~Привет~мир~한국어~\u1112\u1161\u11ab~"+
	"漢字~です~か\u3099~தமிழ்~\u0bc6\u0bbe~हिन्दी~\u0958~العربية~😀~👩‍🔬~≠~<\u0338~ﬁ~㎏~½~²~٣~2024~3.14~007~$~+~==~--~...~/~«~»~。~_~aaaa~"+
	"camelCaseName~java.lang.String~(x);~ ~ ~ ~ ~ ~  ~    ~\n~\n\n~\r\n~\t~\u00a0~\u3000~\u0085~\u2028~\u200b~\u0301~\u0323~\u0345~\u1abf~"+
	"\U00010041\u0301~\x00~\x1f~\x7f~▁~Ġ~<0x41>~<|endoftext|>~<s>~</s>~<eos>~<unk>~<think>~<td>~[left]~[right]~word~|||IP_ADDRESS|||", "~")

// randomText mixes characters from all over Unicode with what tokenizers treat specially.
func randomText(rng *rand.Rand) string {
	var b strings.Builder
	for range rng.IntN(1 << rng.IntN(9)) {
		switch rng.IntN(12) {
		case 0:
			b.WriteRune(rng.Int32N(1 << (7 + rng.IntN(12))))
		case 1:
			for range rng.IntN(1 << rng.IntN(8)) {
				b.WriteByte("etaoinshrdlu"[rng.IntN(12)])
			}
		case 2:
			b.WriteString(strings.Repeat(fragments[rng.IntN(len(fragments))], rng.IntN(1<<rng.IntN(8))))
		default:
			b.WriteString(fragments[rng.IntN(len(fragments))])
		}
	}
	return b.String()
}

func randomTexts(seed uint64, n int) []string {
	rng := rand.New(rand.NewPCG(seed, 1))
	texts := make([]string, n)
	for i := range texts {
		texts[i] = randomText(rng)
	}
	return texts
}

// everyCharacter puts each character among others of several classes, and between
// two accents that are out of order. Of the code points that are private, or that
// Unicode has not given out, it takes a few.
func everyCharacter() (texts []string) {
	var b strings.Builder
	for r := range rune(unicode.MaxRune + 1) {
		if unicode.In(r, unicode.Cn, unicode.Co) && r%61 != 0 {
			continue
		}
		b.WriteString(strings.ReplaceAll("a#1#.#b #\u0345#\u0334 ", "#", string(r)))
		if b.Len() > 8<<10 {
			texts = append(texts, b.String())
			b.Reset()
		}
	}
	return append(texts, b.String())
}

// readTexts returns the texts of a file, after the given stages.
func readTexts(tb testing.TB, path string, stages ...refinedweb.Stage) (texts []string) {
	keep := refinedweb.SinkFunc(func(doc refinedweb.Document) error {
		texts = append(texts, doc.Text)
		return nil
	})
	if _, err := refinedweb.New(stages...).Run(tb.Context(), corpus.Read(path), keep); err != nil {
		tb.Fatal(err)
	}
	return texts
}

// publishedFiles copies the tokenizers of $REFINEDWEB_DATA/tokenizers, and of the
// folder $REFINEDWEB_TOKENIZERS, to where the test may write beside them.
func publishedFiles(tb testing.TB) (paths []string) {
	sources, _ := filepath.Glob(testkit.Data(tb, "tokenizers/*.json*"))
	if dir := os.Getenv("REFINEDWEB_TOKENIZERS"); dir != "" {
		more, _ := filepath.Glob(filepath.Join(dir, "*.json"))
		sources = append(sources, more...)
	}
	dir := tb.TempDir()
	for _, source := range sources {
		data, err := os.ReadFile(source)
		name, compressed := strings.CutSuffix(filepath.Base(source), ".zst")
		if compressed && err == nil {
			data, err = zstd.DecodeTo(nil, data)
		}
		if err != nil {
			tb.Fatal(err)
		}
		paths = append(paths, writeFile(tb, filepath.Join(dir, name), data))
	}
	return paths
}

func writeFile(tb testing.TB, path string, data []byte) string {
	if err := os.WriteFile(path, data, 0o666); err != nil {
		tb.Fatal(err)
	}
	return path
}
