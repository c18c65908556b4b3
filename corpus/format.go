package corpus

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus/internal/blockzip"
)

// A Format names a way to store documents. Its value is its usual extension
// without the first dot, and may end in ".gz" or ".zst".
type Format string

// The formats that this module writes.
const (
	JSONL     Format = "jsonl"
	JSONLGzip Format = "jsonl.gz"
	JSONLZstd Format = "jsonl.zst"
	Text      Format = "txt"
	Parquet   Format = "parquet" // needs an import of corpus/parquet
)

// A Codec describes a format to [RegisterFormat]. It has Read, NewWriter or both.
type Codec struct {
	// Format is the name and usual extension, in lower case, such as "jsonl".
	Format Format
	// Aliases are other extensions, such as "ndjson".
	Aliases []string

	// Magic lists the bytes with which a file can start once it is decompressed.
	Magic []string
	// Detect is asked about a file that no codec's Magic matches, with up to
	// 1 MiB of its start. A codec with neither reads the files of its extensions.
	Detect func(name string, head []byte) bool
	// Read hands each record of a file to Emit, Reject or RejectBad, and returns
	// at once any error that it gets from a method of the file.
	Read func(*File) error
	// Schema is for formats whose files declare their columns. It returns the
	// Schema of the file's documents, even if the file has none.
	Schema func(*File) (string, error)
	// TextRatio is about how many bytes of text a byte of the format gives.
	// Zero stands for 1.
	TextRatio float64

	// NewWriter returns a sink that writes one whole file. Each document that it
	// gets has no Page, one field for its text, and valid JSON in the others.
	NewWriter func(*Output) (refinedweb.Sink, error)
	// Compressible also offers the writer's output as Format.gz and Format.zst.
	Compressible bool
	// Companions are the extensions of further files that the writer makes beside
	// the main one, such as "idx".
	Companions []string

	needs string // the package that a placeholder stands in for
}

// codecs is the table of formats, by order of registration.
var codecs struct {
	sync.RWMutex
	all []*Codec
}

// RegisterFormat adds a format to those that [Read], [Create] and jobs know, or
// replaces the one of the same name. Call it from an init function.
func RegisterFormat(codec Codec) {
	name := string(codec.Format)
	if name == "" || name[0] == '.' || name != strings.ToLower(name) {
		panic(fmt.Sprintf("corpus: the format %q must be an extension in lower case, without its first dot", name))
	}
	codecs.Lock()
	defer codecs.Unlock()
	others := slices.DeleteFunc(slices.Clone(codecs.all), func(c *Codec) bool { return c.Format == codec.Format })
	codecs.all = append(others, &codec)
}

func init() {
	RegisterFormat(linesCodec())
	for _, codec := range crawlCodecs() {
		RegisterFormat(codec)
	}
	RegisterFormat(textCodec())
	RegisterFormat(Codec{Format: Parquet, Magic: []string{"PAR1"}, needs: "github.com/refinedweb-go/refinedweb/corpus/parquet"})
}

// registered returns the table, which is never changed in place.
func registered() []*Codec {
	codecs.RLock()
	defer codecs.RUnlock()
	return codecs.all
}

func (c *Codec) writes() bool { return c.NewWriter != nil || c.needs != "" }

// linked fails for a placeholder.
func (c *Codec) linked() error {
	if c.needs == "" {
		return nil
	}
	return fmt.Errorf("this program needs import _ %q for the format %s", c.needs, c.Format)
}

// A compression is what a format can be wrapped in.
type compression struct {
	method     blockzip.Method
	extensions []string // the usual one first
}

var compressions = []compression{
	{blockzip.Gzip, []string{"gz", "gzip"}},
	{blockzip.Zstd, []string{"zst", "zstd"}},
}

// cutExtension removes one of the extensions from the end of name, in any letter case.
func cutExtension(name string, extensions ...string) (stem string, ok bool) {
	for _, extension := range extensions {
		dot := len(name) - len(extension) - 1
		if dot >= 0 && name[dot] == '.' && strings.EqualFold(name[dot+1:], extension) {
			return name[:dot], true
		}
	}
	return name, false
}

