// Package export turns refined text into what a trainer reads: token files, or
// evenly sized shards of text, shuffled, mixed and split.
//
// An export is a stage that ends a job:
//
//	config := export.Default()
//	config.Format = "megatron"
//	config.Validation = 0.001
//	j := job.Job{Inputs: []string{"refined"}, Output: "tokens", Stages: []refinedweb.Stage{config.Stage()}}
//	report, err := j.Run(ctx)
//
// The shards appear in the output's data/train and data/validation. For documents
// that are in no file, run the stage in a pipeline through a [phase.Local].
package export

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/corpus/tokenfile"
	"github.com/refinedweb-go/refinedweb/internal/fingerprint"
	"github.com/refinedweb-go/refinedweb/sample"
	"github.com/refinedweb-go/refinedweb/tokenizer"
)

// Name is the stage's name in reports.
const Name = "export"

// NoToken is the end token that puts nothing after a document.
const NoToken = "none"

// Config holds the settings of an export. Start from [Default].
type Config struct {
	// Format is one of [Formats]: a trainer's token files, or a format of text.
	Format string
	// Tokenizer is the path of a Hugging Face tokenizer.json, or "" for GPT-2.
	// For a format of text it only counts.
	Tokenizer string
	// TokenizerName is what nanotron's metadata calls the tokenizer, which nanotron
	// loads by that name. By default it is "gpt2", or the folder of the file.
	TokenizerName string
	// EndToken is the spelling of the token that follows each document in token
	// files, or [NoToken]. By default it is the tokenizer's end of text.
	EndToken string
	// StartToken, if set, is the spelling of the token that precedes each.
	StartToken string

	// Mix chooses and orders the documents.
	sample.Mix
}

// Default returns the settings for bare GPT-2 tokens, shuffled, in shards of up to 512 MiB.
func Default() Config {
	return Config{Format: string(tokenfile.Tokens), ShardBytes: 512 << 20}
}

// Formats lists the formats that this program can export.
func Formats() []string {
	var names []string
	for _, format := range tokenfile.Formats() {
		names = append(names, string(format))
	}
	for _, format := range corpus.Formats() {
		names = append(names, string(format))
	}
	return names
}

func (c Config) writesTokens() bool {
	return slices.Contains(tokenfile.Formats(), tokenfile.Format(c.Format))
}

// Validate reports every impossible setting. It reads no file.
func (c Config) Validate() error { return errors.Join(c.validateFormat(), c.Mix.Validate()) }

func (c Config) validateFormat() error {
	const llmcTokens = 1e9 // llm.c seeks by an int, and a shard runs over by the end of its last document
	switch {
	case c.Format == string(tokenfile.LLMC) && cmp.Or(c.ShardTokens, c.ShardBytes/2) > llmcTokens:
		return errors.New("a shard for llm.c can be at most 2 GB, or a billion tokens")
	case c.TokenizerName != "" && c.Format != string(tokenfile.Nanotron):
		return errors.New("only nanotron's files name their tokenizer")
	case c.writesTokens():
		return nil
	case c.Format != string(corpus.Parquet) && !slices.Contains(Formats(), c.Format):
		return fmt.Errorf("there is no format %q: choose from %s", c.Format, strings.Join(Formats(), ", "))
	case c.EndToken != "" || c.StartToken != "":
		return fmt.Errorf("the format %s holds text, to which no start or end token is added", c.Format)
	}
	return corpus.Format(c.Format).Validate()
}

// Stage returns the export as a stage, which must be a job's last. With bad
// settings it fails the job before anything is read.
func (c Config) Stage() refinedweb.Stage {
	e, err := c.Load()
	if err != nil {
		return refinedweb.Invalid(Name, err)
	}
	return e.Stage()
}

// An Export is a config with its tokenizer loaded.
type Export struct {
	config    Config
	tokenizer *tokenizer.Tokenizer
	format    sample.Format
	output    outputSettings
}

// outputSettings are the settings beside the Mix that decide the bytes of the shards.
type outputSettings struct {
	Format        string `json:"format"`
	Tokenizer     string `json:"tokenizer"`
	TokenizerName string `json:"tokenizer_name,omitempty"`
	EndToken      string `json:"end_token,omitempty"`
	StartToken    string `json:"start_token,omitempty"`
}

// Load checks the settings, and reads the tokenizer.
func (c Config) Load() (*Export, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	tok, err := tokenizer.Load(c.Tokenizer)
	if err != nil {
		return nil, err
	}
	e := &Export{config: c, tokenizer: tok, output: outputSettings{Format: c.Format, Tokenizer: tok.Fingerprint()}}
	if !c.writesTokens() {
		e.format = textFormat{corpus.Format(c.Format), tok}
		return e, nil
	}
	e.format, err = e.newTokenFormat()
	if err != nil {
		return nil, err
	}
	return e, nil
}

// Stage returns the export as a stage, which must be a job's last.
func (e *Export) Stage() refinedweb.Stage {
	info := refinedweb.Info{Name: Name, Fingerprint: fingerprint.Of(e.output), Advice: e.advise, Contents: e.contents}
	return e.config.Mix.Stage(info, verdictCounter{e.format})
}

// Used describes the tokenizer and the files, by role, for a job's report.
func (e *Export) Used() map[string]string {
	used := map[string]string{"Tokenizer": e.tokenizer.String()}
	if f, ok := e.format.(*tokenFormat); ok {
		used["Token files"] = f.String()
	}
	return used
}
