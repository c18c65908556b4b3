package corpus

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus/internal/unpack"
	"github.com/refinedweb-go/refinedweb/corpus/internal/warc"
	"github.com/refinedweb-go/refinedweb/internal/text/langtag"
)

const (
	byteOrderMark = "\xef\xbb\xbf"
	blanks        = " \t\r\n"
	// sniffBytes is how much of a file [Codec.Detect] sees.
	sniffBytes = 1 << 20
)

// detect returns the codec for the file's content. It returns neither a codec
// nor an error for a file that holds nothing, or nothing but skipped damage.
func (f *File) detect() (*Codec, error) {
	for {
		f.skipByteOrderMark()
		if f.Config.Format != "" {
			return f.Config.Format.parse().codec, nil
		}
		if codec := f.byMagic(); codec != nil {
			return codec, nil
		}
		head := f.Peek(sniffBytes)
		if len(head) < sniffBytes {
			// A fault in the stream explains more than what came out of it does.
			if err := f.Ended("at the start"); err != nil {
				return nil, err
			}
		}
		head = head[:min(len(head), sniffBytes)]
		if codec := byHead(f.Name, head); codec != nil {
			return codec, nil
		}
		if !f.damaged {
			return nil, f.explainUnknown(head)
		}
		if more, err := f.Resume("at the start"); !more {
			return nil, err
		}
	}
}

func (f *File) skipByteOrderMark() {
	switch head := f.Peek(len(byteOrderMark)); {
	case hasPrefix(head, "\xff\xfe"), hasPrefix(head, "\xfe\xff"): // as Windows PowerShell saves text
		f.in.DecodeUTF16()
	case hasPrefix(head, byteOrderMark):
		f.Discard(len(byteOrderMark))
	}
}

// byMagic waits for no more bytes than it needs, since a pipe may be slow.
func (f *File) byMagic() *Codec {
	for _, codec := range slices.Backward(registered()) {
		for _, magic := range codec.Magic {
			if hasPrefix(f.Peek(1), magic[:1]) && hasPrefix(f.Peek(len(magic)), magic) {
				return codec
			}
		}
	}
	return nil
}

// byHead asks later codecs first, so that callers' formats come before ours.
func byHead(name string, head []byte) *Codec {
	for _, codec := range slices.Backward(registered()) {
		switch {
		case codec.Read == nil:
		case codec.Detect != nil:
			if codec.Detect(name, head) {
				return codec
			}
		case codec.Magic == nil && parseName(name).codec == codec:
			return codec
		}
	}
	return nil
}

// explainUnknown says what a file is that no codec takes. A blank file is no error.
func (f *File) explainUnknown(head []byte) error {
	if what := foreign(head); what != "" {
		return errors.New("this is " + what)
	}
	if len(head) == 0 && !f.Compressed() && neverEmpty(f.Name) {
		return f.Damaged(errors.New("the file is cut short at byte 0: it is empty"))
	}
	line := firstLine(head)
	switch {
	case len(line) == 0:
		return nil
	case bytes.ContainsRune(line, 0):
		return fmt.Errorf("this is not JSON Lines, WARC or another known format: it starts with %.40q", line)
	}
	advice := `convert CSV to JSON Lines, as with duckdb -c "COPY (FROM 'in.csv') TO 'out.jsonl'"`
	if !f.Config.NoText {
		advice += `. Plain text is read from files named *.txt, or with format = "txt" under [read]`
	}
	return fmt.Errorf("this looks like CSV or plain text, not JSON Lines or WARC: it starts with %.40q; %s", line, advice)
}

// neverEmpty reports whether a name promises a format that has no file of no
// bytes, which is then a download that failed. Formats that we write as a
// compressible stream of records do have one.
func neverEmpty(name string) bool {
	n := parseName(name)
	return n.compression != nil || n.codec != nil && !n.codec.Compressible
}

