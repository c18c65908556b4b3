package corpus_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
)

var lineFormats = []corpus.Format{corpus.JSONL, corpus.JSONLGzip, corpus.JSONLZstd}

func fill(tb testing.TB, sink refinedweb.Sink, docs []refinedweb.Document) {
	tb.Helper()
	for _, doc := range docs {
		if err := sink.Write(doc); err != nil {
			tb.Fatal(err)
		}
	}
	if err := sink.Commit(); err != nil {
		tb.Fatal(err)
	}
}

func write(tb testing.TB, format corpus.Format, docs ...refinedweb.Document) string {
	tb.Helper()
	var out strings.Builder
	fill(tb, corpus.NewWriter(&out, format), docs)
	return out.String()
}

// manyBlocks returns documents that fill several blocks of any format.
func manyBlocks() (docs []refinedweb.Document) {
	text := longPage(3000)
	for i := range 50 {
		docs = append(docs, refinedweb.Document{Text: text[i*1000:]})
	}
	return docs
}

func TestOtherReadersAgree(t *testing.T) {
	for _, docs := range [][]refinedweb.Document{nil, {{Text: "a"}}, {{Text: strings.Repeat("a", 2<<20-12)}}, manyBlocks()} {
		plain := write(t, corpus.JSONL, docs...)
		r, err := gzip.NewReader(strings.NewReader(write(t, corpus.JSONLGzip, docs...)))
		if err != nil {
			t.Fatal(err)
		}
		r.Multistream(false) // some readers stop after a member
		if got, err := io.ReadAll(r); err != nil || string(got) != plain {
			t.Errorf("compress/gzip read %d of %d bytes: %v", len(got), len(plain), err)
		}
		for program, format := range map[string]corpus.Format{"gzip": corpus.JSONLGzip, "zstd": corpus.JSONLZstd} {
			if cmd := exec.Command(program, "-dc"); cmd.Err == nil {
				cmd.Stdin = strings.NewReader(write(t, format, docs...))
				if got, err := cmd.Output(); err != nil || string(got) != plain {
					t.Errorf("%s read %d of %d bytes: %v", program, len(got), len(plain), err)
				}
			}
		}
	}
}

func TestBytesDoNotDependOnCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	docs := manyBlocks()
	for _, format := range lineFormats {
		runtime.GOMAXPROCS(1)
		want := write(t, format, docs...)
		runtime.GOMAXPROCS(8)
		write(t, format, docs[40:]...) // leaves other history in the encoders
		if write(t, format, docs...) != want {
			t.Errorf("%s differs", format)
		}
	}
}

func TestWhatIsWritten(t *testing.T) {
	sjis := &refinedweb.Page{Body: []byte("<p>\x93\xfa\x96\x7b"), ContentType: "text/html; charset=Shift_JIS"}
	for want, doc := range map[string]refinedweb.Document{
		`{"text":"\"\\\n\u0000<é>` + "\ufffd\"}":  {Text: "\"\\\n\x00<é>\xff"},
		`{"text":"a","url":"https://a.test/"}`:    {Text: "a", URL: "https://a.test/"},
		`{"text":"a","n":[ 1 ]}`:                  {Text: "a", Fields: refinedweb.Fields{{Name: "n", Value: "[\n1\n]"}, {Name: "text", Value: `"a"`}}},
		`{"id":1,"content":"a"}`:                  {Text: "a", URL: "read", ReadURL: "read", Fields: refinedweb.Fields{{Name: "id", Value: "1"}, refinedweb.TextField("content")}},
		`{"text":"<p>日本"}`:                        {Page: sjis},
		`{"text":"<p>größer, cut in a letter: "}`: {Page: &refinedweb.Page{Body: []byte("<p>größer, cut in a letter: \xc3")}},
	} {
		if got := write(t, corpus.JSONL, doc); got != want+"\n" || !json.Valid([]byte(got)) {
			t.Errorf("wrote %s, want %s", got, want)
		}
	}
}

func files(t *testing.T, dir string) int {
	t.Helper()
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	return len(entries)
}

func TestCreate(t *testing.T) {
	for _, format := range lineFormats {
		dir := t.TempDir()
		path := filepath.Join(dir, "new", "out."+string(format))
		sink := corpus.Create(path)
		if files(t, dir) != 0 {
			t.Error("the disk was touched before the first document")
		}
		fill(t, sink, nil)
		runSource(corpus.Read(path), false).want(t, nil)
		fill(t, corpus.Create(path), []refinedweb.Document{{Text: "old"}})

		sink = corpus.Create(path)
		for _, doc := range manyBlocks() {
			if err := sink.Write(doc); err != nil {
				t.Fatal(err)
			}
		}
		sink.Abort()
		if sink.Commit() == nil || files(t, filepath.Dir(path)) != 1 {
			t.Error("an aborted sink committed, or left a file")
		}
		runSource(corpus.Read(path), false).want(t, nil, "old")
	}
}

func TestDamagedInputGetsNoOutput(t *testing.T) {
	dir := t.TempDir()
	source := corpus.Default().Source(input(page(one) + page(two)[:100]))
	if _, err := refinedweb.New().Run(t.Context(), source, corpus.Create(filepath.Join(dir, "out.jsonl"))); err == nil || files(t, dir) != 0 {
		t.Errorf("got error %v and %d files", err, files(t, dir))
	}
}

