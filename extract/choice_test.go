package extract

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// mill is the story that the pages under testdata tell.
var mill = []string{
	"The village mill stood idle for thirty years before a group of neighbours decided that it was worth saving, and they began by clearing the silt from the old channel.",
	"Most of the oak frame turned out to be sound, although the wheel itself had to be rebuilt from drawings that a retired joiner had kept in his attic since the war.",
	"By the second summer the stones were turning again, and the bakery across the lane agreed to buy all the flour that the volunteers could grind on a Saturday morning.",
	"Visitors now come from as far away as the coast to watch the gears at work, and the money they leave in the box by the door pays for grease, timber and insurance.",
	"Next year the trust hopes to repair the roof of the granary, which would give the school a dry room for lessons about water, power and the history of bread.",
	"Nobody involved expects to make a living from it, but several of them say that they have learnt more about their own parish than in all the decades before.",
}

// checkStory checks that a page gives the wanted lines and no others, with or without its headline.
func checkStory(t *testing.T, page, headline string, want ...string) {
	t.Helper()
	got, err := Default().Text([]byte(page), "", "")
	if got = strings.TrimPrefix(got, headline+"\n"); err != nil || got != lines(want...) {
		t.Errorf("got %v\n%s\nwant\n%s", err, got, lines(want...))
	}
}

func TestArticleIsWholeAndAlone(t *testing.T) {
	for name, paragraphs := range map[string]int{
		"article-split-by-ad": 6, "cookie-banner-short-page": 2, "related-links": 4, "newsletter-pitch": 4,
	} {
		t.Run(name, func(t *testing.T) {
			page, err := os.ReadFile(filepath.Join("testdata", name+".html"))
			if err != nil {
				t.Fatal(err)
			}
			checkStory(t, string(page), "Bringing the mill back", mill[:paragraphs]...)
		})
	}
}

func paragraphs(texts ...string) string { return "<p>" + strings.Join(texts, "</p><p>") + "</p>" }

// repeated returns a format, filled with 1 to n.
func repeated(n int, format string) string {
	var out strings.Builder
	for i := range n {
		fmt.Fprintf(&out, format, i+1)
	}
	return out.String()
}

// busyPage surrounds an article with as much boilerplate as a real page has.
func busyPage(body string) string {
	return `<title>Bringing the mill back | Gazette</title><div class="top"><ul>` + repeated(30, `<li><a href="/s">Section %d</a>`) +
		`</ul></div><div class="page"><h1>Bringing the mill back</h1><div class="c7">` + body + `</div><div class="c8">` +
		repeated(6, `<div class="c9"><h3><a href="/t">Otters return to the lower river, part %[1]d</a></h3>`+
			`<p>A camera trap has caught a mother and %[1]d cubs below the weir for the first time since records…</p></div>`) +
		`</div></div>` + footer
}

func TestPitchesAreLeftOut(t *testing.T) {
	for _, pitch := range []string{
		"Like what you read? Subscribe to our free newsletter for more stories like this one, every Friday.",
		"Get the valley's news in your inbox each morning. Sign up here.",
		"Want more? Join our mailing list and never miss a story from the valley again.",
		"Hat Ihnen der Artikel gefallen? Dann abonnieren Sie unseren Newsletter.",
		"Подписывайтесь на наш канал, чтобы не пропустить главные новости долины.",
	} {
		checkStory(t, busyPage(paragraphs(mill...)+paragraphs(pitch)), "Bringing the mill back", mill...)
		checkStory(t, busyPage(paragraphs(mill[:3]...)+paragraphs(pitch)+paragraphs(mill[3:]...)), "Bringing the mill back", mill...)
	}
	const report = "Some two hundred people now subscribe to the newsletter that the trust prints each spring."
	checkStory(t, busyPage(paragraphs(mill...)+paragraphs(report)), "Bringing the mill back", append(mill[:6:6], report)...)
}