// DefaultFormat returns the format in which to write an input's documents: its
// own if that can be written, and else [JSONLGzip]. It goes by the name, and
// opens a local file whose name leaves doubt.
//
// Plain text has no fields, so it gives way to JSON Lines if stages add columns
// other than the language.
func DefaultFormat(input Input, added ...refinedweb.Column) Format {
	n := parseName(input.Name)
	local := input.Size >= 0 && !strings.Contains(input.Name, "://")
	if local && (n.codec == nil || n.codec.Magic == nil) {
		n = peekFormat(input, n)
	}
	isWanted := func(column refinedweb.Column) bool { return !strings.HasPrefix(column.Name, langtag.Field) }
	if n.codec != nil && n.codec.Format == Text && slices.ContainsFunc(added, isWanted) {
		n.codec = JSONL.parse().codec
	}
	if format := n.format(); format != "" {
		return format
	}
	return JSONLGzip
}

// peekFormat corrects what a name says by the content. It leaves the faults of
// a file for its reader to report.
func peekFormat(input Input, n fileName) fileName {
	f := &File{Config: Default(), ctx: context.Background()}
	if f.open(input) != nil {
		return n
	}
	defer f.close()
	if f.Compressed() {
		n.compression = parseName("." + f.in.Compression()).compression
	}
	if codec, _ := f.detect(); codec != nil {
		n.codec = codec
	} else if n.codec == nil {
		n.codec = JSONL.parse().codec
	}
	return n
}

// foreign describes a file that is often given by mistake, or returns "".
func foreign(head []byte) string {
	if what := foreignMagic(head); what != "" {
		return what
	}
	text := bytes.TrimLeft(head, blanks)
	line, _, _ := bytes.Cut(text, []byte("\n"))
	switch {
	case hasPrefix(text, "[") && isArray(text):
		return "a JSON array, not JSON Lines: convert it, as with jq -c '.[]'"
	case string(bytes.TrimRight(line, blanks)) == "{" && !hasPrefix(text[len(line):], "\n{"):
		return "JSON with an object over several lines, not JSON Lines: convert it, as with jq -c ."
	case hasPrefix(text, "<") && !bytes.Contains(text, []byte("\n{\"")) && warc.Find(text) < 0:
		return fmt.Sprintf("HTML or XML, not a corpus; if it was downloaded, it may be an error page: it starts with %.40q", line)
	}
	return ""
}

// foreignMagic is the part of foreign that no plain text is mistaken for.
func foreignMagic(head []byte) string {
	const repack = ": only gzip and zstd are read, so decompress it first"
	switch {
	case hasPrefix(head, "version https://git-lfs"):
		return "a Git LFS pointer, not the file it stands for: run git lfs pull"
	case hasPrefix(head, "ARROW1"), hasPrefix(head, "\xff\xff\xff\xff"):
		return "an Arrow file, as Hugging Face's datasets keeps in its cache: give the files that it was made from, or export it with to_parquet"
	case hasPrefix(head, "PK\x03\x04"):
		return "a zip archive: unpack it first"
	case len(head) > 257 && (hasPrefix(head[257:], "ustar\x00") || hasPrefix(head[257:], "ustar  \x00")):
		return "a tar archive: unpack it first"
	case hasPrefix(head, "BZh"):
		return "bzip2" + repack
	case hasPrefix(head, "\xfd7zXZ"):
		return "xz" + repack
	case hasPrefix(head, "\x04\x22\x4d\x18"):
		return "LZ4" + repack
	case unpack.IsGzip(head), unpack.IsZstd(head):
		return "compressed twice: decompress it once first"
	}
	return ""
}

// isArray tells a file that is one array from JSON Lines whose first line is bad.
func isArray(text []byte) bool {
	if hasPrefix(bytes.TrimLeft(text[1:], blanks), "{") {
		line, rest, _ := bytes.Cut(text, []byte("\n"))
		return !bytes.HasSuffix(bytes.TrimRight(line, blanks), []byte("]")) || !hasPrefix(rest, "{")
	}
	return !bytes.Contains(text, []byte("\n{"))
}

// firstLine returns the first line that is not blank.
func firstLine(head []byte) []byte {
	line := bytes.TrimLeft(head, blanks)
	if end := bytes.IndexAny(line, "\r\n"); end >= 0 {
		return line[:end]
	}
	return line
}

func hasPrefix(data []byte, prefix string) bool {
	return len(data) >= len(prefix) && string(data[:len(prefix)]) == prefix
}
