package job

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/refinedweb-go/refinedweb/corpus"
)

var (
	dataExtension  = regexp.MustCompile(`(?i)(\.(warc|wet|jsonl?|ndjson|parquet))*(\.(gz|zstd?))?$`)
	crawlExtension = regexp.MustCompile(`(?i)\.(warc|wet)(\.(gz|zstd?))?$`)
)

// nameShards gives each input its shard: its path below the inputs' common
// folder, with the extension of the format.
func nameShards(inputs []input, format corpus.Format) {
	paths := make([][]string, len(inputs))
	common := 0
	for i, in := range inputs {
		paths[i] = in.location()
		if i == 0 {
			common = len(paths[0]) - 1
		}
		for common >= len(paths[i]) || !slices.Equal(paths[i][:common], paths[0][:common]) {
			common--
		}
	}
	taken := map[string]bool{} // in lower case, as some file systems see names
	for i := range inputs {
		name := path.Join(paths[i][common:]...)
		stem, extension := splitExtension(name)
		own, known := corpus.FormatOf(name)
		switch {
		case format != "" && format != own:
			extension = "." + string(format)
		case !known:
			extension = "." + string(inputs[i].defaultFormat())
		}
		name = stem + extension
		for n := 2; taken[strings.ToLower(name)]; n++ {
			name = fmt.Sprintf("%s-%d%s", stem, n, extension)
		}
		taken[strings.ToLower(name)] = true
		inputs[i].Shard = name
	}
}

func splitExtension(name string) (stem, extension string) {
	at := dataExtension.FindStringIndex(path.Base(name))[0] + len(name) - len(path.Base(name))
	return name[:at], name[at:]
}

// sideName returns the name of a shard's files of rejected documents and
// evidence. Two shards never get the same.
func sideName(shard string) string {
	if stem, ok := strings.CutSuffix(shard, ".jsonl.gz"); ok && dataExtension.FindString(stem) == "" {
		return shard
	}
	return shard + ".jsonl.gz"
}

// location returns the folders and base name of an input. None of them can lead
// out of the output folder, whatever a listing held.
func (in input) location() []string {
	name := in.Name
	if name == "-" {
		return []string{"stdin"}
	}
	if _, rest, isURL := strings.Cut(name, "://"); isURL && in.Path == "" {
		name, _, _ = strings.Cut(rest, "?")
		name = strings.NewReplacer(":", "_", `\`, "_").Replace(name)
	} else if abs, err := filepath.Abs(name); err == nil {
		name = filepath.ToSlash(strings.TrimPrefix(abs, filepath.VolumeName(abs)))
	}
	return strings.Split(path.Clean("/" + name)[1:], "/")
}

// defaultFormat is for an input whose extension names no format that we write.
func (in input) defaultFormat() corpus.Format {
	if in.Path == "" || crawlExtension.MatchString(in.Name) {
		return corpus.JSONLGzip
	}
	head := make([]byte, 4)
	if file, err := os.Open(in.Path); err == nil { // else its task will say why
		_, _ = io.ReadFull(file, head)
		_ = file.Close()
	}
	switch {
	case bytes.HasPrefix(head, []byte("\x1f\x8b")), string(head) == "WARC":
		return corpus.JSONLGzip
	case string(head) == "\x28\xb5\x2f\xfd":
		return corpus.JSONLZstd
	case string(head) == "PAR1":
		return corpus.Parquet
	}
	return corpus.JSONL
}

// textBytes guesses how much text an input holds.
func (in input) textBytes() int64 {
	size := in.bytes()
	if _, extension := splitExtension(strings.ToLower(in.Name)); strings.Contains(extension, ".gz") ||
		strings.Contains(extension, ".zst") || extension == ".parquet" {
		size *= 3
	}
	if strings.Contains(in.Name, ".warc") && !strings.Contains(in.Name, ".wet") {
		size /= 25 // most of a page is markup, and most pages are filtered out
	}
	return size
}

// bytes is an input's size, or that of a Common Crawl file if it is unknown.
func (in input) bytes() int64 {
	if in.Size < 0 {
		return 1 << 30
	}
	return in.Size
}