func TestStructuresStayWithTheirText(t *testing.T) {
	for name, test := range map[string]struct{ markup, want string }{
		"code in a wrapper with a misleading name": {
			`<p>Run:</p><div class="code-toolbar"><pre><code>make</code></pre></div>`, "Run:\n```\nmake\n```",
		},
		"a sentence around formulas": {
			`<p>Then</p><div class="math">\[P = 2Q\]</div><p>where</p><div class="math">\[Q = 3\]</div><p>holds.</p>`,
			"Then\n$$P = 2Q$$\nwhere\n$$Q = 3$$\nholds.",
		},
		"a table with a row of links": {
			`<table><tr><th>Year<th>Sacks<tr><td>2021<td>40<tr><td><a href="/y">2022</a><td><a href="/s">90</a><tr><td>2023<td>120</table>`,
			"Year | Sacks\n2021 | 40\n2022 | 90\n2023 | 120",
		},
		"a list with a link in it": {
			`<p>They needed:</p><ol><li>Oak planks<li><a href="/n">Nails</a><li>Grease</ol>`,
			"They needed:\n1. Oak planks\n2. Nails\n3. Grease",
		},
		"links that end a sentence": {
			`<p>The money for the new wheel and the sluice came from three charities in the county:</p>` +
				`<ul><li><a href="/1">Mills Fund</a><li><a href="/2">River Trust</a><li><a href="/3">Lottery</a></ul>`,
			"The money for the new wheel and the sluice came from three charities in the county:\n- Mills Fund\n- River Trust\n- Lottery",
		},
	} {
		t.Run(name, func(t *testing.T) {
			const headline = "Bringing the mill back"
			checkStory(t, busyPage(paragraphs(mill[:3]...)+test.markup+paragraphs(mill[3:]...)), headline, lines(mill[:3]...), test.want, lines(mill[3:]...))
			checkStory(t, busyPage(paragraphs(mill...)+test.markup), headline, lines(mill...), test.want)
		})
	}
}

func TestLabelGoesWithItsLinks(t *testing.T) {
	more := `<p>Read more:</p><ul>` + repeated(3, `<li><a href="/x">Bridge closed for %d weeks after lorry strikes it</a>`) + `</ul>`
	checkStory(t, busyPage(paragraphs(mill[:3]...)+more+paragraphs(mill[3:]...)), "Bringing the mill back", mill...)
}

func TestOldTableLayout(t *testing.T) {
	story := []string{
		"Паром вышел из гавани за час до рассвета, имея на борту сорок пассажиров и груз семенного картофеля.",
		"К полудню ветер повернул на север, и капитан решил переждать за островом, пока волнение не уляжется.",
		"До дальнего берега добрались поздно вечером, и половина деревни спустилась к причалу с фонарями.",
	}
	page := `<title>Паром вернулся на линию - Вести</title><table><tr><td valign=top>` + repeated(20, `<a href="/r">Раздел %d</a><br>`) +
		`<td valign=top><div class=z><b>Паром вернулся на линию</b></div><div class=t>` + strings.Join(story, "<br><br>") + `</div><td valign=top>` +
		repeated(8, `<div class=n><a href="/n">В области открылась новая школа номер %[1]d</a></div>`+
			`<div class=a>На торжественной линейке присутствовали губернатор и %[1]d депутатов областного собрания.</div>`) +
		`<tr><td colspan=3><font size=1>© 2003 Вести. При перепечатке <a href="/">ссылка</a> обязательна</font></table>`
	checkStory(t, page, "Паром вернулся на линию", story...)
}

func TestForumKeepsItsPostsWhateverTheyAreNamed(t *testing.T) {
	posts := []string{mill[0], "Which channel was that, the upper one?", mill[1], mill[2], "Thanks, that is good to know.", mill[3]}
	for _, class := range []string{"post", "comment", "x4"} {
		page := menu + `<div id="forum"><h1>The mill</h1>`
		for i, post := range posts {
			page += fmt.Sprintf(`<div class="%s"><div class="u"><a href="/u">miller%d</a><div>Posts: 1%[2]d</div></div>`+
				`<div class="b">%s</div><div class="f"><a href="/q">Quote</a> <a href="/r">Report</a></div></div>`, class, i, post)
		}
		checkStory(t, page+"</div>"+footer, "The mill", posts...)
	}
}

func TestRepliesAreMainTextOnlyOnAForum(t *testing.T) {
	page := []byte(menu + `<article><h1>The mill</h1>` + paragraphs(mill[:2]...) + `</article><div id="comments">` +
		`<div class="comment">` + strings.Join(mill[2:], `</div><div class="comment">`) + `</div></div>` + footer)
	for url, want := range map[string]bool{
		"https://forum.mills.example/t/17":              true,
		"https://mills.example/board/viewtopic.php?t=1": true,
		"https://mills.example/news/mill-forum-meets":   false,
		"https://forum.example/news/17":                 false,
		"":                                              false,
	} {
		text, err := Default().Text(page, "", url)
		if err != nil || !strings.Contains(text, mill[0]) || strings.Contains(text, mill[4]) != want {
			t.Errorf("at %q: got %v\n%s", url, err, text)
		}
	}
}

