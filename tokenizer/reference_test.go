package tokenizer_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
	"github.com/refinedweb-go/refinedweb/tokenizer"
)

var thorough = flag.Bool("thorough", false, "compare all texts and characters with Hugging Face, which takes minutes")

// huggingFace runs testdata/reference.py, and returns what it prints.
func huggingFace(tb testing.TB, mode string, texts, tokenizers []string) string {
	data, _ := json.Marshal(texts)
	args := []string{"testdata/reference.py", mode, writeFile(tb, filepath.Join(tb.TempDir(), "texts.json"), data)}
	out, err := testkit.Python(tb, []string{"tokenizers"}, append(args, tokenizers...)...).Output()
	if err != nil {
		tb.Fatal(err)
	}
	return string(out)
}

// compare checks each tokenizer against the ids that huggingFace wrote beside it.
func compare(t *testing.T, texts, tokenizers []string) {
	for _, path := range tokenizers {
		t.Run(filepath.Base(path), func(t *testing.T) {
			tok, err := tokenizer.Load(path)
			if err != nil {
				t.Fatal(err)
			}
			var want [][]uint32
			data, _ := os.ReadFile(path + ".ids")
			if err := json.Unmarshal(data, &want); err != nil {
				t.Fatal(err)
			}
			for i, text := range texts {
				checkIDs(t, tok, tok.Encode(text), want[i])
			}
		})
	}
}

func checkIDs(t *testing.T, tok *tokenizer.Tokenizer, got, want []uint32) {
	t.Helper()
	if slices.Equal(got, want) {
		return
	}
	at := 0
	for at < min(len(got), len(want)) && got[at] == want[at] {
		at++
	}
	around := func(ids []uint32) (texts []string) {
		for _, id := range ids[max(at-4, 0):min(at+8, len(ids))] {
			texts = append(texts, tok.Decode([]uint32{id}))
		}
		return texts
	}
	t.Fatalf("token %d differs:\n got %+q\nwant %+q", at, around(got), around(want))
}

func TestPublishedTokenizersMatchHuggingFace(t *testing.T) {
	if testing.Short() {
		t.Skip()
	}
	files := publishedFiles(t)
	all := slices.Concat(randomTexts(1, 5000), everyCharacter())
	for _, name := range []string{"shards/c4.json.gz", "shards/dolma-cc.jsonl.gz", "shards/redpajama-stack*", "language/flores.jsonl.gz"} {
		all = append(all, readTexts(t, testkit.Data(t, name))...)
	}
	var texts []string
	for i, text := range all {
		if *thorough || i%20 == 0 {
			texts = append(texts, text)
		}
	}
	huggingFace(t, "encode", texts, files)
	compare(t, texts, files)
}

const (
	llama3Pattern = `(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`
	byteLevel     = `{"type":"ByteLevel","add_prefix_space":false,"trim_offsets":true,"use_regex":true}`
	bytesOnly     = `{"type":"ByteLevel","add_prefix_space":false,"trim_offsets":true,"use_regex":false}`
	markSpaces    = `{"type":"Replace","pattern":{"String":" "},"content":"▁"}`
	fallback      = `"byte_fallback":true,"unk_token":"<unk>","fuse_unk":true`
)

func split(regex, behavior string, invert bool) string {
	quoted, _ := json.Marshal(regex)
	return fmt.Sprintf(`{"type":"Split","pattern":{"Regex":%s},"behavior":%q,"invert":%t}`, quoted, behavior, invert)
}

func steps(parts ...string) string {
	return `{"type":"Sequence","pretokenizers":[` + strings.Join(parts, ",") + `]}`
}

func metaspace(scheme string, split bool) string {
	return fmt.Sprintf(`{"type":"Metaspace","replacement":"▁","prepend_scheme":%q,"split":%t}`, scheme, split)
}

// A design is a tokenizer.json without its vocabulary.
type design struct{ normalizer, preTokenizer, model string }

