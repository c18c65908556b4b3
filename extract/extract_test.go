package extract

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb"
)

const (
	opening = "The ferry left the harbour an hour before dawn, with forty passengers and a load of seed potatoes on board."
	middle  = "By noon the wind had turned to the north, and the captain decided to wait behind the island until it dropped."
	closing = "They reached the far shore late in the evening, where half the village had come down to the pier with lamps."

	menu   = `<nav><ul><li><a href="/">Home</a><li><a href="/news">News</a><li><a href="/about">About us</a></ul></nav>`
	footer = `<footer><p>© The Harbour Gazette. All rights are reserved by the publisher.</p></footer>`
)

// article puts markup between the paragraphs of an ordinary page.
func article(markup string) string {
	return `<!DOCTYPE html><html><head><title>Ferry</title></head><body>` + menu +
		`<article><p>` + opening + `</p><p>` + middle + `</p>` + markup + `<p>` + closing + `</p></article>` + footer + `</body></html>`
}

func lines(l ...string) string { return strings.Join(l, "\n") }

func forEngines(t *testing.T, test func(*testing.T, Config)) {
	for _, engine := range []string{Fast} {
		c := Default()
		c.Engine = engine
		t.Run(engine, func(t *testing.T) { test(t, c) })
	}
}

func checkText(t *testing.T, c Config, page, contentType, want string) {
	t.Helper()
	got, err := c.Text([]byte(page), contentType, "")
	if err != nil || got != want {
		t.Errorf("page %.1500q\ngave %v %q\nwant %q", page, err, got, want)
	}
}

func TestLines(t *testing.T) {
	tests := []struct{ markup, want string }{
		{`Loose text<h2>A heading</h2>More loose text, after it.`, "Loose text\nA heading\nMore loose text, after it."},
		{`<p>First line<br>second line<br/><br>third line of the verse.</p>`, "First line\nsecond line\nthird line of the verse."},
		{`<p>An <b>un</b>believ<i>able</i> <span>cross</span><em>ing</em>, <a href="/x">they</a> said.</p>`, "An unbelievable crossing, they said."},
		{`<h2>The <em>re</em>turn <b>trip</b></h2>`, "The return trip"},
		{`<ul><li>Red <b>app</b>les<li>Pears<ul><li>Ripe ones</ul>and the rest<li><p>Plums</ul>`, "- Red apples\n- Pears\n  - Ripe ones\nand the rest\n- Plums"},
		{`<table><tr><th>Port<th>Hours<tr><td>Oban</td><td><b>1</b>2</td><tr><td><p>Mull</p><td><p>3</p></table>`, "Port | Hours\nOban | 12\nMull | 3"},
		{`<blockquote>We <i>never</i> gave up, said the mate.</blockquote>`, "We never gave up, said the mate."},
		{`<p>On <time>Monday</time> the <q>Swan</q> sailed<script>x("</p>")</script> again<svg><text>icon</text></svg> for Oban.</p>`, "On Monday the “Swan” sailed again for Oban."},
		{`<p>The shipyard kept no copy of the original blueprint</p>`, "The shipyard kept no copy of the original blueprint"},
		{"<pre>if late {\n\twait()\n\n\n\n  }\n</pre>", "```\nif late {\n\twait()\n\n\n\n  }\n```"},
		{"<p>Fish &amp; chips&nbsp;cost\n\t &pound;5 at the har&shy;bour&#x2019;s caf&eacute;.</p>", "Fish & chips cost £5 at the harbour’s café."},
		{`<p>Nobody<span style="COLOR: red; DISPLAY : none !important"> secret</span> was hurt<span class="sr-only"> (aside)</span> on the way.</p><p style="display:none">` + opening + `</p>`, "Nobody was hurt on the way."},
		{`<p>See https://example.com/times for the new timetable.</p>`, "See for the new timetable."},
	}
	forEngines(t, func(t *testing.T, c Config) {
		for _, test := range tests {
			checkText(t, c, article(test.markup), "", lines(opening, middle, test.want, closing))
		}
	})
}

func TestLayouts(t *testing.T) {
	paragraphs := "<p>" + opening + "<p>" + middle + "<p>" + closing + "</p>"
	italic := strings.Replace(middle, "the wind", "<i>the wind</i>", 1)
	links := `<a href="/">Home</a><br><a href="/a">News</a><br><a href="/b">Contact</a>`
	comments := `<div id="comments"><div>` + strings.Repeat("<p>I took that ferry once as a child, and I remember being very sick all the way over.</p>", 20) + `</div></div>`
	pages := []string{
		paragraphs,
		menu + "<div>" + paragraphs + "</div>" + footer,
		"<form>" + menu + "<div>" + paragraphs + "</div></form>",
		`<body><div style="display:none">` + paragraphs + "</div>",
		"<div>" + opening + "</div><div>" + middle + "</div><div>" + closing + "</div>",
		"<table><tr><td>" + links + "<td><font>" + opening + "<br><br>" + italic + "<br><br>" + closing + "</font></table>",
		"<table><tr><td>" + links + "<td><table><tr><td><p>" + opening + "<p>" + italic + "<p>" + closing + "</table></table>",
		"<main><article>" + paragraphs + comments + "</article></main>",
		"<article>" + paragraphs + "</article>" + comments,
		`<main>` + paragraphs + `</main><aside><p>Our other stories this week include a report from the annual sheep fair.</p></aside>`,
	}
	forEngines(t, func(t *testing.T, c Config) {
		for _, c.FavorPrecision = range []bool{false, true} {
			for _, page := range pages {
				checkText(t, c, page, "", lines(opening, middle, closing))
			}
		}
	})
}

