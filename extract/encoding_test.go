package extract

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/htmlindex"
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
