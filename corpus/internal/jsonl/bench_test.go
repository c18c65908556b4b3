package jsonl

import (
	"bytes"
	"compress/gzip"
	"encoding/json/jsontext"
	"io"
	"os"
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// BenchmarkVersusStandardLibrary times each scanner beside jsontext or utf8, on
// English and on many scripts. With -tags purego it times the portable twins.
func BenchmarkVersusStandardLibrary(b *testing.B) {
	for _, name := range []string{"c4.json.gz", "oscar.jsonl.gz"} {
		packed := must(os.ReadFile(testkit.Data(b, "shards/"+name)))
		lines := slices.Collect(bytes.Lines(must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(packed)))))))
		var quoted, texts [][]byte
		for _, line := range lines {
			for _, m := range must(AppendMembers(nil, line, MaxDepth)) {
				if line[m.Value.Start] == '"' {
					quoted = append(quoted, line[m.Value.Start:m.Value.End])
					texts = append(texts, m.Value.AppendText(nil, line))
				}
			}
		}
		versus := func(task string, inputs [][]byte, ours, rival func([]byte)) {
			all := func(f func([]byte)) func() {
				return func() {
					for _, input := range inputs {
						f(input)
					}
				}
			}
			b.Run(name+"/"+task, func(b *testing.B) { testkit.Versus(b, all(ours), all(rival)) })
		}
		var members []Member
		var buffer []byte
		var valid bool
		versus("split", lines,
			func(s []byte) { members, valid = must(AppendMembers(members[:0], s, MaxDepth)), IsUTF8(s) },
			func(s []byte) { valid = jsontext.Value(s).IsValid(jsontext.AllowDuplicateNames(true)) })
		versus("unquote", quoted,
			func(s []byte) { buffer = Span{End: len(s)}.AppendText(buffer[:0], s) },
			func(s []byte) { buffer = must(jsontext.AppendUnquote(buffer[:0], s)) })
		versus("quote", texts,
			func(s []byte) { buffer = AppendQuoted(buffer[:0], String(s)) },
			func(s []byte) { buffer = must(jsontext.AppendQuote(buffer[:0], s)) })
		versus("utf8", texts,
			func(s []byte) { valid = IsUTF8(s) },
			func(s []byte) { valid = utf8.Valid(s) })
		if !valid {
			b.Fatal("the shard is invalid")
		}
	}
}
