package corpus

import (
	"fmt"
	"strings"
)

// A Format is a way to store documents. Its value is its usual extension,
// without the first dot.
type Format string

// The formats that [Create] and [NewWriter] write.
const (
	JSONL     Format = "jsonl"
	JSONLGzip Format = "jsonl.gz"
	JSONLZstd Format = "jsonl.zst"
	Parquet   Format = "parquet" // needs an import of corpus/parquet
)

// FormatOf returns the format that the extension of name stands for, in any
// letter case. It knows the spellings of published sets too, such as .json.gz.
func FormatOf(name string) (Format, bool) {
	name = strings.ToLower(name)
	if strings.HasSuffix(name, ".parquet") {
		return Parquet, true
	}
	for _, base := range []string{".jsonl", ".json", ".ndjson"} {
		switch i := strings.LastIndex(name, base); {
		case i < 0:
		case name[i:] == base:
			return JSONL, true
		case name[i:] == base+".gz", name[i:] == base+".gzip":
			return JSONLGzip, true
		case name[i:] == base+".zst", name[i:] == base+".zstd":
			return JSONLZstd, true
		}
	}
	return "", false
}

// Validate reports whether f is a known format.
func (f Format) Validate() error {
	switch f {
	case JSONL, JSONLGzip, JSONLZstd, Parquet:
		return nil
	}
	return fmt.Errorf("format is %q: it must be jsonl, jsonl.gz, jsonl.zst or parquet", string(f))
}
