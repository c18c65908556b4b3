// Package filename turns the names of inputs, stages and values into names of
// files that cannot collide, or lead out of their folder.
package filename

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
)

// Shards returns the name of each input's shard: its path below the inputs'
// common folder, with the extension of the format, or of the input's default.
func Shards(inputs []corpus.Input, format corpus.Format, added []refinedweb.Column) []string {
	paths := make([][]string, len(inputs))
	for i, in := range inputs {
		paths[i] = elements(in.Name)
	}
	common := len(paths[0]) - 1
	for _, elements := range paths {
		for common >= len(elements) || !slices.Equal(elements[:common], paths[0][:common]) {
			common--
		}
	}
	names := make([]string, len(inputs))
	taken := Set{}
	for i, in := range inputs {
		name := path.Join(paths[i][common:]...)
		wanted := format
		if wanted == "" {
			wanted = corpus.DefaultFormat(in, added...)
		}
		if own, _ := corpus.FormatOf(name); own != wanted {
			stem, _ := corpus.SplitExtension(name)
			name = stem + "." + string(wanted)
		}
		names[i] = taken.Take(name)
	}
	return names
}

// elements returns the folders and base name of an input. None of them is "..",
// whatever a listing held.
func elements(name string) []string {
	if name == "-" {
		return []string{"stdin"}
	}
	if _, rest, isURL := strings.Cut(name, "://"); isURL {
		name, _, _ = strings.Cut(rest, "?")
		name = strings.NewReplacer(":", "_", `\`, "_").Replace(name)
	} else if abs, err := filepath.Abs(name); err == nil {
		name = filepath.ToSlash(strings.TrimPrefix(abs, filepath.VolumeName(abs)))
	}
	return strings.Split(path.Clean("/" + name)[1:], "/")
}

// A Set holds the names that are taken.
type Set map[string]bool

// Take takes a name, with a number before its extension if it is taken
// already. Case does not count, as some file systems ignore it.
func (taken Set) Take(name string) string {
	stem, extension := corpus.SplitExtension(name)
	for n := 2; taken[strings.ToLower(name)]; n++ {
		name = fmt.Sprintf("%s-%d%s", stem, n, extension)
	}
	taken[strings.ToLower(name)] = true
	return name
}

// Side returns the name of a shard's files of rejected documents and
// evidence. Two shards never get the same.
func Side(shard string) string {
	const extension = "." + string(corpus.JSONLGzip)
	if _, own := corpus.SplitExtension(shard); own == extension {
		return shard
	}
	return shard + extension
}

// Slug turns a stage's name into one that is safe for a file.
func Slug(name string) string {
	if name == "" {
		return "_"
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return '_'
	}, name)
}

// Folder returns a name for a value's folder that no other value gets, and
// that is one plain, visible name on any system. Letters and digits stay, and
// so do "-", "_" and "." between them; other bytes become %XX.
func Folder(value string) string {
	const longest = 120 // bytes
	if value == "" {
		return "_none"
	}
	var name strings.Builder
	for at := 0; at < len(value); {
		if name.Len() > longest {
			return fmt.Sprintf("%s~%016x", &name, xxh3.HashString(value))
		}
		r, size := utf8.DecodeRuneInString(value[at:])
		inside := at > 0 && at+size < len(value)
		if unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) || inside && strings.ContainsRune("-_.", r) {
			name.WriteRune(r)
		} else {
			for _, b := range []byte(value[at : at+size]) {
				fmt.Fprintf(&name, "%%%02X", b)
			}
		}
		at += size
	}
	return name.String()
}
