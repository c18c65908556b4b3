package corpus_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
)

func TestLinesAsPeopleSaveThem(t *testing.T) {
	lines, texts := numbered(5)
	clean := join(lines)
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, file := range map[string]string{
		"byte order mark":   "\ufeff" + clean,
		"joined files":      "\ufeff" + strings.Join(lines, "\ufeff"),
		"CRLF":              strings.ReplaceAll(clean, "\n", "\r\n"),
		"bare CR":           strings.ReplaceAll(clean, "\n", "\r"),
		"blank, bare CR":    strings.ReplaceAll("\n"+clean, "\n", " \r"),
		"CR CR LF":          strings.ReplaceAll(clean, "\n", "\r\r\n"),
		"CR as white space": strings.ReplaceAll(clean, ":", ":\r"),
		"blank lines":       "\n \r\n" + strings.Join(lines, "\t\n\n") + "\n\n",
		"no final newline":  strings.TrimSpace(clean),
		"spaces":            strings.NewReplacer("{", " { ", ":", " :\t", "}", " } ").Replace(clean),
		"escapes":           strings.NewReplacer("é", `\u00E9`, "text", `te\u0078t`).Replace(clean),
		"UTF-16LE":          little,
		"UTF-16BE":          gzipped(big),
		"gzip members":      gzipped(clean[:1], "", clean[1:40], clean[40:]),
		"zstd frames":       "\x50\x2a\x4d\x18\x01\x00\x00\x00x" + zstandard(clean[:40]) + zstandard(clean[40:]),
	} {
		t.Run(name, func(t *testing.T) {
			got := read(file)
			got.want(t, nil, texts...)
			if want := (refinedweb.Fields{refinedweb.TextField("text")}); !reflect.DeepEqual(got.docs[4].Fields, want) {
				t.Errorf("got fields %v", got.docs[4].Fields)
			}
		})
	}
	for _, empty := range []string{"", "\n", "\ufeff", gzipped("")} {
		read(empty).want(t, nil)
	}
}

func TestLongestZstdWindow(t *testing.T) {
	// A frame that asks for 2 GiB, as zstd --long=31 writes to a pipe.
	const long = "\x28\xb5\x2f\xfd\x00\xa8" + "\x61\x00\x00" + `{"text":"a"}`
	c := corpus.Default()
	c.MaxWindowBytes = 1 << 20
	runSource(c.Source(input(long)), true).wantError(t, false, "max_window_bytes")
	heavy(t)
	read(long).want(t, nil, "a")
}

func TestLinesFromZstdProgram(t *testing.T) {
	lines, texts := numbered(20_000)
	cmd := exec.Command("zstd", "--long=28", "-c")
	if cmd.Err != nil {
		t.Skip(cmd.Err)
	}
	cmd.Stdin = strings.NewReader(join(lines))
	file, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	read(string(file)).want(t, nil, texts...)
}

func TestHugeLine(t *testing.T) {
	heavy(t)
	text := strings.Repeat("0123456789", 10_000_000)
	huge := streamInput(func() io.Reader {
		return io.MultiReader(strings.NewReader(`{"text":"`), strings.NewReader(text), strings.NewReader("\"}\n{\"text\":\"next\"}"))
	})
	runSource(corpus.Default().Source(huge), false).want(t, nil, text, "next")
}

func TestSurrogates(t *testing.T) {
	read(`{"text":"a\ud83d b\udc00\ud83d\ud83d\ude00\ud83d\u0041\ud83d"}`).want(t, nil, "a\ufffd b\ufffd\ufffd😀\ufffdA\ufffd")
}

func TestFieldsKeepOrderAndBytes(t *testing.T) {
	const line = `{"z":NaN,"TEXT":"other","id":12345678901234567890123,"text":"a\tb","e":[-Infinity, 1.50E+2 ,{"text":null}],` +
		`"s":"\u00e9\/\ud800","z":-0,"":{},"a\"b":true}` + "\n"
	got := read(line)
	got.want(t, nil, "a\tb")
	if out := write(t, corpus.JSONL, got.docs...); out != line {
		t.Errorf("wrote %s", out)
	}
}

func TestTextField(t *testing.T) {
	file := `{"content":"no","text":"a"}` + "\n" + `{"raw_content":"no","content":"b","text":null}` + "\n" + `{"raw_content":"c"}`
	read(file).want(t, nil, "a", "b", "c")

	c := corpus.Default()
	c.TextField = "body"
	runSource(c.Source(input(`{"text":"no","body":"yes"}`)), false).want(t, nil, "yes")
	runSource(c.Source(input(file)), true).wantError(t, false, "no text field", `"body"`)
}

