package extract

import "testing"

func TestFormat(t *testing.T) {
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
		"Link:https://example.com/?":                "Link:?",
		"Awww. The http:// prefix, me@www.a.org":    "Awww. The http:// prefix, me@www.a.org",
		"a\nhttps://example.com\nb":                 "a\nb",
		"\n\na\n\nb \n \n\t\n\n c\n\n":              "a\n\nb\n\n c",
	} {
		if got := format([]byte(text + "\n")); got != want {
			t.Errorf("format(%q) = %q, want %q", text, got, want)
		}
	}
}
