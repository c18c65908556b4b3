// Package tokenizer turns text into the token ids of a language model.
//
// GPT-2 is built in. [Load] reads any other from a Hugging Face tokenizer.json of
// the BPE families: byte-level (GPT-NeoX, Llama 3, Qwen, OLMo, Falcon, DeepSeek),
// and SentencePiece-style with byte fallback (Llama 2, Mistral, Gemma). A file
// with a part that this package lacks is refused, with that part's name.
//
// The ids are those that Hugging Face's library gives for a whole document with
// add_special_tokens=False and encode_special_tokens=True. That is, nothing is
// put before or after the text, nothing is truncated or padded, and the spelling
// of a special token, such as <|endoftext|>, is encoded as the text that it is.
package tokenizer

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/refinedweb-go/refinedweb/internal/bpe"
)

// CacheBytes is the size of the cache of words that each goroutine borrows while
// it is inside a call. A tokenizer keeps up to two a core for later calls.
const CacheBytes = bpe.CacheBytes

// A Tokenizer encodes text, in time linear in its length. It is safe for concurrent use.
type Tokenizer struct {
	// The parts, in the order in which they see a text.
	rawTokens    addedTokens
	normalizers  []edit
	normalTokens addedTokens
	preTokenizer preTokenizer
	wholePieces  map[string]uint32 // if not nil, pieces that are one token whatever the merges say
	model        *bpe.Model

	special     map[string]uint32
	fingerprint string

	cuts     *bpe.CutTable
	encoders bpe.Pool[encoder]
}

// GPT2 returns the built-in tokenizer of GPT-2.
func GPT2() *Tokenizer { return gpt2() }

const gpt2Name = "gpt2"

var gpt2 = sync.OnceValue(func() *Tokenizer {
	t := &Tokenizer{
		model:       bpe.GPT2(),
		special:     map[string]uint32{bpe.EndOfText: bpe.GPT2Tokens},
		fingerprint: gpt2Name,
	}
	if err := t.preTokenizer.add(partSpec{Type: "ByteLevel"}); err != nil {
		panic("tokenizer: " + err.Error())
	}
	t.finish()
	return t
})

// finish makes a tokenizer that has its parts ready to encode.
func (t *Tokenizer) finish() {
	t.cuts = t.findCuts()
	t.encoders.New = t.newEncoder
}

// Append appends the ids of text to dst. It may write to all of dst's spare
// capacity. A run of bytes that are not UTF-8 counts as one U+FFFD.
func (t *Tokenizer) Append(dst []uint32, text string) []uint32 {
	e := t.encoders.Get()
	defer t.encoders.Put(e)
	return e.appendText(dst, text)
}

// Encode returns the ids of text.
func (t *Tokenizer) Encode(text string) []uint32 {
	e := t.encoders.Get()
	defer t.encoders.Put(e)
	return slices.Clone(e.encodeText(text))
}

// Count returns the number of tokens in text.
func (t *Tokenizer) Count(text string) int {
	e := t.encoders.Get()
	defer t.encoders.Put(e)
	return len(e.encodeText(text))
}

// Decode returns the text that ids stand for, which is the encoded text as the
// tokenizer normalised it, with any space that it put in front. Ids outside the
// vocabulary give nothing.
func (t *Tokenizer) Decode(ids []uint32) string {
	var text strings.Builder
	for _, id := range ids {
		text.WriteString(t.textOf(id))
	}
	if t.model.Characters != nil {
		return strings.ReplaceAll(text.String(), spaceMark, " ")
	}
	return text.String()
}

// spaceMark is how SentencePiece writes a space.
const spaceMark = "▁"

func (t *Tokenizer) textOf(id uint32) string {
	if id >= uint32(t.Size()) {
		return ""
	}
	return t.model.Texts[id]
}

// Size returns the size of the vocabulary: every id is below it.
func (t *Tokenizer) Size() int { return len(t.model.Texts) }

// ID returns the id of the special token with this spelling, or else of the
// ordinary token that stands for this text.
func (t *Tokenizer) ID(token string) (id uint32, ok bool) {
	if id, ok := t.special[token]; ok {
		return id, true
	}
	i := slices.Index(t.model.Texts, token)
	return uint32(max(i, 0)), i >= 0 && token != ""
}

// endTokens are the usual spellings of the token between two documents.
var endTokens = []string{bpe.EndOfText, "<|end_of_text|>", "</s>", "<eos>", "<｜end▁of▁sentence｜>", "<|END_OF_TEXT|>"}

// EndToken returns the spelling of the special token that ends a document, or ""
// if the tokenizer has none of the usual ones. A tokenizer.json does not name it.
func (t *Tokenizer) EndToken() string {
	for _, token := range endTokens {
		if _, ok := t.special[token]; ok {
			return token
		}
	}
	return ""
}

// Fingerprint identifies the tokenizer: "gpt2", or the SHA-256 of its file.
func (t *Tokenizer) Fingerprint() string { return t.fingerprint }

// String describes the tokenizer for a report.
func (t *Tokenizer) String() string {
	if t.fingerprint == gpt2Name {
		return "GPT-2"
	}
	return fmt.Sprintf("%d tokens, SHA-256 %s", t.Size(), t.fingerprint)
}