func TestShortPages(t *testing.T) {
	forEngines(t, func(t *testing.T, c Config) {
		for _, text := range []string{"Hello", "Hello, world.", opening} {
			for _, layout := range []string{"%s", "<p>%s</p>", "<div>%s</div>", menu + "<main><p>%s</p></main>" + footer} {
				checkText(t, c, fmt.Sprintf(layout, text), "", text)
			}
		}
		for _, page := range []string{"", " ", "<html><head><title>Title</title><script>code()</script></head></html>", menu} {
			checkText(t, c, page, "", "")
		}
	})
}

// Short lines at either end are the likeliest to be mistaken for boilerplate.
func TestPlainPageIsKeptWhole(t *testing.T) {
	body := "<h1>The crossing</h1>Loose text<h2>Morning</h2><p>" + opening + "<p>" + middle + "<p>" + closing +
		"<ul><li>Oars<li>Rope</ul><table><tr><td>Oban<td>12<tr><td>Mull<td>3</table><p>The end."
	want := lines("The crossing", "Loose text", "Morning", opening, middle, closing, "- Oars", "- Rope", "Oban | 12", "Mull | 3", "The end.")
	forEngines(t, func(t *testing.T, c Config) {
		checkText(t, c, body, "", want)
		checkText(t, c, menu+"<article>"+body+"</article>"+footer, "", want)
	})
}

func TestLargePages(t *testing.T) {
	tests := []struct {
		name, page string
		times      int // that opening must come out
	}{
		{"unclosed divs", strings.Repeat("<div>", 1000) + opening, 1},
		{"unclosed divs with text", strings.Repeat(`<div class="x">`+opening, 1000), 1000},
		{"unclosed lists", strings.Repeat("<ul><li>"+opening, 1000), 1000},
		{"many paragraphs", strings.Repeat("<p>"+opening, 4000), 4000},
		{"vast colspan", `<table><tr><td colspan="9007199254740992" rowspan="9007199254740992">` + opening, 1},
		{"wide table", "<table><tr>" + strings.Repeat("<td>"+opening, 5000), 5000},
	}
	forEngines(t, func(t *testing.T, c Config) {
		for _, test := range tests {
			text, err := c.Text([]byte(test.page), "", "")
			if n := strings.Count(text, opening); err != nil || n != test.times {
				t.Errorf("%s: the text came %d times, want %d; error %v", test.name, n, test.times, err)
			}
		}
	})
}

func TestLimits(t *testing.T) {
	page := []byte("<div><p><b>" + opening)
	c := Config{Engine: Fast, MaxBytes: len(page), MaxNodes: 3, MaxDepth: 3}
	checkText(t, c, string(page), "", opening)
	for reason, limit := range map[string]*int{"page_too_large": &c.MaxBytes, "too_many_nodes": &c.MaxNodes, "too_deep": &c.MaxDepth} {
		*limit--
		_, err := c.Text(page, "", "http://a.example/")
		if refused, ok := errors.AsType[*PageError](err); !ok || refused.Reason != reason || !strings.HasPrefix(err.Error(), "http://a.example/: ") {
			t.Errorf("got %v, want a refusal as %s", err, reason)
		}
		*limit++
	}
}

type sliceSink struct{ docs []refinedweb.Document }

func (s *sliceSink) Write(doc refinedweb.Document) error { s.docs = append(s.docs, doc); return nil }
func (*sliceSink) Commit() error                         { return nil }
func (*sliceSink) Abort()                                {}

func TestStage(t *testing.T) {
	page := func(body string) refinedweb.Document {
		return refinedweb.Document{Page: &refinedweb.Page{Body: []byte(body)}}
	}
	const plain = "<p>Text stays as it is: https://example.com\n\n\n"
	docs := []refinedweb.Document{
		page(article("")),
		page("<table>" + strings.Repeat("<tr><td>1", 1_000_000)),
		page(strings.Repeat("<div>", 100_000)),
		page(menu),
		{Text: plain},
		page(article("")),
	}
	forEngines(t, func(t *testing.T, c Config) {
		var sink sliceSink
		report, err := refinedweb.New(c.Stage()).Run(t.Context(), refinedweb.FromSeq(slices.Values(docs)), &sink)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, doc := range sink.docs {
			if got = append(got, doc.Text); doc.Page != nil {
				t.Error("a document kept its page")
			}
		}
		if text := lines(opening, middle, closing); !slices.Equal(got, []string{text, plain, text}) {
			t.Errorf("got %q", got)
		}
		if got, want := fmt.Sprint(report.Stages[1].Rejected), "map[no_text:1 too_deep:1 too_many_nodes:1]"; got != want {
			t.Errorf("rejected %s, want %s", got, want)
		}
	})
}

func TestValidate(t *testing.T) {
	for key, spoil := range map[string]func(*Config){
		"engine":    func(c *Config) { c.Engine = "slow" },
		"max_bytes": func(c *Config) { c.MaxBytes = 0 },
		"max_nodes": func(c *Config) { c.MaxNodes = 1<<20 + 1 },
		"max_depth": func(c *Config) { c.MaxDepth = -1 },
	} {
		c := Default()
		spoil(&c)
		_, textErr := c.Text(nil, "", "")
		for _, err := range []error{textErr, refinedweb.New(c.Stage()).Validate()} {
			if err == nil || !strings.Contains(err.Error(), key) {
				t.Errorf("got %v, want an error that names %s", err, key)
			}
		}
	}
}
