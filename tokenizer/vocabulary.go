package tokenizer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb/internal/bpe"
)

// A modelSpec is the model of a tokenizer.json.
type modelSpec struct {
	Type         string            `json:"type"`
	Vocab        map[string]uint32 `json:"vocab"`
	Merges       json.RawMessage   `json:"merges"`
	Unknown      *string           `json:"unk_token"`
	FuseUnknown  bool              `json:"fuse_unk"`
	ByteFallback bool              `json:"byte_fallback"`
	IgnoreMerges bool              `json:"ignore_merges"`
	Dropout      float64           `json:"dropout"`
	Prefix       string            `json:"continuing_subword_prefix"`
	Suffix       string            `json:"end_of_word_suffix"`
}

func (m *modelSpec) check() error {
	switch {
	case m.Merges == nil:
		return errors.New("the model has no merges, and only BPE is supported")
	case len(m.Vocab) == 0:
		return errors.New("the model has no vocabulary")
	case m.Dropout != 0:
		return errors.New("the model's dropout is not supported")
	case m.Prefix != "":
		return errors.New("the model's continuing_subword_prefix is not supported")
	case m.Suffix != "":
		return errors.New("the model's end_of_word_suffix is not supported")
	}
	return nil
}

// pairs returns the merges, which are written as ["a", "b"], or as "a b" in older files.
func (m *modelSpec) pairs() ([][]string, error) {
	var pairs [][]string
	if opening, _, _ := bytes.Cut(m.Merges, []byte(`"`)); bytes.Count(opening, []byte("[")) > 1 {
		err := json.Unmarshal(m.Merges, &pairs)
		return pairs, err
	}
	var lines []string
	err := json.Unmarshal(m.Merges, &lines)
	for _, line := range lines {
		if !strings.HasPrefix(line, "#version") {
			pairs = append(pairs, strings.Split(line, " "))
		}
	}
	return pairs, err
}

// byteSpellings gives the character that a byte-level vocabulary writes for each
// byte: itself if it prints in Latin-1, and otherwise the next from U+0100 on.
var byteSpellings, speltBytes = func() (spellings [256]rune, inverse map[rune]byte) {
	inverse = make(map[rune]byte, len(spellings))
	spare := rune(0x100)
	for b := range rune(len(spellings)) {
		spellings[b] = b
		if b <= ' ' || 0x7f <= b && b <= 0xa0 || b == 0xad {
			spellings[b] = spare
			spare++
		}
		inverse[spellings[b]] = byte(b)
	}
	return spellings, inverse
}()

// unspell returns the bytes that a token of a byte-level vocabulary stands for.
// If it holds other characters, no piece can equal it.
func unspell(token string) (text string, ok bool) {
	var room [64]byte
	out := room[:0]
	for _, r := range token {
		b := byte(r)
		if r > 0xff || byteSpellings[b] != r {
			b, ok = speltBytes[r]
			if !ok {
				return token, false
			}
		}
		out = append(out, b)
	}
	return string(out), true
}

// A vocabulary is a model on its way from a file's spellings to package bpe.
type vocabulary struct {
	bpe.Vocabulary
	spec      *modelSpec
	byteLevel bool
	ordinary  map[string]uint32 // by text, the tokens that a piece can equal
	reserved  map[uint32]bool   // tokens that no merge may make or use
}

func (t *Tokenizer) loadVocabulary(spec *modelSpec, added []addedToken) error {
	v := &vocabulary{spec: spec, byteLevel: t.preTokenizer.byteLevel, reserved: map[uint32]bool{}}
	if err := v.readTokens(); err != nil {
		return err
	}
	if err := v.readSymbols(); err != nil {
		return err
	}
	if err := v.readMerges(added); err != nil {
		return err
	}
	if err := t.addTokens(v, added); err != nil {
		return err
	}
	t.wholePieces = v.ordinary
	var err error
	t.model, err = bpe.New(v.Vocabulary)
	return err
}

func (v *vocabulary) readTokens() error {
	size := uint32(0)
	for token, id := range v.spec.Vocab {
		if id >= bpe.MaxTokens {
			return fmt.Errorf("the token %q has the id %d, and ids must be below %d", token, id, bpe.MaxTokens)
		}
		size = max(size, id+1)
	}
	v.Texts = make([]string, size)
	if v.spec.IgnoreMerges {
		v.ordinary = make(map[string]uint32, len(v.spec.Vocab))
	}
	for token, id := range v.spec.Vocab {
		if token == "" {
			return errors.New("the vocabulary has an empty token")
		}
		if v.Texts[id] != "" {
			return fmt.Errorf("two tokens have the id %d", id)
		}
		text, reachable := token, true
		if v.byteLevel {
			text, reachable = unspell(token)
		}
		v.Texts[id] = text
		if reachable && v.spec.IgnoreMerges {
			v.ordinary[text] = id
		}
	}
	return nil
}

