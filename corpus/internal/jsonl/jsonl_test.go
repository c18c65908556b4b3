package jsonl

import (
	"bytes"
	"encoding/json"
	"encoding/json/jsontext"
	"errors"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
)

// FuzzAgainstStandardLibrary holds the parser to encoding/json's verdicts and values.
func FuzzAgainstStandardLibrary(f *testing.F) {
	for _, seed := range []string{
		`{}`, ` { "a" : [ 1 , -0.5e+3 , true , false , null , { } , [ ] ] } `, `{"\u00e9\ud83d\ude00\ud800":"\"\\\/\b\f\n\r\t"}`,
		`{"a":01}`, `{"a":1.}`, `{"a":[1,]}`, `{"a":1,}`, `{"a":"\u12g4"}`, `{"a":[}}`, `{"a":1}x`, "{\"a\":\"0123456789\x1f\"}", "{}\x00",
	} {
		f.Add([]byte(seed))
	}
	python := regexp.MustCompile(`NaN|Infinity`)
	f.Fuzz(func(t *testing.T, line []byte) {
		members, err := AppendMembers(nil, line, 10_000)
		if python.Match(line) || !utf8.Valid(line) {
			return
		}
		var want map[string]json.RawMessage
		if wantErr := json.Unmarshal(line, &want); (wantErr == nil && want != nil) != (err == nil) {
			t.Fatalf("got %v; encoding/json says %v", err, wantErr)
		}
		got := map[string][]byte{}
		for _, m := range members {
			got[string(m.Name.AppendText(nil, line))] = line[m.Value.Start:m.Value.End]
		}
		for name, value := range want {
			if !bytes.Equal(got[name], value) || len(got) != len(want) {
				t.Fatalf("got %q, want %q", got, want)
			}
		}
		if end := len(bytes.TrimSpace(line)) / 2; err == nil {
			if _, err := AppendMembers(nil, line[:end], 10_000); !errors.Is(err, ErrEnd) {
				t.Fatalf("half of it gave %v", err)
			}
		}
		var text string
		if err := json.Unmarshal(AppendQuoted(nil, string(line)), &text); err != nil || text != string(line) {
			t.Fatalf("quoted, it became %q: %v", text, err)
		}
	})
}

func TestPlainRun(t *testing.T) {
	for filler := range 256 {
		for c := range 256 {
			for at := filler % 3; at < 75; at += 3 {
				s := bytes.Repeat([]byte{byte(filler)}, 75)
				s[at] = byte(c)
				want := 0
				for want < len(s) && s[want] >= ' ' && s[want] != '"' && s[want] != '\\' {
					want++
				}
				if got := plainRun(s); got != want || plainRunGo(s) != want {
					t.Fatalf("%q: got %d and %d, want %d", s, got, plainRunGo(s), want)
				}
			}
		}
	}
}

// FuzzStrings holds the scanners of strings to the standard library's answers,
// against either end of fenced memory.
func FuzzStrings(f *testing.F) {
	for _, seed := range []string{"", `\u00e9\ud83d\ude00\ud800\n`, "é\xed\xa0\x80", "\xf4\x8f\xbf\xbf語", "\"\x1f"} {
		for _, before := range []int{0, 29, 62, 130} {
			f.Add([]byte(strings.Repeat("a", before) + seed))
		}
	}
	fenced := testkit.Fenced(f, 1<<12)
	f.Fuzz(func(t *testing.T, data []byte) {
		size := min(len(data), len(fenced)-2)
		for _, s := range [][]byte{fenced[:size], fenced[len(fenced)-size:]} {
			copy(s, data)
			if IsUTF8(s) != utf8.Valid(s) || plainRun(s) != plainRunGo(s) {
				t.Fatalf("IsUTF8 is %v and plainRun %d", IsUTF8(s), plainRun(s))
			}
			want, _ := jsontext.AppendQuote(nil, strings.ToValidUTF8(string(s), "\uFFFD"))
			if got := AppendQuoted(nil, String(s)); !bytes.Equal(got, want) {
				t.Fatalf("quoted as %s, want %s", got, want)
			}
		}
		quoted := fenced[len(fenced)-size-2:]
		copy(quoted, `"`+string(data[:size])+`"`)
		var want string
		if json.Unmarshal(quoted, &want) == nil && utf8.Valid(quoted) && Unquote(String(quoted)) != want {
			t.Fatalf("unquoted as %q, want %q", Unquote(String(quoted)), want)
		}
		if (Check(quoted) == nil) != json.Valid(quoted) {
			t.Fatalf("Check gave %v", Check(quoted))
		}
	})
}

func TestDepth(t *testing.T) {
	nested := func(depth int) []byte {
		return []byte(`{"a":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + "}")
	}
	for depth, want := range map[int]error{100: nil, 101: ErrDepth, 1_000_000: ErrDepth} {
		if _, err := AppendMembers(nil, nested(depth), 100); !errors.Is(err, want) {
			t.Errorf("depth %d: got %v", depth, err)
		}
	}
}