func TestURLs(t *testing.T) {
	const url = "https://example.org/é"
	for _, fields := range []string{
		`"url":"https:\/\/example.org\/\u00e9"`,
		`"URL":"@"`,
		`"url":null,"meta":{"source":{"url":"no"},"url":"@"}`,
		`"meta":"{\"url\": \"@\"}"`,
		`"metadata":{"url":"example.org","warc_url":"@"}`,
		`"metadata":{"url":"no"},"warc_headers":{"warc-type":"conversion","warc-target-uri":"@"}`,
		`"meta":{"warc_headers":{"WARC-Target-URI":"@"}}`,
	} {
		got := read(`{"text":"",` + strings.ReplaceAll(fields, "@", url) + "}")
		if got.want(t, nil, ""); got.docs[0].URL != url {
			t.Errorf("%s: got URL %q", fields, got.docs[0].URL)
		}
	}
	if got := read(`{"text":"","url":7,"meta":{"url":[]},"metadata":"{"}`); got.docs[0].URL != "" {
		t.Errorf("got URL %q, want none", got.docs[0].URL)
	}
}

func TestOneBrokenLine(t *testing.T) {
	c := corpus.Default()
	c.MaxLineBytes, c.MaxDepth = 100, 5
	for broken, reason := range map[string]string{
		`{"text":"cut`:                   "bad_json",
		`{"text":"a"}{"text":"b"}`:       "bad_json",
		`{"text":"a",}`:                  "bad_json",
		`{"text":"\x"}`:                  "bad_json",
		"{\"text\":\"a\tb\"}":            "bad_json",
		`{'text': 'python'}`:             "bad_json",
		`{`:                              "bad_json",
		`[1, 2]`:                         "bad_json",
		`[{"text":"a"}]`:                 "bad_json",
		`<p>oops, a page</p>`:            "bad_json",
		`Traceback, most recent last`:    "bad_json",
		"{\"text\":\"caf\xe9\"}":         "bad_utf8",
		`{"text":null}`:                  "no_text",
		`{"title":"a"}`:                  "no_text",
		`{"text":"a","text":"b"}`:        "no_text",
		`{"text":"","a":[[[[[]]]]]}`:     "too_deep",
		strings.Repeat("long ", 200_000): "too_large",
	} {
		for _, at := range []int{0, 500, 999} {
			lines, texts := numbered(999)
			got := runSource(c.Source(input(join(slices.Insert(lines, at, broken+"\n")))), false)
			got.want(t, counts{reason: 1}, texts...)
			bad := got.bad[0]
			if bad.Origin.String() != fmt.Sprint("input:", at+1) || bad.Text != strings.ToValidUTF8(broken[:min(len(broken), 100)], "\ufffd") {
				t.Errorf("%.30s on line %d was saved as %+v", broken, at+1, bad)
			}
		}
	}
}

func TestLineAtTheLimit(t *testing.T) {
	c := corpus.Default()
	c.MaxLineBytes = len(`{"text":"abc"}`)
	file := "{\"text\":\"abc\"}\r\n{\"text\":\"abcd\"}\n{\"text\":\"abc\"}"
	trickle := streamInput(func() io.Reader { return iotest.OneByteReader(strings.NewReader(file)) })
	for _, in := range []corpus.Input{input(file), trickle} {
		runSource(c.Source(in), false).want(t, counts{"too_large": 1}, "abc", "abc")
	}
}

func TestShareOfBadRecords(t *testing.T) {
	for _, c := range []struct {
		good, bad int
		damaged   bool
	}{{1, 1, false}, {1, 2, true}, {20, 10, false}, {20, 11, true}, {1980, 20, false}, {1979, 21, true}} {
		lines, texts := numbered(c.good)
		file := join(lines) + strings.Repeat("oops\n", c.bad)
		if c.damaged {
			read(file).wantError(t, true, "input", fmt.Sprintf("%d of %d", c.bad, c.good+c.bad), fmt.Sprint("line ", c.good+1))
		}
		got := salvage(file)
		if got.want(t, counts{"bad_json": int64(c.bad)}, texts...); (len(got.damaged) == 1) != c.damaged {
			t.Errorf("%+v: listed %v", c, got.damaged)
		}
	}
}

func TestLinesCutAnywhere(t *testing.T) {
	first := `{"text":"whole"}` + "\n"
	last := `{"a":[true,-1.5e3,NaN,{"b":null}],"text":"é\n\u00e9"}`
	for n := 1; n < len(last); n++ {
		read(first+last[:n]).wantError(t, true, "input", "line 2", "cut short")
		salvage(first+last[:n]).want(t, counts{"cut_short": 1}, "whole")
	}
	for _, file := range []string{gzipped(first + last), zstandard(first + last)} {
		for n := 1; n < len(file); n++ {
			read(file[:n]).wantError(t, true, "input", "cut short")
		}
		corrupt := []byte(file)
		corrupt[len(file)-1] ^= 1
		read(string(corrupt)).wantError(t, true, "corrupt")
		read(file+"<html>an error page</html>").wantError(t, true, "corrupt")
	}
	empty := input("")
	empty.Name = "download.jsonl.gz"
	runSource(corpus.Default().Source(empty), false).wantError(t, true, "empty")
}

