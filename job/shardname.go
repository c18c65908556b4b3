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
	for i, in := range inputs {
		paths[i] = in.pathElements()
	}
	common := len(paths[0]) - 1
	for _, elements := range paths {
		for common >= len(elements) || !slices.Equal(elements[:common], paths[0][:common]) {
			common--
		}
	}
	taken := map[string]bool{}
	for i, in := range inputs {
		name := path.Join(paths[i][common:]...)
		wanted := format
		if wanted == "" {
			wanted = corpus.DefaultFormat(in.file())
		}
		if own, _ := corpus.FormatOf(name); own != wanted {
			stem, _ := corpus.SplitExtension(name)
			name = stem + "." + string(wanted)
		}
		inputs[i].Shard = unusedName(taken, name)
	}
}

// unusedName takes a name, with a number before its extension if it is taken
// already. Case does not count, as some file systems ignore it.
func unusedName(taken map[string]bool, name string) string {
	stem, extension := corpus.SplitExtension(name)
	for n := 2; taken[strings.ToLower(name)]; n++ {
		name = fmt.Sprintf("%s-%d%s", stem, n, extension)
	}
	taken[strings.ToLower(name)] = true
	return name
}

// sideName returns the name of a shard's files of rejected documents and
// evidence. Two shards never get the same.
func sideName(shard string) string {
	const extension = "." + string(corpus.JSONLGzip)
	if _, own := corpus.SplitExtension(shard); own == extension {
		return shard
	}
	return shard + extension
}

// pathElements returns the folders and base name of an input. None of them can
// lead out of the output folder, whatever a listing held.
func (in input) pathElements() []string {
	name := in.Name
	if name == "-" {
		return []string{"stdin"}
	}
	if in.isRemote() {
		_, name, _ = strings.Cut(name, "://")
		name, _, _ = strings.Cut(name, "?")
		name = strings.NewReplacer(":", "_", `\`, "_").Replace(name)
	} else if abs, err := filepath.Abs(name); err == nil {
		name = filepath.ToSlash(strings.TrimPrefix(abs, filepath.VolumeName(abs)))
	}
	return strings.Split(path.Clean("/" + name)[1:], "/")
}
