package corpus

import (
	"errors"
	"fmt"
	"math"

	"github.com/refinedweb-go/refinedweb/corpus/internal/jsonl"
)

// Config says how inputs are read. Start from [Default].
type Config struct {
	TextField      string `toml:"text_field" json:"text_field" comment:"The field that holds the text. Empty: text, content or raw_content, whichever is there."`
	Format         Format `toml:"format" json:"format,omitempty" comment:"The format of all inputs, such as txt. Empty: each file's content tells."`
	MaxLineBytes   int    `toml:"max_line_bytes" json:"max_line_bytes" comment:"A longer line of JSON is a bad record."`
	MaxRecordBytes int    `toml:"max_record_bytes" json:"max_record_bytes" comment:"A larger page or text in a WARC or WET file is a bad record."`
	MaxPageBytes   int    `toml:"max_page_bytes" json:"max_page_bytes" comment:"A compressed HTTP body that expands to more is a bad record."`
	MaxHeaderBytes int    `toml:"max_header_bytes" json:"max_header_bytes" comment:"A longer WARC or HTTP header is a bad record."`
	MaxDepth       int    `toml:"max_depth" json:"max_depth" comment:"A line of JSON with deeper nesting is a bad record."`
	MaxWindowBytes int    `toml:"max_window_bytes" json:"max_window_bytes" comment:"A zstd file that needs a larger window is refused."`

	// NoText reads JSON Lines and Parquet as records that have no text, such as a
	// benchmark's items: every value is in Fields, and Text is empty.
	NoText bool `toml:"-" json:"-"`
	// LendPages reads later pages into the memory of those whose text has been
	// extracted, which spares the collector most of its work. Leave it off if any
	// code keeps a page's Body after the page has moved on: see [refinedweb.Page].
	LendPages bool `toml:"-" json:"-"`
}

// Default returns limits well above what crawls and published sets hold.
func Default() Config {
	return Config{
		MaxLineBytes:   250_000_000,
		MaxRecordBytes: 64_000_000,
		MaxPageBytes:   64_000_000,
		MaxHeaderBytes: 1 << 20,
		MaxDepth:       1000,
		MaxWindowBytes: min(1<<31, math.MaxInt), // zstd --long=31
	}
}

// Validate reports every setting that is out of range.
func (c Config) Validate() error {
	var errs []error
	check := func(key string, value int, least, most int64) {
		if v := int64(value); v < least || v > most {
			errs = append(errs, fmt.Errorf("%s is %d: it must be from %d to %d", key, value, least, most))
		}
	}
	const tebibyte = 1 << 40
	check("max_line_bytes", c.MaxLineBytes, 1, tebibyte)
	check("max_record_bytes", c.MaxRecordBytes, 1, tebibyte)
	check("max_page_bytes", c.MaxPageBytes, 1, tebibyte)
	check("max_header_bytes", c.MaxHeaderBytes, 256, 1<<30)
	check("max_depth", c.MaxDepth, 1, jsonl.MaxDepth)
	check("max_window_bytes", c.MaxWindowBytes, 1024, tebibyte)
	if codec := c.Format.parse().codec; c.Format != "" && (codec == nil || codec.Read == nil && codec.needs == "") {
		errs = append(errs, fmt.Errorf("format is %q, which is no format that can be read", string(c.Format)))
	}
	return errors.Join(errs...)
}

// TextFields returns the names under which a record's text is sought, the
// preferred one first.
func (c Config) TextFields() []string {
	if c.TextField != "" {
		return []string{c.TextField}
	}
	return []string{"text", "content", "raw_content"}
}
