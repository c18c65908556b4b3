package bpe

import (
	"sync"

	"github.com/tiktoken-go/tokenizer/codec"
)

const (
	// GPT2Tokens is the number of GPT-2's ordinary tokens, and so the id of EndOfText.
	GPT2Tokens = 50256
	// EndOfText spells GPT-2's one special token.
	EndOfText = "<|endoftext|>"
)

// GPT2 returns GPT-2's model, which is built on first use.
var GPT2 = sync.OnceValue(func() *Model {
	source := codec.NewR50kBase()
	m := newModel(Vocabulary{Texts: make([]string, GPT2Tokens+1), Unknown: None}, GPT2Tokens)
	m.Texts[GPT2Tokens] = EndOfText
	m.plainBytes = true
	merger := NewMerger[uint32](m)
	var row []uint32
	for token := range uint32(GPT2Tokens) {
		text, err := source.Decode([]uint{uint(token)})
		if err != nil {
			panic("bpe: GPT-2's vocabulary is incomplete: " + err.Error())
		}
		m.Texts[token] = text
		if len(text) == 1 {
			m.Bytes[text[0]] = token
			continue
		}
		// The source lists no merges, but its tokens are in their order, so the
		// earlier merges leave two tokens: the pair that makes this one.
		row = merger.AppendPiece(row[:0], View(text))
		m.add(Merge{Left: row[0], Right: row[1], Merged: token})
	}
	return m
})