func TestManualHasNoGaps(t *testing.T) {
	var page strings.Builder
	var want []string
	for i, text := range mill {
		fmt.Fprintf(&page, `<section id="comments"><h2>Part %d</h2><dl class="py method"><dt class="sig sig-object">grind(%[1]d)</dt><dd><p>%s</p>`+
			`<div class="versionadded"><p>New in 3.%[1]d.</p></div></dd></dl><div class="sidebar"><div class="para">Mind the step %[1]d.</div></div>`+
			`<div class="highlight"><pre>mill --sacks %[1]d</pre></div>`+
			`<section><h3><a class="toc-backref" href="#toc-entry-%[1]d">Sacks of size %[1]d</a></h3><p>Tie sack %[1]d.</p></section></section>`, i, text)
		want = append(want, fmt.Sprintf("Part %d\ngrind(%[1]d)\n%s\nNew in 3.%[1]d.\nMind the step %[1]d.\n```\nmill --sacks %[1]d\n```\nSacks of size %[1]d\nTie sack %[1]d.", i, text))
	}
	const opening = "This chapter lists each method of the mill, with the release in which it first came and an example of its use."
	checkStory(t, menu+`<div role="main"><section><h1>Mill</h1><p>`+opening+page.String()+`</section></div>`+footer, "Mill", opening, lines(want...))
}

func TestTermKeepsItsDefinition(t *testing.T) {
	const list = `<dl><dt>The first sack of the morning, as the miller calls it</dt><dd><div class="promo"><p>It is swept up.</p></div></dd>` +
		`<dt>The last sack</dt><dd><p>It is the finest flour of the day, and goes to the baker before the sun has set.</p></dd></dl>`
	got, err := Default().Text([]byte(busyPage(paragraphs(mill[:2]...)+list+paragraphs(mill[2:]...))), "", "")
	if want := "calls it\nIt is swept up.\nThe last sack"; err != nil || !strings.Contains(got, want) {
		t.Errorf("got %v\n%s", err, got)
	}
}

func TestCopyForAnotherScreenIsLeftOut(t *testing.T) {
	story := paragraphs(mill...)
	checkStory(t, busyPage(`<div class="wide">`+story+`</div><div class="narrow">`+story+`</div>`), "Bringing the mill back", mill...)
}

func TestBoilerplateIsLeftOutWhateverItsMarkup(t *testing.T) {
	const notice = "We and our partners store cookies on your device to measure visits and to show adverts that may interest you. You can change your choice at any time."
	story := paragraphs(mill[:3]...)
	for name, page := range map[string]string{
		"a consent dialog":      `<div role="dialog" class="cmp"><p>` + notice + `</p><button>Agree</button></div>` + busyPage(story),
		"a notice at the end":   busyPage(story) + `<div id="gdpr-box"><p>` + notice + ` <a href="/p">Settings</a></p></div>`,
		"headlines in the text": busyPage(story + `<div><h3>More from the valley</h3>` + repeated(4, `<p><a href="/x">Bridge closed for %d weeks after a lorry strikes it</a>`) + `</div>`),
		"a sign-up form":        busyPage(story + `<form><p>The best of the Gazette, sent to you each Friday morning.</p><input name=email><button>Go</button></form>`),
	} {
		t.Run(name, func(t *testing.T) { checkStory(t, page, "Bringing the mill back", mill[:3]...) })
	}
}

func TestArticleInPartsIsWhole(t *testing.T) {
	for name, between := range map[string]string{
		"an advert":      `</div><div class="slot"><span>Advertisement</span><iframe src="/a"></iframe></div><div class="c7">`,
		"a picture":      `</div><figure><img src="/m.jpg"></figure><div class="c12">`,
		"a wrapper":      `</div><div class="ad"><a href="/x">Boots, half price</a></div><section><div class="part2">`,
		"a row of links": `</div><ul>` + repeated(5, `<li><a href="/x">Bridge closed for %d weeks after a lorry strikes it</a>`) + `</ul><div>`,
		"a second part":  `</div><aside><a href="/x">Bridge closed for weeks after a lorry strikes it</a></aside><div class="more-text">`,
	} {
		t.Run(name, func(t *testing.T) {
			checkStory(t, busyPage(paragraphs(mill[:4]...)+between+paragraphs(mill[4:]...)), "Bringing the mill back", mill...)
		})
	}
}

func TestNestedItemKeepsItsParent(t *testing.T) {
	links := repeated(12, `<li><a href="/x">Bridge closed for %d weeks after a lorry strikes it on the valley road</a>`)
	list := `<ul>` + links + `<li><a href="/w">Wheel</a><ul><li>` + mill[3] + `<li>` + mill[4] + `</ul>` + links + `</ul>`
	text, err := Default().Text([]byte(busyPage(paragraphs(mill[:3]...)+list+paragraphs(mill[5]))), "", "")
	if want := "- Wheel\n  - " + mill[3]; err != nil || !strings.Contains(text, want) {
		t.Errorf("got %v\n%s\nwant in it\n%s", err, text, want)
	}
}
