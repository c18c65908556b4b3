package tokenizer_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/tiktoken-go/tokenizer/codec"

	"github.com/refinedweb-go/refinedweb/tokenizer"
)

func Example() {
	gpt2 := tokenizer.GPT2()
	ids := gpt2.Encode("Hello, world!")
	fmt.Println(ids, gpt2.Decode(ids[2:]))
	// Output: [15496 11 995 0]  world!
}

func TestGPT2MatchesTiktoken(t *testing.T) {
	reference, gpt2 := codec.NewR50kBase(), tokenizer.GPT2()
	texts := randomTexts(3, 600)
	for _, unit := range []string{"a", " ", "=", "0", "ab", "한", "a ", "\n "} {
		texts = append(texts, strings.Repeat(unit, 1023), strings.Repeat(unit, 1024), strings.Repeat(unit, 1025)+"x")
	}
	var group sync.WaitGroup
	for share := range slices.Chunk(texts, 200) {
		group.Go(func() {
			for _, text := range share {
				// tiktoken-go's pattern skips DEL, and knows Unicode 15 only.
				text = strings.Map(func(r rune) rune { return r % 0x10000 }, strings.ReplaceAll(text, "\x7f", "?"))
				want, _, _ := reference.Encode(text)
				got := gpt2.Append([]uint32{7}, text)[1:]
				if !slices.EqualFunc(got, want, func(a uint32, b uint) bool { return uint(a) == b }) || gpt2.Count(text) != len(want) || gpt2.Decode(got) != text {
					t.Errorf("%q gives %v, want %v", text, got, want)
					return
				}
			}
		})
	}
	group.Wait()
}

func TestAMillionCharactersInOneWord(t *testing.T) {
	for _, tok := range []*tokenizer.Tokenizer{tokenizer.GPT2(), parse(t, sentencePiece)} {
		for _, unit := range []string{"a", " ", "é"} {
			word := strings.Repeat(unit, 1_000_000)
			if testing.Short() {
				word = word[:10_000]
			}
			if !strings.HasSuffix(tok.Decode(tok.Encode(word)), word) {
				t.Errorf("a word of %q does not come back", unit)
			}
		}
	}
}

const sentencePiece = `{"added_tokens":[{"content":"</s>","special":true},{"content":"<b>"}],
"normalizer":{"type":"Sequence","normalizers":[{"type":"NFC"},{"type":"Prepend","prepend":"▁"},` + markSpaces + `]},
"pre_tokenizer":null,
"model":{"type":"BPE","byte_fallback":true,"unk_token":"?","ignore_merges":true,
"vocab":{"?":0,"▁":1,"a":2,"aa":3,"▁aa":4,"<":5,"/":6,"s":7,">":8,"</":9,"s>":10,"</s>":11,"<0xC3>":12,"<0xA9>":13},
"merges":["a a","▁ aa","< /","s >","</ s>"]}}`

func parse(t *testing.T, file string) *tokenizer.Tokenizer {
	t.Helper()
	tok, err := tokenizer.Parse([]byte(file))
	if err != nil {
		t.Fatal(err)
	}
	return tok
}

func TestSpecialTokensStayText(t *testing.T) {
	for _, tok := range []*tokenizer.Tokenizer{tokenizer.GPT2(), parse(t, sentencePiece)} {
		end, ok := tok.ID(tok.EndToken())
		ids := tok.Encode("aa" + tok.EndToken())
		if !ok || slices.Contains(ids, end) || !strings.HasSuffix(tok.Decode(ids), tok.EndToken()) {
			t.Errorf("%s has the id %d, and its spelling gives %v", tok.EndToken(), end, ids)
		}
	}
}

func TestASmallSentencePieceTokenizer(t *testing.T) {
	pairs := strings.Replace(sentencePiece, `["a a","▁ aa","< /","s >","</ s>"]`, `[ ["a","a"], ["▁","aa"] ]`, 1)
	for _, file := range []string{sentencePiece, "\uFEFF" + pairs} {
		tok := parse(t, file)
		if got, want := tok.Encode("aaa e\u0301<b>aa\xff"), []uint32{4, 2, 1, 12, 13, 14, 4, 0}; !slices.Equal(got, want) || tok.Size() != 15 {
			t.Errorf("got %v of %d, want %v", got, tok.Size(), want)
		}
	}
}

