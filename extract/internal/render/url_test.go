package render

import (
	"testing"

	"github.com/refinedweb-go/refinedweb/extract/internal/outline"
)

func TestDeleteURLs(t *testing.T) {
	for text, want := range map[string]string{
		"See (https://example.com/a) now":           "See () now",
		"See [http://example.com/a?b=c&d#e], then":  "See [], then",
		"Go to https://example.com/a.html. Then":    "Go to . Then",
		"Go to https://example.com/a today":         "Go to today",
		"At HTTP://EXAMPLE.COM, or www.example.org": "At , or",
		"(https://example.com/Swan_(ship)) sank":    "() sank",
		"https://example.com(the site) is down":     "(the site) is down",
		"https://example.com,and more":              ",and more",
		`"https://example.com/a" and <ftp://b.c>`:   `"" and <>`,
		"{https://example.com/a} {{b}}":             "{} {{b}}",
		"“https://example.com/é”—yes":               "“”—yes",
		"请看https://example.com/a了解更多。":              "请看了解更多。",
		"http://[::1]:80/a b":                       "b",
		"(https://example.com/a).":                  "",
		"Link:https://example.com/?":                "Link:?",
		"Awww. The http:// prefix, me@www.a.org":    "Awww. The http:// prefix, me@www.a.org",
	} {
		line := deleteURLs(styled{[]byte(text), make([]outline.Style, len(text))})
		if got := line.slice(line.ink(0, len(line.text))).text; string(got) != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}
