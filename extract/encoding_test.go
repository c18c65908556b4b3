package extract

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/refinedweb-go/refinedweb"
)

func TestEncodings(t *testing.T) {
	texts := map[string]string{
		"windows-1252": "Le café coûte 3 € – c’est trop cher pour un œuf à la coque.",
		"shift_jis":    "朝早く港を出た船は、夕方になってようやく島に着きました。",
		"gbk":          "渡船清晨离开港口，直到傍晚才到达对岸的小村庄。",
		"utf-8":        "Паром вышел из гавани рано утром и к вечеру был на месте.",
	}
	forEngines(t, func(t *testing.T, c Config) {
		for name, text := range texts {
			encoding, err := htmlindex.Get(name)
			if err != nil {
				t.Fatal(err)
			}
			body, err := encoding.NewEncoder().String("<p>" + text + "</p>")
			if err != nil {
				t.Fatal(err)
			}
			checkText(t, c, body, "text/html; charset="+strings.ToUpper(name), text)
			checkText(t, c, `<meta charset="`+name+`">`+body, "text/html", text)
			checkText(t, c, `<META HTTP-EQUIV=Content-Type CONTENT="text/html; charset=`+name+`">`+body, "", text)
		}
		text := texts["utf-8"]
		late := "<style>" + strings.Repeat(" ", 2000) + "</style><p>" + text
		checkText(t, c, late, "", text)
		checkText(t, c, late, "text/html; charset=iso-8859-1", text)
		checkText(t, c, "\ufeff"+late, "", text)
		checkText(t, c, "\xff\xfe<\x00p\x00>\x00H\x00\xe9\x00", "", "Hé")
		checkText(t, c, "<!-- \xff --><p>A stray byte\x00 in café", "text/html; charset=utf-8", "A stray byte in café")
	})
}

func TestCutPage(t *testing.T) {
	const last = "Паром 渡船 😀 again"
	head := "<style>" + strings.Repeat(" ", 2000) + "</style><p>Café. " + opening + "</p><p>" + middle + " "
	want := "Café. " + opening + "\n" + middle + " "
	forEngines(t, func(t *testing.T, c Config) {
		for n := range len(last) {
			checkText(t, c, head+last[:n], "", strings.TrimSpace(want+strings.ToValidUTF8(last[:n], "")))
		}
		for _, tail := range []string{`<a href="/x>y" class='z'>`, "</p>", "<!-- a > b -->", "<script>if (a < b) c()</script>"} {
			for n := range len(tail) {
				checkText(t, c, head+tail[:n], "", strings.TrimSpace(want))
			}
		}
	})
}

func TestDeclarations(t *testing.T) {
	const russian, japanese = "Паром вышел из гавани рано утром.", "朝早く港を出た船は、夕方に着きました。"
	padding := "<script>/* <meta charset=koi8-r> " + strings.Repeat(" ", 2000) + "*/</script><!-- <meta charset=gbk> -->"
	tests := []struct{ encoding, contentType, head, text string }{
		{"windows-1251", "", padding + `<meta charset="windows-1251">`, russian},
		{"windows-1251", "text/html; charset=unknown", `<meta charset=nonsense><meta content="text/html; charset='cp1251'" http-equiv=content-type>`, russian},
		{"windows-1251", "text/html; charset=windows-1251; foo", `<meta charset=koi8-r>`, russian},
		{"windows-1251", `text/html;Charset="windows-1251",text/html`, "", russian},
		{"shift_jis", "text/html", `<?xml version="1.0" encoding="Shift_JIS"?>`, japanese},
		{"iso-2022-jp", "", `<meta charset="ISO-2022-JP">`, japanese},
		{"utf-16be", "text/html; charset=utf-16be", "", "The ferry left."},
	}
	for _, test := range tests {
		checkText(t, Default(), encode(t, test.encoding, test.head+"<p>"+test.text), test.contentType, test.text)
	}
	cut := encode(t, "shift_jis", "<p>"+japanese+"船")
	checkText(t, Default(), cut[:len(cut)-1], "text/html; charset=shift_jis", japanese)
}

func encode(t *testing.T, name, text string) string {
	t.Helper()
	encoding, err := htmlindex.Get(name)
	if err != nil {
		t.Fatal(err)
	}
	encoded, err := encoding.NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func TestUndecodableTextIsDropped(t *testing.T) {
	const utf8Header = "text/html; charset=utf-8"
	turkish := encode(t, "windows-1254", "Köyün değirmeni otuz yıl boş durdu.")
	pages := []refinedweb.Page{
		{Body: []byte(article("<p>" + turkish)), ContentType: utf8Header},
		{Body: []byte(article("<pre>" + turkish + "</pre>")), ContentType: utf8Header},
		{Body: []byte(article("<p>" + opening + " <math><mi>\xe1</mi></math>")), ContentType: utf8Header},
		{Body: []byte(article("<p>" + opening + "\x81 and on")), ContentType: "text/html; charset=shift_jis"},
	}
	for _, engine := range []string{Fast, everything} {
		c := Default()
		c.Engine = engine
		for _, page := range pages {
			source := refinedweb.FromSeq(slices.Values([]refinedweb.Document{{Page: &page}}))
			report, err := refinedweb.New(c.Stage()).Run(t.Context(), source, new(sliceSink))
			if err != nil || report.Stages[1].Rejected["bad_encoding"] != 1 {
				t.Errorf("%s on %q: error %v, report %+v", engine, page.Body, err, report.Stages[1])
			}
		}
	}
	// Damage elsewhere does no harm, and a replacement character that the page has stays.
	page := strings.Replace(article("<p>"+opening+"\ufffd"), "Home", turkish, 1)
	checkText(t, Default(), page, utf8Header, lines(opening, middle, opening+"\ufffd", closing))
}