func TestNotACorpus(t *testing.T) {
	for file, cause := range map[string]string{
		`{"body":"a","id":1}`:                         `no text field: line 1: it has no string named "text" or "content" or "raw_content" among its fields ["body" "id"]`,
		strings.Repeat(`{"a":1}`+"\n", 5000):          "--text-field",
		`[{"text":"a"},{"text":"b"}]`:                 "JSON array",
		"[\n{\"text\":\"a\"},\n{\"text\":\"b\"}\n]\n": "JSON array",
		`["a", "b"]`:                "JSON array",
		"{\n  \"text\": \"a\"\n}\n": "several lines",
		"id,text\n1,hello\n":        "CSV",
		"version https://git-lfs.github.com/spec/v1\n":  "Git LFS",
		"<!DOCTYPE html><title>403 Forbidden</title>\n": "error page",
		"BZh91AY&SY":   "bzip2",
		"PAR1\x15\x04": `import _ "github.com/refinedweb-go/refinedweb/corpus/parquet"`,
		"\x00\x01\x02": "not JSON Lines",
	} {
		salvage(file).wantError(t, false, "input", cause)
		salvage(gzipped(file)).wantError(t, false, "input", cause)
	}
	salvage(gzipped(gzipped(`{"text":"a"}`))).wantError(t, false, "compressed twice")
}

func TestFailureIsNeverDamage(t *testing.T) {
	lines, _ := numbered(3)
	crawl := page(one) + page(two)
	for _, file := range []string{join(lines), gzipped(lines...), zstandard(join(lines)), crawl, gzipped(crawl), zstandard(crawl)} {
		for _, failure := range []error{io.ErrUnexpectedEOF, fmt.Errorf("connection: %w", io.EOF)} {
			for n := range len(file) + 1 {
				broken := streamInput(func() io.Reader { return io.MultiReader(strings.NewReader(file[:n]), iotest.ErrReader(failure)) })
				got := runSource(corpus.Default().Source(broken), true)
				if !errors.Is(got.err, failure) || len(got.damaged)+len(got.rejected) > 0 {
					t.Fatalf("%.10q, failing at byte %d: got %v, %v, %v", file, n, got.err, got.damaged, got.rejected)
				}
			}
		}
	}
}

func TestManyLinesAndFiles(t *testing.T) {
	heavy(t)
	const n = 1<<16 + 10
	lines, _ := numbered(n)
	got := read(join(lines))
	if got.err != nil || len(got.docs) != n || got.docs[n-1].Origin.Position != n {
		t.Errorf("got %d lines, %v", len(got.docs), got.err)
	}
	got = runSource(corpus.Default().Source(slices.Repeat([]corpus.Input{input(lines[0])}, n)...), false)
	if got.err != nil || len(got.docs) != n {
		t.Errorf("got %d files, %v", len(got.docs), got.err)
	}
}

// blank gives endless zeros.
type blank struct{}

func (blank) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

func TestOffsetsBeyond32Bits(t *testing.T) {
	heavy(t)
	const size = 1<<32 + 5
	header := fmt.Sprintf("WARC/1.1\r\nWARC-Type: metadata\r\nContent-Length: %d\r\n\r\n", int64(size))
	file := streamInput(func() io.Reader {
		return io.MultiReader(strings.NewReader(header), io.LimitReader(blank{}, size), strings.NewReader("\r\n\r\n"+page(one)+"WARC/1"))
	})
	got := runSource(corpus.Default().Source(file), false)
	got.wantError(t, true, fmt.Sprint("record 3 at byte ", size+int64(len(header)+4+len(page(one)))))
	if !slices.Equal(got.texts(), []string{one}) {
		t.Errorf("got %q", got.texts())
	}
}

type closer struct {
	io.Reader
	closed *int
}

func (c closer) Close() error {
	*c.closed++
	return nil
}

func TestStoppingEarly(t *testing.T) {
	lines, _ := numbered(3)
	opened, closed := 0, 0
	in := corpus.Input{Name: "input", Open: func(context.Context) (io.ReadCloser, error) {
		opened++
		return closer{strings.NewReader(join(lines)), &closed}, nil
	}}
	for _, err := range refinedweb.New().All(t.Context(), corpus.Default().Source(in, in)) {
		if err != nil {
			t.Error(err)
		}
		break
	}
	if opened != 1 || closed != 1 {
		t.Errorf("opened %d inputs and closed %d", opened, closed)
	}
}

func TestValidate(t *testing.T) {
	if err := corpus.Default().Validate(); err != nil {
		t.Error(err)
	}
	runSource(corpus.Config{}.Source(input("")), false).wantError(t, false, "max_line_bytes", "max_depth")
}
