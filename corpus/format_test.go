package corpus_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
)

// Formats as a caller would add them: one that is read and written, and one
// that is only written, with an index beside it.
func init() {
	corpus.RegisterFormat(corpus.Codec{
		Format: "tsv", Compressible: true,
		Read: func(f *corpus.File) error {
			lines := bufio.NewScanner(f)
			for lines.Scan() && lines.Err() == nil {
				url, text, ok := strings.Cut(lines.Text(), "\t")
				var err error
				if ok {
					err = f.Emit(refinedweb.Document{URL: url, Text: text})
				} else {
					err = f.RejectBad(refinedweb.Document{}, lines.Bytes(), "no_tab", errors.New("it has no tab"))
				}
				if err != nil {
					return err
				}
			}
			return lines.Err()
		},
		NewWriter: func(out *corpus.Output) (refinedweb.Sink, error) {
			return refinedweb.SinkFunc(func(doc refinedweb.Document) error {
				_, err := fmt.Fprintf(out, "%s\t%s\n", doc.URL, doc.Text)
				return err
			}), nil
		},
	})
	corpus.RegisterFormat(corpus.Codec{
		Format: "flat", Companions: []string{"idx"},
		NewWriter: func(out *corpus.Output) (refinedweb.Sink, error) {
			return refinedweb.SinkFunc(func(doc refinedweb.Document) error {
				_, err := io.WriteString(out, doc.Text)
				_, indexErr := fmt.Fprintln(out.Files[1], len(doc.Text))
				return errors.Join(err, indexErr)
			}), nil
		},
	})
}

func TestCallersFormat(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.TSV.zstd")
	fill(t, corpus.Create(path), []refinedweb.Document{{URL: "u", Text: "one"}, {Text: "two\nstray"}})
	got := runSource(corpus.Read(path), false)
	got.want(t, counts{"no_tab": 1}, "one", "two")
	if out := write(t, corpus.JSONL, got.docs[0]); out != `{"text":"one","url":"u"}`+"\n" || got.bad[0].Origin.String() != path+":3" {
		t.Errorf("wrote %s; set aside %+v", out, got.bad)
	}
	cut := gzipped("u\tone\n")
	runSource(corpus.Default().Source(named("a.tsv.gz", cut[:len(cut)-3])), false).wantError(t, true, "cut short")
}

func TestCompanionFiles(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "a.b.flat")
	sink := corpus.Create(path)
	if err := sink.Write(refinedweb.Document{Text: "lost"}); err != nil {
		t.Fatal(err)
	}
	sink.Abort()
	if files(t, dir) != 0 {
		t.Error("an aborted sink left files")
	}
	fill(t, corpus.Create(path), []refinedweb.Document{{Text: "one"}, {Text: "three"}})
	var got []string
	for _, name := range corpus.Format("flat").Files(path) {
		data, _ := os.ReadFile(name)
		got = append(got, filepath.Base(name), string(data))
	}
	if want := `["a.b.flat" "onethree" "a.b.idx" "3\n5\n"]`; fmt.Sprintf("%q", got) != want {
		t.Errorf("got %q", got)
	}
	if corpus.NewWriter(io.Discard, "flat").Commit() == nil || corpus.Format("flat.gz").Validate() == nil {
		t.Error("a format with companions went to a stream, or was compressed")
	}
}

func TestNamesOfShards(t *testing.T) {
	lines := `{"text":"a"}` + "\n"
	for _, c := range []struct {
		name, data, stem string
		format           corpus.Format
	}{
		{"c4.00.json.gzip", gzipped(lines), "c4.00", corpus.JSONLGzip},
		{"a.warc.wet.gz", "", "a", corpus.JSONLGzip},
		{"a.arc.gz", "", "a", corpus.JSONLGzip},
		{"a.snappy.parquet", "", "a.snappy", corpus.Parquet},
		{"en_part_1.txt.gz", gzipped("Words.\n"), "en_part_1", "txt.gz"},
		{"https://a.test/b.txt.zst", "", "https://a.test/b", "txt.zst"},
		{"lines.txt", lines, "lines", corpus.JSONL},
		{"crawl.warc.txt", page(one), "crawl", corpus.JSONLGzip},
		{"part-0", zstandard(lines), "part-0", corpus.JSONLZstd},
		{"part-1", "PAR1", "part-1", corpus.Parquet},
	} {
		stem, extension := corpus.SplitExtension(c.name)
		if format := corpus.DefaultFormat(named(c.name, c.data)); stem != c.stem || stem+extension != c.name || format != c.format {
			t.Errorf("%s: got %q, %q and %q", c.name, stem, extension, format)
		}
	}
}
