package corpus

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/refinedweb-go/refinedweb/corpus/internal/unpack"
	"github.com/refinedweb-go/refinedweb/corpus/internal/warc"
)

// A content is what a file holds, once it is decompressed.
type content int

const (
	linesContent content = iota
	warcContent
	parquetContent
	corruptContent // unknown, since the file is damaged at its start
)

const (
	byteOrderMark = "\xef\xbb\xbf"
	blanks        = " \t\r\n"
	// sniffBytes is how far a good record is sought, if the first one is not.
	sniffBytes = 1 << 20
)

// sniff tells the input's content by its first bytes.
func (r *reader) sniff() (content, error) {
	head := r.in.Peek(8)
	if hasPrefix(head, "\xff\xfe") || hasPrefix(head, "\xfe\xff") { // as Windows PowerShell saves text
		r.in.DecodeUTF16()
	} else if hasPrefix(head, byteOrderMark) {
		r.in.Discard(len(byteOrderMark))
	}
	switch head = r.in.Peek(5); {
	case hasPrefix(head, `{"`):
		return linesContent, nil
	case hasPrefix(head, "WARC/"), len(head) > 0 && hasPrefix([]byte("WARC/"), string(head)):
		return warcContent, nil
	case hasPrefix(head, "PAR1"):
		return parquetContent, nil
	}

	head = r.in.Peek(sniffBytes)
	if len(head) < sniffBytes {
		// A fault in the stream explains more than what came out of it does.
		if err := r.streamFault("at the start"); err != nil {
			return 0, err
		}
	}
	head = head[:min(len(head), sniffBytes)]
	text := bytes.TrimLeft(head, blanks)
	if what := foreign(head); what != "" {
		return 0, errors.New("this is " + what)
	}
	switch {
	case warc.Find(head) >= 0:
		return warcContent, nil
	case hasPrefix(text, "{"), bytes.Contains(head, []byte("\n{\"")):
		return linesContent, nil
	case r.damaged:
		return corruptContent, nil
	case len(head) == 0 && !r.in.Compressed() && neverEmpty(r.name):
		return linesContent, r.damage(errors.New("the file is cut short at byte 0: it is empty"))
	case len(text) == 0:
		return linesContent, nil
	}
	line, _, _ := bytes.Cut(text, []byte("\n"))
	if bytes.ContainsAny(line, ",;\t") && !bytes.ContainsRune(line, 0) {
		return 0, fmt.Errorf("this looks like CSV or plain text, not JSON Lines, WARC or Parquet: it starts with %.40q", line)
	}
	return 0, fmt.Errorf("this is not JSON Lines, WARC or Parquet: it starts with %.40q", line)
}

// foreign describes a file that is often given by mistake, or returns "".
func foreign(head []byte) string {
	const repack = ": only gzip and zstd are read, so decompress it first"
	text := bytes.TrimLeft(head, blanks)
	line, _, _ := bytes.Cut(text, []byte("\n"))
	switch {
	case hasPrefix(text, "[") && isArray(text):
		return "a JSON array, not JSON Lines: convert it, as with jq -c '.[]'"
	case string(bytes.TrimRight(line, blanks)) == "{" && !hasPrefix(text[len(line):], "\n{"):
		return "JSON with an object over several lines, not JSON Lines: convert it, as with jq -c ."
	case hasPrefix(text, "version https://git-lfs"):
		return "a Git LFS pointer, not the file it stands for: run git lfs pull"
	case hasPrefix(text, "<") && !bytes.Contains(text, []byte("\n{\"")) && warc.Find(text) < 0:
		return fmt.Sprintf("HTML or XML, not a corpus; if it was downloaded, it may be an error page: it starts with %.40q", line)
	case hasPrefix(head, "filedesc://"):
		return "an ARC file: convert it to WARC, as with warcio recompress"
	case hasPrefix(head, "ARROW1"), hasPrefix(head, "\xff\xff\xff\xff"):
		return "an Arrow file: export it as Parquet or JSON Lines"
	case hasPrefix(head, "PK\x03\x04"):
		return "a zip archive: unpack it first"
	case len(head) > 257 && hasPrefix(head[257:], "ustar"):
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

// neverEmpty reports whether a name promises a format that has no file of no
// bytes, which is then a download that failed.
func neverEmpty(name string) bool {
	switch strings.ToLower(path.Ext(name)) {
	case ".gz", ".zst", ".zstd", ".parquet", ".warc", ".wet":
		return true
	}
	return false
}

func hasPrefix(data []byte, prefix string) bool { return bytes.HasPrefix(data, []byte(prefix)) }
