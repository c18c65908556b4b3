package parquet

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	pq "github.com/parquet-go/parquet-go"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
)

func salvage(t testing.TB, from refinedweb.Source) (texts []string, report *refinedweb.Report, err error) {
	p := refinedweb.Pipeline{SkipDamaged: true, Workers: 1, Memory: 1 << 20}
	report, err = p.Run(t.Context(), from, refinedweb.SinkFunc(func(doc refinedweb.Document) error {
		texts = append(texts, doc.Text)
		return nil
	}))
	return texts, report, err
}

func wantError(t *testing.T, from refinedweb.Source, parts ...string) {
	t.Helper()
	_, err := refinedweb.New().Run(t.Context(), from, corpus.NewWriter(io.Discard, corpus.JSONL))
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want %q", err, part)
		}
	}
}

func numbered(n int, options ...pq.WriterOption) []byte {
	rows := make([]scored, n)
	for i := range rows {
		rows[i].Text = fmt.Sprint("text ", i)
	}
	return written(rows, options...)
}

func TestCutShort(t *testing.T) {
	whole := numbered(10)
	for length := len(magic); length < len(whole); length += 7 {
		wantError(t, source(whole[:length]), "shard", fmt.Sprint("cut short at byte ", length))
	}
}

func TestDamagedRowGroup(t *testing.T) {
	data := numbered(6, pq.MaxRowsPerRowGroup(2), pq.DefaultEncodingFor(pq.ByteArray, &pq.Plain))
	data[bytes.Index(data, []byte("text 2\x06\x00\x00\x00"))] ^= 1
	wantError(t, source(data), "shard", "row group 2: row 3", `column "text"`, "checksum")
	texts, report, err := salvage(t, source(data))
	if err != nil || !slices.Equal(texts, []string{"text 0", "text 1", "text 4", "text 5"}) || len(report.Damaged) != 1 {
		t.Errorf("salvaged %q, damaged %v, error %v", texts, report.Damaged, err)
	}
}

// The footer has no checksum, so a change there may rename a column. But no
// change may alter or lose a text in silence.
func TestEveryByteChanged(t *testing.T) {
	whole := convert(t, source(numbered(20)), corpus.Parquet)
	want, _, _ := salvage(t, source(whole))
	for i := range whole {
		for _, mask := range []byte{2, 0x80, 0xff} {
			data := slices.Clone(whole)
			data[i] ^= mask
			if got, report, err := salvage(t, source(data)); err == nil && report.Damaged == nil && !slices.Equal(got, want) {
				t.Errorf("byte %d ^ %#x: read %q", i, mask, got)
			}
		}
	}
}

func TestClaimsAreRefused(t *testing.T) {
	file := func(footer string) []byte {
		return append(le.AppendUint32([]byte(magic+footer), uint32(len(footer))), magic...)
	}
	wantError(t, source(file("\x15\x02\x39\xfc\xff\xff\xff\xff\x07")), "the footer at byte 4") // 2^31 row groups
	wantError(t, source(file(strings.Repeat("\xfc", 1<<20))), "nested too deep")
	wantError(t, source([]byte(magic+"\xff\xff\xff\x7f"+magic)), "the footer claims")

	c := corpus.Default()
	c.MaxLineBytes = 10_000
	wantError(t, c.Source(input(convert(t, source([]byte(`{"text":"`+strings.Repeat("a", 20_000)+`"}`)), corpus.Parquet))), "max_line_bytes")
	type repeated struct {
		Text string   `parquet:"text"`
		Many []string `parquet:"many,dict"`
	}
	wantError(t, c.Source(input(written([]repeated{{"a", slices.Repeat([]string{strings.Repeat("b", 100)}, 500)}}))), "row 1", "max_line_bytes")
}

func TestMissingText(t *testing.T) {
	type body struct {
		Body string `parquet:"body"`
		Text int32  `parquet:"text"`
	}
	wantError(t, source(written([]body{{}})), "shard", `["body" "text"]`, "--text-field")

	type nullable struct {
		Text *string `parquet:"text"`
	}
	texts, report, err := salvage(t, source(written([]nullable{{new("a")}, {}, {new("b\xff")}, {new("")}})))
	if err != nil || !slices.Equal(texts, []string{"a", "b\uFFFD", ""}) || report.Stages[0].Rejected["no_text"] != 1 || report.Damaged != nil {
		t.Errorf("read %q, error %v, report\n%v", texts, err, report)
	}
	wantError(t, source(written([]nullable{{new("a")}, {}, {}})), "2 of 3 records")
}

type failingDisk struct{ seekable }

var errDisk = errors.New("the disk failed")

func (failingDisk) ReadAt([]byte, int64) (int, error) { return 0, errDisk }

func TestFailureIsNotDamage(t *testing.T) {
	data := numbered(3)
	in := input(data)
	in.Open = func(context.Context) (io.ReadCloser, error) { return failingDisk{seekable{bytes.NewReader(data)}}, nil }
	if _, _, err := salvage(t, corpus.Default().Source(in)); !errors.Is(err, errDisk) {
		t.Errorf("got %v", err)
	}
}

// FuzzConvert checks that whatever can be read, as Parquet or JSON Lines, can be
// written as Parquet, and then no longer changes.
func FuzzConvert(f *testing.F) {
	f.Add(numbered(3))
	f.Add(written(records(2), pq.DataPageStatistics(false)))
	f.Add([]byte(`{"text":"a","m":{"x":[1,2.5,null],"y":"\""}}` + "\n" + `{"m":{"x":[],"z":{}},"text":"b","k":[[true],"\\"]}`))
	c := corpus.Default()
	c.MaxLineBytes = 1 << 16
	f.Fuzz(func(t *testing.T, data []byte) {
		var docs []refinedweb.Document
		for doc, err := range refinedweb.New().All(t.Context(), c.Source(input(data))) {
			if err != nil || len(docs) > 1000 {
				return
			}
			docs = append(docs, doc)
		}
		once := convert(t, refinedweb.FromSeq(slices.Values(docs)), corpus.Parquet)
		if rows := opened(once).NumRows(); rows != int64(len(docs)) {
			t.Fatalf("%d rows from %d documents", rows, len(docs))
		}
		twice := convert(t, source(once), corpus.Parquet)
		if a, b := convert(t, source(once), corpus.JSONL), convert(t, source(twice), corpus.JSONL); !bytes.Equal(a, b) {
			t.Errorf("%s\nbecame\n%s", a, b)
		}
	})
}
