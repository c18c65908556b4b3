package corpus_test

import (
	"io"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
)

func named(name, data string) corpus.Input {
	in := streamInput(func() io.Reader { return strings.NewReader(data) })
	in.Name = name
	in.Size = int64(len(data))
	return in
}

func readText(c corpus.Config, data string) outcome {
	return runSource(c.Source(named("en_part_1.txt.gz", data)), true)
}

func TestPlainTextAsPeopleSaveIt(t *testing.T) {
	texts := []string{"[1] First line, größer.\n{\"text\":\"a second\"}", "<b>Another</b>\nWARC/1.0", "  The last.\t"}
	clean := strings.Join(texts, "\n\n") + "\n\n"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, file := range map[string]string{
		"clean":            clean,
		"gzip":             gzipped(clean),
		"CRLF":             "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"bare CR":          strings.ReplaceAll(clean, "\n", "\r"),
		"more blank lines": "\n" + strings.ReplaceAll(clean, "\n\n", "\n \n\t\n\n"),
		"no final newline": strings.TrimRight(clean, "\n"),
		"UTF-16":           wide,
	} {
		t.Run(name, func(t *testing.T) {
			got := readText(corpus.Default(), file)
			got.want(t, nil, texts...)
			if out := write(t, corpus.Text, got.docs...); out != clean {
				t.Errorf("wrote %q", out)
			}
		})
	}
	c := corpus.Default()
	c.Format = corpus.Text
	runSource(c.Source(input(clean)), false).want(t, nil, texts...)
	read("Some words.\n").wantError(t, false, "plain text", "*.txt")
}

func TestBlankLinesDoNotSplitADocument(t *testing.T) {
	written := write(t, "txt.zst", refinedweb.Document{Text: "a\n\nb\n \n"}, refinedweb.Document{Text: "c"})
	readText(corpus.Default(), written).want(t, nil, "a\nb", "c")
}

func TestBadPlainText(t *testing.T) {
	c := corpus.Default()
	c.MaxLineBytes = 10
	got := readText(c, "one\n\ncaf\xe9\n\n12345\n67890\n\n1234\n56789\n\n"+strings.Repeat("long", 100)+"\nmore\n\ntwo\n\nthree")
	got.want(t, counts{"bad_utf8": 1, "too_large": 2}, "one", "1234\n56789", "two", "three")
	if got.bad[1].Origin.Position != 5 || got.docs[2].Origin.Position != 14 {
		t.Errorf("got %+v and %+v", got.bad[1], got.docs[2])
	}
	cut := gzipped("one\n\ntwo\nand more\n")
	got = readText(corpus.Default(), cut[:len(cut)-4])
	if got.want(t, counts{"cut_short": 1}, "one"); len(got.damaged) != 1 {
		t.Errorf("damage: %v", got.damaged)
	}
}

func FuzzText(f *testing.F) {
	f.Add("\ufeffa\r\nb\n \n\xff\n\n" + strings.Repeat("long\n", 80) + "\nc\r\rd\x1a")
	f.Add(gzipped("a\n\nb", "\n\nc"))
	f.Fuzz(func(t *testing.T, file string) { checkInput(t, corpus.Text, file) })
}
