package render

import (
	"testing"

	"github.com/refinedweb-go/refinedweb/extract/internal/outline"
)

func TestDeleteURLs(t *testing.T) {
	for text, want := range map[string]string{
		"See (https://example.com/a) now":                     "See now",
		"See [http://example.com/a?b=c&d#e], then":            "See, then",
		"Go to https://example.com/a.html. Then":              "Then",
		"Go to https://example.com/a today":                   "Go to today",
		"At HTTP://EXAMPLE.COM, or www.example.org":           "At , or",
		"(https://example.com/Swan_(ship)) sank":              "sank",
		"https://example.com(the site) is down":               "(the site) is down",
		"https://example.com,and more":                        ",and more",
		`"https://example.com/a" and <ftp://b.c>`:             `"" and`,
		"{https://example.com/a} {{b}}":                       "{} {{b}}",
		"“https://example.com/é”—yes":                         "“”—yes",
		"请看https://example.com/a了解更多。":                        "请看了解更多。",
		"http://[::1]:80/a b":                                 "b",
		"(https://example.com/a).":                            "",
		"Link:https://example.com/?":                          "",
		"It is free (see www.a.org), too.":                    "It is free, too.",
		"It is free (since 2019, www.a.org).":                 "It is free (since 2019, ).",
		"It is free. For details, see www.a.org. Enjoy.":      "It is free. Enjoy.",
		"Ask Prof. Lee at www.a.org.":                         "",
		"It costs 5 euros at www.a.org.":                      "It costs 5 euros at .",
		"wrapped, and is at www.a.org.":                       "wrapped, and is at .",
		"Data sheet: https://example.com/a":                   "",
		"The mayor has resigned today: www.a.org":             "The mayor has resigned today",
		"Great game tonight https://example.com/a":            "Great game tonight",
		"It is fast. For more details see: www.a.org":         "It is fast.",
		"It is fast. It is documented at <www.a.org>. Enjoy.": "It is fast. Enjoy.",
		"It is made by Acme (www.a.org). Enjoy.":              "It is made by Acme. Enjoy.",
		"→ https://example.com/a":                             "",
		"Awww. The http:// prefix, me@www.a.org":              "Awww. The http:// prefix, me@www.a.org",
	} {
		line := deleteURLs(styled{[]byte(text), make([]outline.Style, len(text))})
		if got := line.slice(line.ink(0, len(line.text))).text; string(got) != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}