// find returns the id of a token as the file spells it, or bpe.None.
func (v *vocabulary) find(token string) uint32 {
	if id, ok := v.spec.Vocab[token]; ok {
		return id
	}
	return bpe.None
}

// readSymbols finds the tokens that a piece starts as.
func (v *vocabulary) readSymbols() error {
	v.Unknown, v.FuseUnknown = bpe.None, v.spec.FuseUnknown
	if v.spec.Unknown != nil {
		v.Unknown = v.find(*v.spec.Unknown)
		if v.Unknown == bpe.None && !v.byteLevel {
			return fmt.Errorf("the unk_token %q is not in the vocabulary", *v.spec.Unknown)
		}
		v.reserved[v.Unknown] = true
	}
	for b := range v.Bytes {
		switch {
		case v.byteLevel:
			v.Bytes[b] = v.find(string(byteSpellings[b]))
		case v.spec.ByteFallback:
			v.Bytes[b] = v.find(fmt.Sprintf("<0x%02X>", b))
			if id := v.Bytes[b]; id != bpe.None {
				v.Texts[id] = string([]byte{byte(b)})
				v.reserved[id] = true
			}
		default:
			v.Bytes[b] = bpe.None
		}
	}
	if v.byteLevel {
		if v.spec.ByteFallback && v.find("<0xC4>") != bpe.None {
			return errors.New("byte_fallback is not supported together with ByteLevel")
		}
		return nil
	}
	v.Characters = map[rune]uint32{}
	for token, id := range v.spec.Vocab {
		if r, size := utf8.DecodeRuneInString(token); size > 0 && size == len(token) {
			v.Characters[r] = id
		}
	}
	return nil
}

// readMerges leaves out the merges that would turn text into a special token.
func (v *vocabulary) readMerges(added []addedToken) error {
	special := map[uint32]bool{}
	for _, token := range added {
		if id := v.find(token.Content); token.Special && id != bpe.None {
			special[id] = true
			delete(v.ordinary, v.Texts[id])
		}
	}
	pairs, err := v.spec.pairs()
	if err != nil {
		return fmt.Errorf("the model's merges: %w", err)
	}
	v.Merges = make([]bpe.Merge, 0, len(pairs))
	for _, pair := range pairs {
		if len(pair) != 2 {
			return fmt.Errorf("the merge %q is not of two tokens", pair)
		}
		merge := bpe.Merge{Left: v.find(pair[0]), Right: v.find(pair[1]), Merged: v.find(pair[0] + pair[1])}
		switch {
		case merge.Left == bpe.None || merge.Right == bpe.None || merge.Merged == bpe.None:
			return fmt.Errorf("the merge %q has a token that is not in the vocabulary", pair)
		case special[merge.Merged]:
		case v.reserved[merge.Left] || v.reserved[merge.Right] || v.reserved[merge.Merged]:
			return fmt.Errorf("the merge %q is not supported: it has a fallback token", pair)
		default:
			v.Merges = append(v.Merges, merge)
		}
	}
	return nil
}

// addTokens gives each added token its id. As in Hugging Face's library, that is
// the model's id for it or else the next free one, whatever the file says.
func (t *Tokenizer) addTokens(v *vocabulary, added []addedToken) error {
	next := uint32(len(v.spec.Vocab))
	given := map[string]uint32{}
	for i := range added {
		token := &added[i]
		if token.Content == "" {
			continue
		}
		id, ok := given[token.Content]
		if !ok {
			id = v.find(token.Content)
		}
		if id == bpe.None {
			id = next
			next++
			if int(id) == len(v.Texts) {
				v.Texts = append(v.Texts, "")
			}
			if v.Texts[id] != "" {
				return fmt.Errorf("the added token %q would take the id %d of another token", token.Content, id)
			}
			v.Texts[id] = token.Content
		}
		token.id = id
		given[token.Content] = id
		t.seek(token)
	}
	return nil
}

// seek makes the tokenizer look for an added token.
func (t *Tokenizer) seek(token *addedToken) {
	if token.Special {
		t.special[token.Content] = token.id
	}
	spelling := []byte(token.Content)
	if !token.Normalized {
		t.rawTokens.add(spelling, token)
		return
	}
	for _, edit := range t.normalizers {
		spelling = edit(new([]byte), spelling)
	}
	if len(spelling) > 0 {
		t.normalTokens.add(spelling, token)
	}
}
