package tokenizer

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"unicode/utf8"
)

// maxFileBytes is several times the largest tokenizer.json in use.
const maxFileBytes = 256 << 20

// Load reads a tokenizer.json, given its path or its folder's. The empty name
// and "gpt2" stand for the built-in [GPT2].
func Load(name string) (*Tokenizer, error) {
	if name == "" || name == gpt2Name {
		return GPT2(), nil
	}
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		name = filepath.Join(name, "tokenizer.json")
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, fmt.Errorf("a tokenizer is gpt2 or a tokenizer.json on this machine: %w", err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	t, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("tokenizer %s: %w", name, err)
	}
	return t, nil
}

// A fileSpec is the parts of a tokenizer.json that decide a document's ids.
type fileSpec struct {
	AddedTokens  []addedToken `json:"added_tokens"`
	Normalizer   *partSpec    `json:"normalizer"`
	PreTokenizer *partSpec    `json:"pre_tokenizer"`
	Model        *modelSpec   `json:"model"`
}

// A partSpec is any normalizer or pre-tokenizer. Each type reads its own fields.
type partSpec struct {
	Type             string      `json:"type"`
	Normalizers      []partSpec  `json:"normalizers"`
	PreTokenizers    []partSpec  `json:"pretokenizers"`
	Pattern          patternSpec `json:"pattern"`
	Content          string      `json:"content"`
	Prepend          string      `json:"prepend"`
	Behavior         string      `json:"behavior"`
	Invert           bool        `json:"invert"`
	Delimiter        string      `json:"delimiter"`
	IndividualDigits bool        `json:"individual_digits"`
	Replacement      string      `json:"replacement"`
	PrependScheme    string      `json:"prepend_scheme"`
	AddPrefixSpace   *bool       `json:"add_prefix_space"`
	UseRegex         *bool       `json:"use_regex"`
	Split            *bool       `json:"split"`
}

// A patternSpec holds a literal or a regular expression.
type patternSpec struct{ String, Regex string }

// Parse reads the contents of a tokenizer.json.
func Parse(data []byte) (*Tokenizer, error) {
	spec, err := decodeFile(data)
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256(data)
	t := &Tokenizer{fingerprint: hex.EncodeToString(sum[:]), special: map[string]uint32{}}
	if spec.Normalizer != nil {
		t.normalizers, err = appendNormalizer(nil, *spec.Normalizer)
		if err != nil {
			return nil, err
		}
	}
	if spec.PreTokenizer != nil {
		if err := t.preTokenizer.add(*spec.PreTokenizer); err != nil {
			return nil, err
		}
	}
	if err := t.loadVocabulary(spec.Model, spec.AddedTokens); err != nil {
		return nil, err
	}
	t.finish()
	return t, nil
}

func decodeFile(data []byte) (*fileSpec, error) {
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("it is over the limit of %d MiB", maxFileBytes>>20)
	}
	if bytes.HasPrefix(data, []byte("version https://git-lfs")) {
		return nil, errors.New("it is a Git LFS pointer: fetch the file itself, with git lfs pull")
	}
	if !utf8.Valid(data) {
		return nil, errors.New("it is not UTF-8 text: if it is compressed, unpack it, and in place of a .model file give the tokenizer.json")
	}
	var spec fileSpec
	err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), &spec)
	// Another kind of model has another kind of vocabulary, so its name comes before that error.
	if spec.Model != nil && spec.Model.Type != "BPE" && spec.Model.Type != "" {
		return nil, fmt.Errorf("the model %s is not supported, only BPE", spec.Model.Type)
	}
	if err != nil {
		return nil, fmt.Errorf("it is not a Hugging Face tokenizer.json: %w", err)
	}
	if spec.Model == nil {
		return nil, errors.New(`it is not a Hugging Face tokenizer.json: it has no "model"`)
	}
	return &spec, spec.Model.check()
}
