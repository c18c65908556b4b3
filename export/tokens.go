package export

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus/tokenfile"
	"github.com/refinedweb-go/refinedweb/internal/spanfield"
	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/sample"
	"github.com/refinedweb-go/refinedweb/tokenizer"
)

const (
	// spansTag marks a document that has a list of masked spans.
	spansTag = "spans"
	// Counters of the tokens that a loss mask hides, and of the documents whose spans found none.
	maskedTokens      = "masked_tokens"
	unmaskedDocuments = "documents_with_unmasked_spans"
)

// A tokenFormat writes token files. A record is the length of a document's tokens
// in bytes, as a uvarint; those tokens; and its loss mask, if it has spans.
type tokenFormat struct {
	tokenizer  *tokenizer.Tokenizer
	files      tokenfile.Config
	start, end []uint32 // one id or none
}

func (e *Export) newTokenFormat() (f *tokenFormat, err error) {
	c := e.config
	e.output.StartToken = c.StartToken
	e.output.EndToken = cmp.Or(c.EndToken, e.tokenizer.EndToken())
	if e.output.EndToken == "" {
		return nil, errors.New("the tokenizer has none of the usual tokens for the end of a document: give its spelling as the end token (--end-token), or none")
	}
	if c.Format == string(tokenfile.Nanotron) {
		e.output.TokenizerName = cmp.Or(c.TokenizerName, nameOf(c.Tokenizer))
	}
	f = &tokenFormat{
		tokenizer: e.tokenizer,
		files:     tokenfile.Config{Format: tokenfile.Format(c.Format), Width: tokenfile.Width(e.tokenizer.Size()), Tokenizer: e.output.TokenizerName},
	}
	f.start, err = idOf(e.tokenizer, e.output.StartToken)
	if err != nil {
		return nil, err
	}
	f.end, err = idOf(e.tokenizer, e.output.EndToken)
	if err != nil {
		return nil, err
	}
	return f, f.files.Validate()
}

// nameOf returns the name by which Hugging Face loads the tokenizer at a path.
func nameOf(path string) string {
	if filepath.Base(path) == "tokenizer.json" {
		path = filepath.Dir(path)
	}
	return cmp.Or(filepath.ToSlash(path), "gpt2")
}

func idOf(tok *tokenizer.Tokenizer, spelling string) ([]uint32, error) {
	if spelling == "" || spelling == NoToken {
		return nil, nil
	}
	id, ok := tok.ID(spelling)
	if !ok {
		return nil, fmt.Errorf("the tokenizer has no token that is spelt %q", spelling)
	}
	return []uint32{id}, nil
}

// String describes the files for a report.
func (f *tokenFormat) String() string {
	var about strings.Builder
	fmt.Fprintf(&about, "%s, with little-endian tokens of %d bits", f.files.Format, 8*f.files.Width)
	for _, id := range f.start {
		fmt.Fprintf(&about, "; %d before each document", id)
	}
	for _, id := range f.end {
		fmt.Fprintf(&about, "; %d after each document", id)
	}
	return about.String()
}

var idBuffers = sync.Pool{New: func() any { return new([]uint32) }}

func (f *tokenFormat) Pack(doc refinedweb.Document, notes *refinedweb.Notes) (sample.Record, error) {
	buffer := idBuffers.Get().(*[]uint32)
	defer idBuffers.Put(buffer)
	ids := append((*buffer)[:0], f.start...)
	ids = f.tokenizer.Append(ids, doc.Text)
	ids = append(ids, f.end...)
	*buffer = ids

	size := len(ids) * f.files.Width
	record := sample.Record{Tokens: int64(len(ids)), Bytes: int64(size)}
	record.Data = binary.AppendUvarint(make([]byte, 0, binary.MaxVarintLen64+size), uint64(size))
	record.Data = tokenfile.Append(record.Data, ids, f.files.Width)

	value, ok := doc.Fields.Get(spanfield.Characters)
	switch {
	case !ok:
	case f.files.Format == tokenfile.Nanotron:
		loss, err := f.lossMask(doc.Text, ids, value)
		if err != nil {
			return record, fmt.Errorf("%s: %w", spanfield.Characters, err)
		}
		notes.Count(maskedTokens, int64(bytes.Count(loss, []byte{0})))
		record.Data = append(record.Data, loss...)
		record.Tags = []string{spansTag}
	case strings.ContainsAny(value, "0123456789"):
		notes.Count(unmaskedDocuments, 1)
	}
	return record, nil
}

// lossMask returns a byte for each token, which is 0 if it holds any of the
// spans' text; or nothing, if there are no spans.
func (f *tokenFormat) lossMask(text string, ids []uint32, value string) ([]byte, error) {
	spans, err := parseSpans(text, value)
	if len(spans) == 0 {
		return nil, err
	}
	loss := bytes.Repeat([]byte{1}, len(ids))
	for _, span := range f.tokenizer.Cover(text, ids[len(f.start):len(ids)-len(f.end)], spans) {
		clear(loss[len(f.start):][span.Start:span.End])
	}
	return loss, nil
}

// parseSpans turns a list of ranges of code points into ranges of bytes.
func parseSpans(text, value string) ([]tokenizer.Span, error) {
	var ranges [][]int
	if err := json.Unmarshal([]byte(value), &ranges); err != nil {
		return nil, fmt.Errorf("it is not a list of [start, end]: %w", err)
	}
	offset, characters := 0, 0
	seek := func(character int) int {
		for ; characters < character && offset < len(text); characters++ {
			_, size := utf8.DecodeRuneInString(text[offset:])
			offset += size
		}
		return offset
	}
	spans := make([]tokenizer.Span, len(ranges))
	for i, r := range ranges {
		if len(r) != 2 || r[0] < characters || r[1] < r[0] {
			return nil, fmt.Errorf("%v is not a [start, end] that follows the span before it", r)
		}
		spans[i] = tokenizer.Span{Start: seek(r[0]), End: seek(r[1])}
		if characters < r[1] {
			return nil, fmt.Errorf("%v lies past the end of the text, which must have been edited since", r)
		}
	}
	return spans, nil
}

func (f *tokenFormat) Create(t *phase.Task, name string, tags []string) (sample.Shard, error) {
	files := f.files
	files.Loss = slices.Contains(tags, spansTag)
	w, err := files.Create(func(extension string) string { return t.Output(name + extension) })
	return tokenShard{w}, err
}

type tokenShard struct{ *tokenfile.Writer }

func (s tokenShard) Write(record []byte) error {
	size, n := binary.Uvarint(record)
	tokens, loss := record[n:][:size], record[n:][size:]
	return s.Writer.Write(tokens, loss)
}
