package lex

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/net/html"
)

// describe writes out the tokens of src.
func describe(src string) string {
	var out strings.Builder
	for l := New([]byte(src)); ; {
		switch l.Next() {
		case EOF:
			return out.String()
		case Text, Literal:
			out.Write(l.Data)
		case End:
			if !l.Tag.Is(Raw) {
				fmt.Fprintf(&out, "[/%s]", l.Tag)
			}
		case Start:
			if l.Tag.Is(Raw) {
				continue
			}
			fmt.Fprintf(&out, "[%s", l.Tag)
			for name, val, rest := Attribute(l.Data); len(name) > 0; name, val, rest = Attribute(rest) {
				fmt.Fprintf(&out, " %s=%q", strings.ToLower(string(name)), val)
			}
			fmt.Fprintf(&out, " %t]", l.SelfClosing)
		}
	}
}

// reference does the same with x/net/html.
func reference(src string) string {
	var out strings.Builder
	inRaw := false
	for z := html.NewTokenizer(strings.NewReader(src)); z.Next() != html.ErrorToken; {
		switch token := z.Token(); {
		case token.Type == html.TextToken && !inRaw:
			out.WriteString(token.Data)
		case token.Type == html.TextToken, token.Type == html.CommentToken, token.Type == html.DoctypeToken:
		case token.Data == "script" || token.Data == "style" || token.Data == "textarea":
			inRaw = token.Type != html.EndTagToken
		case token.Type == html.EndTagToken:
			fmt.Fprintf(&out, "[/%s]", token.Data)
		default:
			fmt.Fprintf(&out, "[%s", token.Data)
			for _, attr := range token.Attr {
				fmt.Fprintf(&out, " %s=%q", attr.Key, attr.Val)
			}
			fmt.Fprintf(&out, " %t]", token.Type == html.SelfClosingTagToken)
		}
	}
	return out.String()
}

var pieces = []string{
	"text", " ", "a < b", "1<2", ">", "<p>", "</P >", "<BR/>", "<blockquote\n>", "</figcaption>", `<div CLASS="a>b" id = 'c"d'>`,
	"<a href=/x/>", "<a href=x?a='b hidden>", `<td a="1"b/c>`, "<!DOCTYPE html>", "<?xml?>", "</>", "</ x>", "<![CDATA[x]]>",
	"<!-- <p> -->", "<!-->", "<!--->", "<!-- a -- b --!>", "<script>a</b></scripts></SCRIPT >", "<style>p>a{}</style>",
	"<script><!-- w('<script></script>') --></script>", "<script><!-- x </script>", "<textarea><p></textarea>",
	`<a ="x>`, `<a b="c"="d>`, `<a b/="c>`, `<a b = = "c>`, "<script src=x />a<b</script>", "<xmp><p>a</xmp>",
}

func TestAgreesWithReference(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var src string
		for range 6 {
			src += pieces[random.IntN(len(pieces))]
		}
		if got, want := describe(src), reference(src); got != want {
			t.Fatalf("%s\ngot  %s\nwant %s", src, got, want)
		}
	}
}

func TestEveryNameFindsItsTag(t *testing.T) {
	for tag, info := range tags {
		if info.name == "" {
			continue
		}
		l := New([]byte("</" + strings.ToUpper(info.name) + ">"))
		if l.Next() != End || l.Tag != Tag(tag) || tag >= firstHashed {
			t.Errorf("%s is read as %q", info.name, l.Tag)
		}
	}
}

func FuzzLexer(f *testing.F) {
	for _, piece := range pieces {
		f.Add([]byte(piece))
	}
	f.Fuzz(func(t *testing.T, src []byte) {
		l := New(src)
		for last := 0; l.Next() != EOF; last = l.pos {
			if l.pos <= last || l.pos > len(src) {
				t.Fatalf("moved from %d to %d of %d", last, l.pos, len(src))
			}
			for rest := l.Data; len(rest) > 0; {
				before := len(rest)
				if _, _, rest = Attribute(rest); len(rest) >= before {
					t.Fatalf("stuck in the attributes %q", l.Data)
				}
			}
		}
	})
}
