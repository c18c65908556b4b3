// Package ruletest holds what the tests of filters and linefix share.
package ruletest

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
)

// A Record is a line of one of the data files.
type Record struct {
	ID, Text, Language  string
	Repetition, Quality string // datatrove's verdicts
}

// The data files: web pages, mostly in English, and sentences in many languages.
const (
	Web    = "expected/datatrove-gopher.jsonl.gz"
	Flores = "language/flores.jsonl.gz"
)

// Load reads a data file, or skips the test.
func Load(tb testing.TB, name string) (records []Record) {
	tb.Helper()
	packed, err := os.ReadFile(testkit.Data(tb, name))
	check(tb, err)
	zr, err := gzip.NewReader(bytes.NewReader(packed))
	check(tb, err)
	for decoder := json.NewDecoder(zr); ; {
		var r Record
		if err = decoder.Decode(&r); errors.Is(err, io.EOF) {
			return records
		}
		check(tb, err)
		records = append(records, r)
	}
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// Doc returns a document whose language field has the given JSON value, if any.
func Doc(text, language string) refinedweb.Document {
	doc := refinedweb.Document{Text: text}
	if language != "" {
		doc.Fields.SetJSON("language", language)
	}
	return doc
}

// Run passes documents through a stage, and returns the texts that it keeps.
func Run(tb testing.TB, stage refinedweb.Stage, docs ...refinedweb.Document) (kept []string, report *refinedweb.StageReport) {
	tb.Helper()
	sink := refinedweb.SinkFunc(func(doc refinedweb.Document) error {
		kept = append(kept, doc.Text)
		return nil
	})
	all, err := refinedweb.New(stage).Run(tb.Context(), refinedweb.FromSeq(slices.Values(docs)), sink)
	check(tb, err)
	return kept, all.Stages[1]
}

// Words returns n different words of five letters, from the given one on.
func Words(from, n int) string {
	words := make([]string, n)
	for i := range words {
		k := from + i
		words[i] = string([]byte{'w', 'a' + byte(k/26/26/26%26), 'a' + byte(k/26/26%26), 'a' + byte(k/26%26), 'a' + byte(k%26)})
	}
	return strings.Join(words, " ")
}

// Respaced returns a text of LF lines as it is, with CRLF, and with blank lines.
func Respaced(text string) []string {
	texts := []string{text}
	for _, ending := range []string{"\r\n", "\n\n", "\r\n\r\n", "\n \t\n\n"} {
		texts = append(texts, strings.ReplaceAll(text, "\n", ending))
	}
	return texts
}

// VersusJSON times work against encoding/json, which decodes the same texts from
// UTF-8, on web pages, on pieces of 200 bytes and 1 MB, and on other languages.
func VersusJSON(b *testing.B, work func(text, language string)) {
	web := Load(b, Web)
	var all strings.Builder
	for _, r := range web {
		all.WriteString(r.Text + "\n")
	}
	pieces := func(size int) (records []Record) {
		for text := all.String(); len(text) >= size; text = text[size:] {
			records = append(records, Record{Text: strings.ToValidUTF8(text[:size], "")})
		}
		return records
	}
	only := func(labels ...string) []Record {
		flores := slices.DeleteFunc(Load(b, Flores), func(r Record) bool { return !slices.Contains(labels, r.Language) })
		for i := range flores {
			flores[i].Language = flores[i].Language[:2] // of these labels, that is the short form
		}
		return slices.Repeat(flores, 20)
	}
	for _, input := range []struct {
		name    string
		records []Record
	}{
		{"web", web},
		{"200B", pieces(200)},
		{"1MB", pieces(1 << 20)},
		{"other-languages", only("deu_Latn", "fra_Latn", "vie_Latn", "rus_Cyrl", "arb_Arab", "hin_Deva", "kor_Hang", "tha_Thai", "zho_Hans")},
	} {
		b.Run(input.name, func(b *testing.B) { versusJSON(b, input.records, work) })
	}
}

func versusJSON(b *testing.B, records []Record, work func(text, language string)) {
	type document struct {
		Text string `json:"text"`
	}
	lines, size := make([][]byte, len(records)), 0
	for i, r := range records {
		var err error
		lines[i], err = json.Marshal(document{r.Text})
		check(b, err)
		size += len(r.Text)
	}
	testkit.Versus(b, func() {
		for _, r := range records {
			if r.Language == "" {
				r.Language = "en"
			}
			work(r.Text, r.Language)
		}
	}, func() {
		for _, line := range lines {
			check(b, json.Unmarshal(line, new(document)))
		}
	})
	b.ReportMetric(float64(size)/1e6, "MB")
}

// Growth times work on extreme texts of 30 kB, 300 kB and 3 MB. The rate should not fall much.
func Growth(b *testing.B, work func(text string)) {
	for _, shape := range []struct{ name, unit string }{
		{"one-word", "a"},
		{"one-line", ""},
		{"many-lines", "ab cd\n"},
		{"blank-lines", "x\n\n\n"},
		{"marks", "[.@:1"},
		{"menu", "register|"},
		{"addresses", "a@b.1.2001:"},
	} {
		for _, size := range []struct {
			name  string
			bytes int
		}{{"1x", 30_000}, {"10x", 300_000}, {"100x", 3_000_000}} {
			text := Words(0, size.bytes/6)
			if shape.unit != "" {
				text = strings.Repeat(shape.unit, size.bytes/len(shape.unit)) + " and so on."
			}
			b.Run(shape.name+"/"+size.name, func(b *testing.B) {
				spent := testkit.CPU(func() {
					for b.Loop() {
						work(text)
					}
				})
				b.ReportMetric(float64(b.N*len(text))/1e6/spent.Seconds(), "MB/cpu-s")
			})
		}
	}
}
