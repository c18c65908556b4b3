package parquet

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
)

type seekable struct{ *bytes.Reader }

func (seekable) Close() error { return nil }

func input(data []byte) corpus.Input {
	return corpus.Input{Name: "shard", Size: int64(len(data)), Open: func(context.Context) (io.ReadCloser, error) {
		return seekable{bytes.NewReader(data)}, nil
	}}
}

func source(files ...[]byte) refinedweb.Source {
	var inputs []corpus.Input
	for _, data := range files {
		inputs = append(inputs, input(data))
	}
	return corpus.Default().Source(inputs...)
}

func convert(t testing.TB, from refinedweb.Source, to corpus.Format, stages ...refinedweb.Stage) []byte {
	t.Helper()
	var out bytes.Buffer
	if _, err := refinedweb.New(stages...).Run(t.Context(), from, corpus.NewWriter(&out, to)); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func opened(data []byte) *pq.File { return must(pq.OpenFile(bytes.NewReader(data), int64(len(data)))) }

// written returns rows as parquet-go's own writer stores them.
func written[T any](rows []T, options ...pq.WriterOption) []byte {
	var out bytes.Buffer
	must(0, pq.Write(&out, rows, options...))
	return out.Bytes()
}

// entries lists every stored value with its levels, by parquet-go's own reader.
func entries(data []byte) (all []string) {
	reader := pq.NewReader(opened(data))
	defer reader.Close()
	for rows := make([]pq.Row, 1); ; {
		n, err := reader.ReadRows(rows)
		for _, v := range rows[0][:n*len(rows[0])] {
			all = append(all, fmt.Sprintf("%d r%d d%d %x", v.Column(), v.RepetitionLevel(), v.DefinitionLevel(), v.Bytes()))
		}
		if err != nil {
			return all
		}
	}
}

type link struct {
	Href  string  `parquet:"href"`
	Ranks []int32 `parquet:"ranks,list"`
	Note  *string `parquet:"note"`
}

type record struct {
	ID      uint64           `parquet:"id"`
	Content string           `parquet:"content,zstd"`
	URL     *string          `parquet:"url,dict"`
	Seen    int64            `parquet:"seen,timestamp(microsecond)"`
	Day     int32            `parquet:"day,date"`
	Old     deprecated.Int96 `parquet:"old"`
	Price   int64            `parquet:"price,decimal(3:18)"`
	Wide    [9]byte          `parquet:"wide,decimal(4:20)"`
	Score   float32          `parquet:"score"`
	Weight  *float64         `parquet:"weight"`
	Small   uint32           `parquet:"small"`
	Flags   []bool           `parquet:"flags"`
	Images  [][]string       `parquet:"images,list"`
	Links   []link           `parquet:"links,list"`
	Main    *link            `parquet:"main"`
	Counts  map[string]int64 `parquet:"counts"`
	Names   map[int32]string `parquet:"names"`
	Blob    []byte           `parquet:"blob,snappy"`
	UUID    [16]byte         `parquet:"uuid,uuid"`
	Extra   string           `parquet:"extra,json"`
}

func pick[T any](rng *rand.Rand, values ...T) T { return values[rng.IntN(len(values))] }

func some[T any](rng *rand.Rand, one func() T) []T {
	values := make([]T, rng.IntN(4))
	for i := range values {
		values[i] = one()
	}
	return values
}

func records(n int) []record {
	rng := rand.New(rand.NewPCG(5, 6))
	word := func() string {
		return pick(rng, "", "plain", "qu\"o\\te\n", "日本語\x00", "NaN", fmt.Sprint(rng.Uint64()))
	}
	number := func() int64 { return pick(rng, 0, -1, math.MinInt64, math.MaxInt64, int64(rng.Uint64())>>rng.IntN(64)) }
	real := func() float64 {
		return pick(rng, 0, math.Copysign(0, -1), math.Inf(-1), math.NaN(), 5e-324, 1e22, 123456792, rng.NormFloat64())
	}
	aLink := func() link {
		return link{word(), some(rng, func() int32 { return int32(number()) }), pick(rng, nil, new(word()))}
	}
	rows := make([]record, n)
	for i := range rows {
		rows[i] = record{
			ID: uint64(number()), Content: strings.Repeat(word(), rng.IntN(9)), URL: pick(rng, nil, new("https://a.example/"+word())),
			Seen: number(), Day: int32(number() >> 8), Old: deprecated.Int96{rng.Uint32(), rng.Uint32N(22000), pick(rng, 2_460_000, 2_000_000, rng.Uint32())},
			Price: number(), Score: float32(real()), Weight: pick(rng, nil, new(real())), Small: rng.Uint32(),
			Flags:  some(rng, func() bool { return rng.IntN(2) == 0 }),
			Images: some(rng, func() []string { return some(rng, word) }),
			Links:  some(rng, aLink), Main: pick(rng, nil, new(aLink())),
			Counts: pick(rng, nil, map[string]int64{word(): number()}), Names: pick(rng, nil, map[int32]string{7: word()}),
			Blob:  some(rng, func() byte { return byte(rng.Uint32()) }),
			Extra: pick(rng, `{"a": [1, 2]}`, "null", "{\n}", " 1", "not JSON", `{"$json":"null"}`, `{"$json":"1"}`, `"text"`),
		}
		le.PutUint64(rows[i].Wide[:], uint64(number()))
		le.PutUint64(rows[i].UUID[3:], rng.Uint64())
	}
	return rows
}

func TestRoundTripIsExact(t *testing.T) {
	for _, version := range []int{1, 2} {
		in := written(records(600), pq.MaxRowsPerRowGroup(70), pq.PageBufferSize(256), pq.DataPageVersion(version),
			pq.KeyValueMetadata("huggingface", "{}"), pq.KeyValueMetadata("rows", "600"))
		out := convert(t, source(in), corpus.Parquet)
		before, after := opened(in).Metadata(), opened(out).Metadata()
		if !reflect.DeepEqual(before.Schema[1:], after.Schema[1:]) {
			t.Fatalf("schema\n%v\nbecame\n%v", opened(in).Schema(), opened(out).Schema())
		}
		if len(after.KeyValueMetadata) != 1 || after.KeyValueMetadata[0].Key != "huggingface" {
			t.Errorf("metadata %v", after.KeyValueMetadata)
		}
		want, got := entries(in), entries(out)
		for i := range want {
			if got[i] != want[i] && !strings.Contains(want[i], "f87f") { // a NaN's payload is not kept
				t.Fatalf("entry %d is %s, want %s", i, got[i], want[i])
			}
		}
		if len(got) != len(want) || len(want) < 600*20 {
			t.Errorf("%d entries, want %d", len(got), len(want))
		}
	}
}

func TestDocumentsOutliveTheirPages(t *testing.T) {
	rows := records(500)
	var docs []refinedweb.Document
	for doc, err := range refinedweb.New().All(t.Context(), source(written(rows, pq.MaxRowsPerRowGroup(50), pq.PageBufferSize(128)))) {
		docs = append(docs, must(doc, err))
	}
	for i, row := range rows {
		url := ""
		if row.URL != nil {
			url = *row.URL
		}
		if doc := docs[i]; doc.Text != row.Content || doc.URL != url || doc.Origin.Position != int64(i+1) {
			t.Fatalf("row %d: got %+v, want %+v", i+1, doc, row)
		}
	}
}

func TestInference(t *testing.T) {
	deep := strings.Repeat("[", 300) + strings.Repeat("]", 300)
	var keys []string
	for i := range maxKeys + 1 {
		keys = append(keys, fmt.Sprintf(`"k%d":%d`, i, i))
	}
	for _, c := range []struct{ values, back, column string }{
		{values: `true null`, column: "boolean"},
		{values: `-9223372036854775808 9007199254740993`, column: "int64"},
		{values: `18446744073709551615 1`, column: "INT(64,false)"},
		{values: `1 -2.5 1e-300`, back: `1.0 -2.5 1e-300`, column: "double"},
		{values: `NaN -Infinity`, back: `"NaN" "-Infinity"`, column: "double"},
		{values: `"a\nb" "\u00e9"`, back: `"a\nb" "é"`, column: "STRING"},
		{values: `null null`, column: "NULL"},
		{values: `[] null [[],null,["a",null]]`, column: "LIST"},
		{values: `{"a":1} {"b":{"c":[]}}`, back: `{"a":1,"b":null} {"a":null,"b":{"c":[]}}`, column: "group b"},
		{values: `{"a":1} {"a":"1"}`, column: "binary a (JSON)"},
		{values: `1 "1" [1] {"$json":"null"}`, column: "JSON"},
		{values: `18446744073709551615 -1`, column: "JSON"},
		{values: `9007199254740993 0.5`, column: "JSON"},
		{values: `123456789012345678901234567890`, column: "JSON"},
		{values: `0.1234567890123456789012`, column: "JSON"},
		{values: `1e999`, column: "JSON"},
		{values: `1e-999`, column: "JSON"},
		{values: `{}`, column: "JSON"},
		{values: `{"a":1,"a":2}`, column: "JSON"},
		{values: deep, column: "JSON"},
		{values: "{" + strings.Join(keys, ",") + "}", column: "JSON"},
	} {
		lines := func(values string) (out []byte) {
			for value := range strings.FieldsSeq(values) {
				out = fmt.Appendf(out, `{"v":%s,"text":"t"}`+"\n", value)
			}
			return out
		}
		if c.back == "" {
			c.back = c.values
		}
		stored := convert(t, source(lines(c.values)), corpus.Parquet)
		if schema := opened(stored).Schema().String(); !strings.Contains(schema, c.column) {
			t.Errorf("%.50s: got %s, want %s", c.values, schema, c.column)
		}
		if got := convert(t, source(stored), corpus.JSONL); !bytes.Equal(got, lines(c.back)) {
			t.Errorf("%.50s: came back as %.200s", c.values, got)
		}
	}
}

func TestKeyInTheLastRowAndRowGroups(t *testing.T) {
	const rows = 2*groupRows + 5
	lines := strings.Repeat(`{"text":"early","n":1}`+"\n", rows-1) + `{"late":[true],"text":"last","n":"one","n":2}`
	stored := convert(t, source([]byte(lines)), corpus.Parquet)
	want := strings.Repeat(`{"text":"early","n":1,"late":null,"n_2":null}`+"\n", rows-1) + `{"text":"last","n":"one","late":[true],"n_2":2}` + "\n"
	if got := string(convert(t, source(stored), corpus.JSONL)); got != want || len(opened(stored).RowGroups()) != 3 {
		t.Errorf("%d row groups, ending in %s", len(opened(stored).RowGroups()), got[len(got)-100:])
	}
}

func TestOutputDoesNotDependOnCores(t *testing.T) {
	var lines []byte
	for i := range 400 {
		lines = fmt.Appendf(lines, `{"text":"%s","n":%d}`+"\n", strings.Repeat(fmt.Sprint(i), 20_000), i)
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one := convert(t, source(lines), corpus.Parquet)
	runtime.GOMAXPROCS(8)
	if !bytes.Equal(one, convert(t, source(lines), corpus.Parquet)) {
		t.Error("the files differ")
	}
	if !bytes.Equal(lines, convert(t, source(one), corpus.JSONL)) || len(opened(one).RowGroups()) != 2 {
		t.Errorf("the documents changed, or there are %d row groups", len(opened(one).RowGroups()))
	}
}

type scored struct {
	Text  string  `parquet:"text"`
	Score float32 `parquet:"score"`
	Count int8    `parquet:"count"`
	Kind  int32   `parquet:"kind"`
}

func TestFieldsThatStagesSet(t *testing.T) {
	in := written([]scored{{"a", 1, 1, 1}, {"b", 2, 2, 2}}, pq.KeyValueMetadata("ARROW:schema", "stale"))
	out := convert(t, source(in), corpus.Parquet, refinedweb.Map("edit", func(doc refinedweb.Document) refinedweb.Document {
		if doc.Text == "b" {
			doc.Text = "edited"
			doc.Fields.SetFloat("score", 0.1)
			doc.Fields.SetInt("count", 300)
			doc.Fields.SetJSON("kind", "null")
			doc.Fields.SetJSON("spans", "[\n[0, 2]]")
		}
		return doc
	}))
	want := `{"text":"a","score":1.0,"count":1,"kind":1,"spans":null}` + "\n" + `{"text":"edited","score":0.1,"count":300,"kind":null,"spans":[[0,2]]}` + "\n"
	if got := string(convert(t, source(out), corpus.JSONL)); got != want {
		t.Errorf("got\n%s", got)
	}
	for _, column := range []string{"required binary text", "required float score", "optional int64 count", "optional int32 kind"} {
		if schema := opened(out).Schema().String(); !strings.Contains(schema, column) {
			t.Errorf("no %s in %s", column, schema)
		}
	}
	if hints := opened(out).Metadata().KeyValueMetadata; len(hints) > 0 {
		t.Errorf("hints %v outlived the schema that they describe", hints)
	}
}

func TestInputsOfDifferentSchemas(t *testing.T) {
	type other struct {
		Content string `parquet:"content"`
		Count   string `parquet:"count"`
		Kind    int64  `parquet:"kind"`
	}
	all := source(written([]scored{{"a", 1, 1, 1}}), written([]other{{"b", "two", 1 << 40}}), []byte(`{"text":"c","score":0.5}`))
	want := `{"text":"a","score":1.0,"count":1,"kind":1}
{"text":"b","score":null,"count":"two","kind":1099511627776}
{"text":"c","score":0.5,"count":null,"kind":null}
`
	if got := string(convert(t, source(convert(t, all, corpus.Parquet)), corpus.JSONL)); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestFailedWriteLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	docs := []refinedweb.Document{{Text: "good"}, {Text: "bad", Fields: refinedweb.Fields{{Name: "f", Value: `1,"g":2`}}}}
	_, err := refinedweb.New().Run(t.Context(), refinedweb.FromSeq(slices.Values(docs)), corpus.Create(filepath.Join(dir, "out.parquet")))
	if left := must(os.ReadDir(dir)); err == nil || !strings.Contains(err.Error(), `"f" is not JSON`) || len(left) > 0 {
		t.Errorf("error %v, files %v", err, left)
	}
}

func TestCreateLike(t *testing.T) {
	in := written(records(3))
	stream := input(in)
	stream.Open = func(context.Context) (io.ReadCloser, error) { return io.NopCloser(bytes.NewBuffer(in)), nil }
	path := filepath.Join(t.TempDir(), "out.parquet")
	full := convert(t, source(in), corpus.Parquet)
	for _, like := range []corpus.Input{input(in), stream} {
		must(0, corpus.CreateLike(t.Context(), path, like).Commit())
		empty := must(os.ReadFile(path))
		if !reflect.DeepEqual(opened(empty).Metadata().Schema, opened(full).Metadata().Schema) || len(convert(t, source(empty), corpus.JSONL)) > 0 {
			t.Errorf("got %v", opened(empty).Schema())
		}
	}
	must(0, corpus.CreateLike(t.Context(), path, input([]byte("{}"))).Commit())
	if columns := opened(must(os.ReadFile(path))).Schema().Columns(); fmt.Sprint(columns) != "[[text]]" {
		t.Errorf("like JSON Lines: %v", columns)
	}
	must(refinedweb.New().Run(t.Context(), source(in), corpus.CreateLike(t.Context(), path, input(in))))
	if rows := opened(must(os.ReadFile(path))).NumRows(); rows != 3 {
		t.Errorf("%d rows", rows)
	}
}

func TestPublishedShards(t *testing.T) {
	for name, field := range map[string]string{"fineweb-snappy": "", "fineweb-zstd": "", "contents-column": "contents"} {
		in := must(os.ReadFile(testkit.Data(t, "shards/"+name+".parquet")))
		c := corpus.Default()
		c.TextField = field
		if out := convert(t, c.Source(input(in)), corpus.Parquet); !slices.Equal(entries(in), entries(out)) {
			t.Errorf("%s changed", name)
		}
	}
}

func BenchmarkConvert(b *testing.B) {
	lines := bytes.Repeat(convert(b, corpus.Read(testkit.Data(b, "shards/c4.json.gz")), corpus.JSONL), 8)
	var small []byte
	for i := 0; i+200 < len(lines)/2; i += 200 {
		small = fmt.Appendf(small, `{"text":%+q,"id":%d,"url":"https://a.example/%[2]d","score":0.5,"meta":{"tags":["a","b"]}}`+"\n",
			bytes.Map(func(r rune) rune { return min(r|' ', '~') }, lines[i:i+200]), i)
	}
	for name, lines := range map[string][]byte{"c4": lines, "small": small} {
		var docs []refinedweb.Document
		for doc, err := range refinedweb.New().All(b.Context(), source(lines)) {
			docs = append(docs, must(doc, err))
		}
		for _, format := range []corpus.Format{corpus.Parquet, corpus.JSONLZstd} {
			stored := convert(b, source(lines), format)
			for verb, run := range map[string]func(){
				"read": func() {
					must(refinedweb.New().Run(b.Context(), source(stored), refinedweb.SinkFunc(func(refinedweb.Document) error { return nil })))
				},
				"write": func() {
					must(refinedweb.New().Run(b.Context(), refinedweb.FromSeq(slices.Values(docs)), corpus.NewWriter(io.Discard, format)))
				},
			} {
				b.Run(fmt.Sprintf("%s/%s/%s", name, format, verb), func(b *testing.B) {
					spent := testkit.CPU(func() {
						for range b.N {
							run()
						}
					})
					b.ReportMetric(float64(b.N*len(lines))/1e6/spent.Seconds(), "MB/cpu-s")
				})
			}
		}
	}
}

func TestAddedColumnsHaveOneType(t *testing.T) {
	integers := []refinedweb.Column{{Kind: refinedweb.KindInt}}
	annotate := refinedweb.Adding(refinedweb.Map("annotate", func(doc refinedweb.Document) refinedweb.Document {
		switch doc.Text {
		case "full":
			doc.Fields.SetJSON("signals", `{"share":0.5,"words":3}`)
			doc.Fields.SetJSON("spans", "[[0,2]]")
			doc.Fields.SetText("title", "A")
		case "sparse":
			doc.Fields.SetJSON("title", "null")
			doc.Fields.SetJSON("spans", "[]")
			doc.Fields.SetJSON("signals", `{"words":3}`)
		}
		return doc
	}),
		refinedweb.Column{Name: "spans", Kind: refinedweb.KindList, Of: []refinedweb.Column{{Kind: refinedweb.KindList, Of: integers}}},
		refinedweb.Column{Name: "signals", Kind: refinedweb.KindObject, Of: []refinedweb.Column{
			{Name: "words", Kind: refinedweb.KindFloat}, {Name: "share", Kind: refinedweb.KindFloat},
		}},
		refinedweb.Column{Name: "title", Kind: refinedweb.KindString},
	)
	want := opened(convert(t, source([]byte(`{"text":"full"}`)), corpus.Parquet, annotate))
	if columns := fmt.Sprint(want.Schema().Columns()); columns != "[[text] [spans list element list element] [signals words] [signals share] [title]]" {
		t.Errorf("got %s", columns)
	}
	for _, lines := range []string{`{"text":"sparse"}`, `{"text":"bare"}`, ""} {
		got := opened(convert(t, source([]byte(lines)), corpus.Parquet, annotate))
		if !reflect.DeepEqual(got.Metadata().Schema, want.Metadata().Schema) {
			t.Errorf("%q: got %v, want %v", lines, got.Schema(), want.Schema())
		}
	}
}

// hadoopLZ4 makes a block of each half of a page, in so many pieces, as Hadoop's
// codec does. With no pieces it writes a bare block, as Arrow once did.
type hadoopLZ4 struct {
	compress.Codec
	pieces int
}

func (hadoopLZ4) CompressionCodec() format.CompressionCodec { return format.Lz4 }

func (c hadoopLZ4) Encode(dst, src []byte) ([]byte, error) {
	if c.pieces == 0 {
		return c.Codec.Encode(dst, src)
	}
	dst = dst[:0]
	for block := range slices.Chunk(src, len(src)/2+1) {
		dst = binary.BigEndian.AppendUint32(dst, uint32(len(block)))
		for piece := range slices.Chunk(block, len(block)/c.pieces+1) {
			packed := must(c.Codec.Encode(nil, piece))
			dst = binary.BigEndian.AppendUint32(dst, uint32(len(packed)))
			dst = append(dst, packed...)
		}
	}
	return dst, nil
}

func TestHadoopLZ4(t *testing.T) {
	want := convert(t, source(numbered(100)), corpus.JSONL)
	for pieces := range 4 {
		stored := numbered(100, pq.Compression(hadoopLZ4{&pq.Lz4Raw, pieces}))
		if got := convert(t, source(stored), corpus.JSONL); !bytes.Equal(got, want) {
			t.Errorf("%d pieces: got %.200s", pieces, got)
		}
	}
}