func TestCreateRefuses(t *testing.T) {
	dir := t.TempDir()
	for name, cause := range map[string]string{"out.csv": "jsonl.gz", "out.parquet": "corpus/parquet"} {
		if err := corpus.Create(filepath.Join(dir, name)).Commit(); err == nil || !strings.Contains(err.Error(), cause) || files(t, dir) != 0 {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if corpus.NewWriter(new(bytes.Buffer), "csv").Commit() == nil {
		t.Error("an unknown format was written")
	}
}

// A fullDisk takes only so many bytes.
type fullDisk struct{ room int }

func (d *fullDisk) Write(p []byte) (int, error) {
	if d.room -= len(p); d.room < 0 {
		return 0, syscall.ENOSPC
	}
	return len(p), nil
}

func TestFullDisk(t *testing.T) {
	docs := manyBlocks()
	for _, format := range lineFormats {
		for _, room := range []int{0, len(write(t, format, docs...)) - 1} {
			sink := corpus.NewWriter(&fullDisk{room}, format)
			for _, doc := range docs {
				_ = sink.Write(doc) // Commit must fail even for a caller who does not look
			}
			if err := sink.Commit(); !errors.Is(err, syscall.ENOSPC) {
				t.Errorf("%s with room for %d bytes: got %v", format, room, err)
			}
		}
	}
}

func TestFormatOf(t *testing.T) {
	for name, want := range map[string]corpus.Format{
		"a.jsonl": corpus.JSONL, "a.json/b.NDJSON": corpus.JSONL, "c4-train.00000.json.gz": corpus.JSONLGzip,
		"a.jsonl.zstd": corpus.JSONLZstd, "a.snappy.parquet": corpus.Parquet, "a.warc.gz": "", "a.jsonl.xz": "", "jsonl": "",
	} {
		if got, ok := corpus.FormatOf(name); got != want || ok != (want != "") {
			t.Errorf("%s: got %q, %v", name, got, ok)
		}
	}
}

func TestFieldsThatWouldSpoilTheFileAreRefused(t *testing.T) {
	for cause, set := range map[string]func(*refinedweb.Fields){
		`the field "topic"`: func(f *refinedweb.Fields) { f.SetJSON("topic", "science") },
		"end of the value":  func(f *refinedweb.Fields) { f.SetJSON("n", `1,"text":"other"`) },
		"set Text":          func(f *refinedweb.Fields) { f.SetText("text", "new") },
	} {
		doc := read(`{"id":"seven","text":"old"}`).docs[0]
		set(&doc.Fields)
		sink := corpus.NewWriter(io.Discard, corpus.JSONL)
		if _ = sink.Write(doc); !strings.Contains(fmt.Sprint(sink.Commit()), cause) {
			t.Errorf("no error says %s", cause)
		}
	}
	doc := refinedweb.Document{Text: "words"}
	absent, _ := doc.Fields.Get("absent")
	doc.Fields.SetJSON("copy", absent)
	if got := write(t, corpus.JSONL, doc); got != `{"text":"words","copy":null}`+"\n" {
		t.Errorf("got %s", got)
	}
}

func TestTwoSinksCannotShareAFile(t *testing.T) {
	t.Chdir(t.TempDir())
	p := refinedweb.Pipeline{Rejected: corpus.Create("./a.jsonl")}
	_, err := p.Run(t.Context(), corpus.Default().Source(input(`{"text":"a"}`)), corpus.Create("a.jsonl"))
	if !strings.Contains(fmt.Sprint(err), "two sinks") || files(t, ".") != 0 {
		t.Errorf("got %v", err)
	}
}

func TestEditedURLIsWritten(t *testing.T) {
	for _, record := range []string{
		`{"text":"a","url":"@","n":1}`,
		`{"URI":"@","text":"a"}`,
		`{"text":"a","meta":{"n":1, "url":"@"}}`,
		`{"text":"a","meta":"{\"url\": \"@\"}"}`,
		`{"text":"a","meta":{"n":1,"warc_headers":{"warc-target-uri":"@"}}}`,
	} {
		doc := read(strings.Replace(record, "@", "http://old.test/", 1)).docs[0]
		doc.URL = "https://new.test/"
		if got, want := write(t, corpus.JSONL, doc), strings.Replace(record, "@", doc.URL, 1)+"\n"; got != want {
			t.Errorf("wrote %s, want %s", got, want)
		}
	}
	for want, edit := range map[string]func(*refinedweb.Document){
		`{"text":"a","url":"set"}`: func(doc *refinedweb.Document) { doc.Fields.SetText("url", "set") },
		`{"text":"a","url":null}`:  func(doc *refinedweb.Document) { doc.URL = "" },
		`{"text":"a"}`:             func(doc *refinedweb.Document) { doc.Fields = doc.Fields[:1] },
	} {
		doc := read(`{"text":"a","url":"old"}`).docs[0]
		edit(&doc)
		if got := write(t, corpus.JSONL, doc); got != want+"\n" {
			t.Errorf("wrote %s, want %s", got, want)
		}
	}
	doc := read(`{"text":"a"}`).docs[0]
	doc.URL = "new"
	if got := write(t, corpus.JSONL, doc); got != `{"text":"a","url":"new"}`+"\n" {
		t.Errorf("wrote %s", got)
	}
}

func TestUnknownFormatIsRefusedBeforeReading(t *testing.T) {
	unread := streamInput(func() io.Reader {
		t.Error("the input was opened")
		return strings.NewReader("")
	})
	for _, sink := range []refinedweb.Sink{corpus.Create(filepath.Join(t.TempDir(), "out.csv")), corpus.NewWriter(io.Discard, "csv")} {
		if _, err := refinedweb.New().Run(t.Context(), corpus.Default().Source(unread), sink); !strings.Contains(fmt.Sprint(err), "csv") {
			t.Errorf("got %v", err)
		}
	}
}