// A fileName is a name taken apart by its extensions.
type fileName struct {
	stem        string
	codec       *Codec       // nil if the name gives none
	compression *compression // nil if the name gives none
}

func parseName(name string) fileName {
	n := fileName{stem: name}
	for i, c := range compressions {
		if stem, ok := cutExtension(name, c.extensions...); ok {
			n.stem = stem
			n.compression = &compressions[i]
		}
	}
	n.stem, n.codec = cutCodec(n.stem)
	return n
}

// cutCodec removes the extension of a registered format from name.
func cutCodec(name string) (stem string, codec *Codec) {
	for _, c := range slices.Backward(registered()) {
		if stem, ok := cutExtension(name, string(c.Format)); ok {
			return stem, c
		}
		if stem, ok := cutExtension(name, c.Aliases...); ok {
			return stem, c
		}
	}
	return name, nil
}

// format returns the writable format that the name stands for, or "".
func (n fileName) format() Format {
	switch {
	case n.codec == nil || !n.codec.writes():
		return ""
	case n.compression == nil:
		return n.codec.Format
	case n.codec.Compressible:
		return n.codec.Format + "." + Format(n.compression.extensions[0])
	}
	return ""
}

func (f Format) parse() fileName { return parseName("." + string(f)) }

// FormatOf returns the writable format that the extension of name stands for,
// in any letter case. It knows the spellings of published sets, such as .json.gz.
func FormatOf(name string) (Format, bool) {
	format := parseName(name).format()
	return format, format != ""
}

// SplitExtension splits a name before the extensions of formats and compression
// that end it: "a.b.warc.wet.gz" gives "a.b" and ".warc.wet.gz".
func SplitExtension(name string) (stem, extension string) {
	n := parseName(name)
	for n.codec != nil {
		n.stem, n.codec = cutCodec(n.stem)
	}
	return n.stem, name[len(n.stem):]
}

// Formats lists the formats that this program can write.
func Formats() []Format {
	var formats []Format
	for _, codec := range registered() {
		if codec.NewWriter == nil {
			continue
		}
		formats = append(formats, codec.Format)
		for i := range compressions {
			if packed := (fileName{codec: codec, compression: &compressions[i]}).format(); packed != "" {
				formats = append(formats, packed)
			}
		}
	}
	return formats
}

func listFormats() string {
	var names []string
	for _, format := range Formats() {
		names = append(names, string(format))
	}
	return strings.Join(names, ", ")
}

// Validate reports whether this program can write f.
func (f Format) Validate() error {
	n := f.parse()
	if f == "" || n.format() != f {
		return fmt.Errorf("format is %q: it must be one of %s", string(f), listFormats())
	}
	return n.codec.linked()
}

// Typed reports whether files of the format declare their columns. Readers then
// expect an empty shard to have the columns of its neighbours: see [CreateLike].
func (f Format) Typed() bool {
	codec := f.parse().codec
	return codec != nil && codec.Schema != nil
}

// Files returns the files that a writer of the format makes for path: path
// itself, and then its companions.
func (f Format) Files(path string) []string {
	files := []string{path}
	if codec := f.parse().codec; codec != nil {
		for _, extension := range codec.Companions {
			files = append(files, companionPath(path, extension))
		}
	}
	return files
}

func companionPath(main, extension string) string {
	n := parseName(main)
	if n.codec == nil {
		n.stem = strings.TrimSuffix(n.stem, path.Ext(filepath.Base(n.stem)))
	}
	return n.stem + "." + extension
}

// TextSize guesses, by the name, how many bytes of text the input gives.
// It is -1 if Size is.
func (in Input) TextSize() int64 {
	const compressionRatio = 3
	if in.Size < 0 {
		return -1
	}
	size := float64(in.Size)
	n := parseName(in.Name)
	if n.compression != nil {
		size *= compressionRatio
	}
	if n.codec != nil {
		size *= cmp.Or(n.codec.TextRatio, 1)
	}
	return int64(size)
}