func designs() map[string]design {
	all := map[string]design{
		"prefix-space": {`{"type":"NFKC"}`, `{"type":"ByteLevel","add_prefix_space":true,"trim_offsets":true}`, ""},
		"llama3":       {"null", steps(split(llama3Pattern, "Isolated", false), bytesOnly), `"ignore_merges":true`},
		"olmo2":        {`{"type":"NFC"}`, steps(split(llama3Pattern, "Removed", true), bytesOnly), ""},
		"starcoder":    {`{"type":"NFD"}`, steps(`{"type":"Digits","individual_digits":true}`, byteLevel), ""},
		"bloom":        {`{"type":"NFKD"}`, steps(split(` ?[^(\s|[.,!?…。，、।۔،])]+`, "Isolated", false), bytesOnly), ""},
		"no-pattern":   {"null", bytesOnly, ""},
		"late-prefix":  {"null", steps(`{"type":"WhitespaceSplit"}`, `{"type":"ByteLevel","add_prefix_space":true,"trim_offsets":true}`), ""},
		"line-ends":    {"null", steps(split(`\s+$`, "Isolated", false), split(`\d{1,3}(?=\d)|\s?[!-/:-~]+|[\u4e00-\u9fa5]+?`, "Isolated", false), bytesOnly), ""},
		"falcon": {"null", steps(`{"type":"Punctuation","behavior":"Contiguous"}`, byteLevel,
			`{"type":"Digits","individual_digits":false}`, split(`[0-9][0-9][0-9]`, "Isolated", false)), ""},

		"llama2":     {`{"type":"Sequence","normalizers":[{"type":"Prepend","prepend":"▁"},` + markSpaces + `]}`, "null", fallback},
		"mistral":    {"null", metaspace("first", false), fallback},
		"metaspace":  {`{"type":"Replace","pattern":{"Regex":" {2,}"},"content":" "}`, metaspace("always", true), fallback},
		"no-prefix":  {`{"type":"Replace","pattern":{"String":"\r\n"},"content":""}`, metaspace("never", true), fallback},
		"fused-unk":  {markSpaces, "null", `"unk_token":"<unk>","fuse_unk":true`},
		"single-unk": {"null", `{"type":"CharDelimiterSplit","delimiter":" "}`, `"unk_token":"<unk>"`},
		"no-unk":     {"null", metaspace("always", true), ""},
	}
	for _, behavior := range []string{"Removed", "MergedWithPrevious", "MergedWithNext", "Contiguous"} {
		all[behavior] = design{"null", steps(split(`[\s.e]|th`, behavior, false), bytesOnly), ""}
		all[behavior+"-inverted"] = design{"null", steps(split(`[\s.e]|th`, behavior, true), bytesOnly), ""}
	}
	return all
}

// addedTokens returns added tokens of every kind.
func addedTokens() string {
	var tokens []string
	for _, token := range [][2]string{
		{"<|endoftext|>", "special"}, {"<s>", "special normalized"}, {"endof", ""}, {"<think>", ""}, {"<t", "normalized"},
		{"[left]", "lstrip"}, {"[right]", "rstrip normalized"}, {"word", "single_word"}, {"     ", "normalized"}, {"ﬁ", "normalized"},
	} {
		fields := fmt.Sprintf(`{"id":0,"content":%q`, token[0])
		for _, flag := range []string{"special", "normalized", "lstrip", "rstrip", "single_word"} {
			fields += fmt.Sprintf(`,%q:%t`, flag, strings.Contains(token[1], flag))
		}
		tokens = append(tokens, fields+"}")
	}
	return strings.Join(tokens, ",")
}

// Hugging Face trains a small tokenizer of each design, so this needs no data.
func TestEveryDesignMatchesHuggingFace(t *testing.T) {
	if testing.Short() {
		t.Skip()
	}
	texts := randomTexts(2, 200)
	if *thorough {
		texts = append(randomTexts(2, 2000), everyCharacter()...)
	}
	dir := t.TempDir()
	var files []string
	for name, d := range designs() {
		model := strings.TrimSuffix(`"type":"BPE","vocab":{},"merges":[],`+d.model, ",")
		spec := fmt.Sprintf(`{"added_tokens":[%s],"normalizer":%s,"pre_tokenizer":%s,"model":{%s}}`, addedTokens(), d.normalizer, d.preTokenizer, model)
		files = append(files, writeFile(t, filepath.Join(dir, name), []byte(spec)))
	}
	huggingFace(t, "train", texts, files)
	compare(t, texts, files)
}