func TestCover(t *testing.T) {
	for _, c := range []struct {
		tok        *tokenizer.Tokenizer
		text, want string // a bar stands at each end of a span
	}{
		{tokenizer.GPT2(), "One two. |Three  four.| Five", " Three  four."},
		{tokenizer.GPT2(), "|A| b 한|국|어 hel|l|o", "A,국, hello"},
		{tokenizer.GPT2(), "a| |b", ""},
		{parse(t, sentencePiece), "e\u0301e\u0301 a |aa e\u0301| a", " aa é"},
	} {
		text := ""
		var spans []tokenizer.Span
		for i, part := range strings.Split(c.text, "|") {
			if i%2 == 1 {
				spans = append(spans, tokenizer.Span{Start: len(text), End: len(text) + len(part)})
			}
			text += part
		}
		ids := c.tok.Encode(text)
		var got []string
		for _, span := range c.tok.Cover(text, ids, spans) {
			got = append(got, c.tok.Decode(ids[span.Start:span.End]))
		}
		if strings.Join(got, ",") != c.want {
			t.Errorf("%s: covered %q, want %q", c.text, got, c.want)
		}
	}
}

func TestWhatIsLackingIsNamed(t *testing.T) {
	for _, c := range [][3]string{
		{`"BPE"`, `"Unigram"`, "model Unigram"},
		{`"NFC"`, `"Precompiled"`, "normalizer Precompiled"},
		{`"pre_tokenizer":null`, `"pre_tokenizer":{"type":"BertPreTokenizer"}`, "pre-tokenizer BertPreTokenizer"},
		{`"pre_tokenizer":null`, `"pre_tokenizer":` + split(`(?<=a)b`, "Isolated", false), "(?< is not supported"},
		{`"pre_tokenizer":null`, `"pre_tokenizer":` + split(`a`, "Sideways", false), "behavior Sideways"},
		{markSpaces, strings.Repeat(markSpaces+",", 3) + markSpaces, "64 times as long"},
		{`"ignore_merges":true`, `"dropout":0.1`, "dropout"},
		{`"ignore_merges":true`, `"end_of_word_suffix":"</w>"`, "end_of_word_suffix"},
		{`"ignore_merges":true`, `"continuing_subword_prefix":"##"`, "continuing_subword_prefix"},
		{`"a a"`, `"a b"`, "not in the vocabulary"},
		{`"a a"`, `"a"`, "not of two tokens"},
		{`"aa":3`, `"aa":2`, "two tokens have the id 2"},
		{`"aa":3`, `"aa":4000000000`, "ids must be below"},
		{`"model"`, `"modal"`, `no "model"`},
		{sentencePiece, "version https://git-lfs.github.com/spec/v1", "git lfs pull"},
		{sentencePiece, "\n\x0e\n\x05<unk>", "not a Hugging Face tokenizer.json"},
	} {
		_, err := tokenizer.Parse([]byte(strings.Replace(sentencePiece, c[0], c[1], 1)))
		if err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s: %v, want an error with %s", c[1], err, c[2])
		}
	}
}

func TestLoadTakesAFileOrItsFolder(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{writeFile(t, filepath.Join(dir, "tokenizer.json"), []byte(sentencePiece)), dir} {
		if tok, err := tokenizer.Load(name); err != nil || tok.Fingerprint() != parse(t, sentencePiece).Fingerprint() {
			t.Errorf("%s: %v", name, err)
		}
	}
	if _, err := tokenizer.Load("meta-llama/Llama-3.1-8B"); err == nil || !strings.Contains(err.Error(), "on this machine") {
		t.Errorf("a name on the hub gives %v", err)
	}
}

func FuzzParse(f *testing.F) {
	const text = "aaa é<b> </s> 12\n"
	f.Add(sentencePiece, text)
	for _, d := range designs() {
		f.Add(fmt.Sprintf(`{"added_tokens":[%s],"normalizer":%s,"pre_tokenizer":%s,"model":{"vocab":{"a":0,"Ġ":1,"Ġa":2},"merges":[["Ġ","a"]]}}`,
			addedTokens(), d.normalizer, d.preTokenizer), text)
	}
	f.Fuzz(func(t *testing.T, file, text string) {
		tok, err := tokenizer.Parse([]byte(file))
		if err != nil {
			return
		}
		ids := tok.Encode(text)
		if len(ids) > 0 && int(slices.Max(ids)) >= tok.Size() {
			t.Errorf("%v are not all below %d", ids, tok.Size())
		}
		if cached := tok.Encode(text); !slices.Equal(cached, ids) {
			t.Errorf("first %v, then %v", ids, cached)
		}
		if utf8.ValidString(text) {
			tok.Cover(text, ids, []tokenizer.Span{{End: len(text)}})
		}
	})
}
