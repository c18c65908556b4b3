package job

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/refinedweb-go/refinedweb/corpus"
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
		stem, extension := corpus.SplitExtension(name)
		wanted := format
		if wanted == "" {
			wanted = corpus.DefaultFormat(inputs[i].file())
		}
		if own, _ := corpus.FormatOf(name); own != wanted {
			extension = "." + string(wanted)
		}
		name = stem + extension
		for n := 2; taken[strings.ToLower(name)]; n++ {
			name = fmt.Sprintf("%s-%d%s", stem, n, extension)
		}
		taken[strings.ToLower(name)] = true
		inputs[i].Shard = name
	}
}

// sideName returns the name of a shard's files of rejected documents and
// evidence. Two shards never get the same.
func sideName(shard string) string {
	if _, extension := corpus.SplitExtension(shard); extension == ".jsonl.gz" {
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

// textBytes guesses how much text an input holds.
func (in input) textBytes() int64 {
	return corpus.Input{Name: in.Name, Size: in.bytes()}.TextSize()
}

// bytes is an input's size, or that of a Common Crawl file if it is unknown.
func (in input) bytes() int64 {
	if in.Size < 0 {
		return 1 << 30
	}
	return in.Size
}
