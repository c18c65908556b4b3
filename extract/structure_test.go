package extract

import (
	"fmt"
	"strings"
	"testing"
)

// everything is an engine that keeps the whole page, so that a test of
// rendering does not depend on what is chosen.
const everything = "everything"

func init() {
	Register(Engine{Name: everything, Content: func(page Page) ([]byte, error) { return page.HTML, nil }})
}

func renderAll(markup string) Config {
	c := Default()
	c.Engine = everything
	c.Markup = markup
	return c
}

func checkRendering(t *testing.T, markup string, tests [][2]string) {
	t.Helper()
	for _, test := range tests {
		checkText(t, renderAll(markup), test[0], "", test[1])
	}
}

func TestScripts(t *testing.T) {
	checkRendering(t, PlainText, [][2]string{
		{`2 × 10<sup>30</sup> kg and 5 × 10<sup>-3</sup> m<sup>2</sup>`, "2 × 10^30 kg and 5 × 10^{-3} m^2"},
		{`x<sub>i</sub>, x<sub>max</sub>, H<sub>2</sub>O, a<sub>i</sub>b, 10<sup>2</sup>5`, "x_i, x_{max}, H_2O, a_{i}b, 10^{2}5"},
		{`e<sup>-x<sup>2</sup></sup>, x<sub>i</sub><sup>2</sup>, <sup>14</sup>C, 2<sup> n </sup>ways`, "e^{-x^2}, x_i^2, ^{14}C, 2^n ways"},
		{`10<sup> 6</sup> m, 2<sup>2<sup>2</sup></sup>, 10<sup>6</sup>,5`, "10^6 m, 2^{2^2}, 10^{6},5"},
		{`10<span style="vertical-align: super">6</span> and CO<span class="subscript">2</span>`, "10^6 and CO_2"},
		{`1<sup>st</sup>, 22<sup>nd</sup>, the n<sup>th</sup>, Acme<sup>®</sup>, 2<sup>e</sup>`, "1st, 22nd, the nth, Acme®, 2^e"},
		{`<html lang=fr>le XIX<sup>e</sup> siècle, le 1<sup>er</sup>, M<sup>me</sup> Roy`, "le XIXe siècle, le 1er, Mme Roy"},
		{`1<sup>1</sup>/<sub>2</sub> floors, <sup>3</sup>⁄<sub>4</sub> full`, "1 1/2 floors, 3⁄4 full"},
		{`<span>1<span class="sr-only">+</span><span>1</span><span class="sr-only">/</span><span>2</span></span>`, "1 1/2"},
		{`$19<sup>99</sup> or <sup>$</sup>5<sup>.50</sup>`, "$19.99 or $5.50"},
		{`in 1794<sup><a href="#n2">2</a></sup> and 1795<a href="#n3"><sup>3</sup></a>.<sup>4</sup>`, "in 1794[2] and 1795[3].[4]"},
		{`in 1794<a class="footnote-ref" href="#f">2</a>, so<a href="#f">3</a>, see (<a href="#eq">4</a>)`, "in 1794[2], so[3], see (4)"},
		{`a mill<sup class="reference"><a href="#c"><span>[</span>12<span>]</span></a></sup>`, "a mill[12]"},
		{`<p><sup>1</sup> The note. <a href="#ref">↩</a><h2>Title<a href="#title">¶</a></h2>`, "[1] The note.\nTitle"},
		{`10<sup>6</sup><sup><a href="#a">3</a></sup>, 5<sup><a href="#a">1</a></sup><a href="#b"><sup>2</sup></a>, 10<sup>1</sup><sup>2</sup>`, "10^6 [3], 5[1] [2], 10^12"},
		{`10<span style="font-size:75%;vertical-align:top">6</span>, 10<span style="vertical-align:.5em">3</span>`, "10^6, 10^3"},
		{`x<span style="position:relative;top:4px;font-size:smaller">i</span> is <span style="position:relative;top:-4px">new</span>`, "x_i is new"},
		{`<style>p{margin:0}.a,span.c4{vertical-align:super}.b .c5{vertical-align:sub}</style>10<span class="c1 c4">6</span> x<span class=c5>y</span>`, "10^6 xy"},
		{`2 <sup>1</sup>/2 in, 19<sup>99</sup> €, $10<sup>12</sup>, $1.50<sup>12</sup>`, "2 1/2 in, 19.99 €, $10^12, $1.50^12"},
		{`1/3 is 0.<span style="text-decoration: overline">3</span>`, "1/3 is 0.3\u0305"},
		{`<p><sub>Photo by Ann</sub>`, "Photo by Ann"},
		{`Sale<sup>while stocks last and not in any of our branches abroad</sup>now`, "Sale while stocks last and not in any of our branches abroad now"},
	})
}

func TestStruckOutText(t *testing.T) {
	checkRendering(t, PlainText, [][2]string{
		{`costs <del>8</del><ins>5</ins> pounds`, "costs 5 pounds"},
		{`was <s>$8</s> <strike>$7</strike> <span style="text-decoration: line-through">$6</span> $5`, "was $5"},
		{`<style>.old { text-decoration: line-through }</style>costs <span class=old>8</span>5`, "costs 5"},
		{`1<del>2</del>3 and mis<del>s</del>take`, "1 3 and mistake"},
		{`<del><p>Gone<pre>gone</pre></del><p>Here`, "Here"},
		{`<s><p>Gone</s> but here</p>and here`, "but here\nand here"},
	})
}

func TestNeighboursDoNotJoin(t *testing.T) {
	checkRendering(t, PlainText, [][2]string{
		{`<label>Python 3</label><label>Go</label> <a href=/1>1</a><a href=/2>2</a>`, "Python 3 Go 1 2"},
		{`<a href=/a>one wo</a><a href=/a>rd</a><a href=/b>.</a> <code><a href=/a>a</a><a href=/b>b</a></code>`, "one word. ab"},
		{`<span class=was>8</span><span class=now><b>5</b></span>, 5<img src=x>7, 3<input>9, 1<svg></svg>2, 8<small>50</small>`, "8 5, 5 7, 3 9, 1 2, 8 50"},
		{`2<span class=frac><span class=num>1</span>⁄<span class=den>2</span></span>, <span role=cell>1</span><span role=cell>2</span>`, "2 1⁄2, 1 2"},
		{`$<span class=price-whole>19</span><span class=price-fraction>99</span>`, "$19.99"},
		{`<span class=run>20</span><span class=run>19</span>, <b>1</b>2, 1<span style="margin-left:.2em">000</span>, 4<!-- -->2`, "2019, 12, 1000, 42"},
		{`<span style="display:block">a</span><span style="display:block">b</span> <span style="visibility:hidden">00</span>5`, "a b 5"},
	})
}

func TestSignsThatAreNotText(t *testing.T) {
	checkRendering(t, PlainText, [][2]string{
		{`He said <q>no</q>, then <q>&ldquo;yes&rdquo;</q>`, "He said “no”, then “yes”"},
		{`<p>So said professor<button>Ann Lee,</button> the director. <button>Read more</button><p>Run <code>ls -l -a -h</code><button>Copy</button> now`, "So said professor Ann Lee, the director.\nRun ls -l -a -h now"},
		{`Press <span><span hidden>Command</span><span hidden><b>Ctrl</b></span></span>+C<span>!<span hidden>a</span><span hidden>b</span></span>`, "Press Ctrl+C!"},
		{`I <img alt="❤"> it<img alt="© Ann"><img alt="yes">`, "I ❤ it"},
		{`<table><tr><th>Plan<th>Bar<th>Pool<tr><td>A<td><img alt="Yes"><td><img alt="No"></table>`, "Plan | Bar | Pool\nA | Yes | No"},
		{`Run <code>curl https://a.example/</code>, or open <code>https://a.example/</code> now`, "Run curl https://a.example/, or open now"},
	})
}

func TestLists(t *testing.T) {
	checkRendering(t, PlainText, [][2]string{
		{`<ol><li>a<li>b<ul><li>c</ul><li><p>d<p>e</ol>`, "1. a\n2. b\n   - c\n3. d\ne"},
		{`<ol start=7><li>a<li><li>b<li value=20>c<li>d</ol>`, "7. a\n9. b\n20. c\n21. d"},
		{`<ol reversed><li>a<li>b<li>c</ol>`, "3. a\n2. b\n1. c"},
		{`<ol type=a><li>x<li>y</ol><ol type=I start=4><li>z</ol>`, "a. x\nb. y\nIV. z"},
		{`<ol><li>1. a<li>2. b</ol><ul><li>• c</ul>`, "1. a\n2. b\n- c"},
		{`<ol style="list-style: none"><li>a</ol><ol><li><article>b</article></ol>`, "a\nb"},
		{`<ol><li><pre>a</pre><li>b<pre>c</pre></ol>`, "1.\n```\na\n```\n2. b\n```\nc\n```"},
		{`<ul><li><h3>A card</h3>Its text</ul><ol><li><h3>A step</h3></ol>`, "A card\nIts text\n1. A step"},
		{`<ul><li>https://example.com/<li>a</ul>`, "- a"},
	})
}

func TestTables(t *testing.T) {
	checkRendering(t, PlainText, [][2]string{
		{`<table><tr><th>A<th>B<th>C<tr><td>1<td><td>3<tr><td>4<td>5<td><tr><td><td><td>9</table>`, "A | B | C\n1 |  | 3\n4 | 5 |\n|  | 9"},
		{`<table><tr><td colspan=2>a<td>b<tr><td rowspan=2>c<td>d<td rowspan=2>e<tr><td>f</table>`, "a |  | b\nc | d | e\n| f |"},
		{`<table><tr><th>Name<th>Use<tr><td>a<td><p>One.<p>Two<br>three.</table>`, "Name | Use\na | One. Two three."},
		{`<table><td>a<td>b | c<tr><td><del>8</del><td>5</table>`, "a | b \\| c\n| 5"},
		{`<table><tr><td>&nbsp;<td>a<td>b<td><tr><td><td>c<td>d<td></table>`, "a | b\nc | d"},
		{`<table><tr><td><td>One<br>two<tr><td><td>Three</table>`, "One\ntwo\nThree"},
		{`<table><tr><td>Menu<td><p>Text<table><tr><td>a<td>b</table></table>`, "Menu\nText\na | b"},
		{`<table><tr><td><td><math display=block><mi>x</mi></math><td><td>(1)</table>`, "$$x$$ (1)"},
		{`<table><tr><td>a<td>b<tr><td>1<td style="display: none">99<td>2<tr><td>3<td><p>4<p>5</table>`, "a | b\n1 | 2\n3 | 4 5"},
		{`<table class="memname"><tr><td>void f<td>(<td>int a,<tr><td><td><td>int b<tr><td><td>)</table>`, "void f ( int a, int b )"},
	})
}

func TestCode(t *testing.T) {
	const want = "if a:\n\n    b(\"http://c.example/\")"
	const a, b = `if a:`, `    b(&quot;http://c.example/&quot;)`
	for name, markup := range map[string]string{
		"pre":           "<pre>\r\n" + a + "\r\n\r\n" + b + "\r\n\r\n</pre>",
		"breaks":        "<pre><code>" + a + "<br><br>" + strings.ReplaceAll(b, " ", "&nbsp;") + "<br></code></pre>",
		"span lines":    `<pre><span class="line">` + a + `</span><span class="line"></span><span class="line">` + b + `</span></pre>`,
		"marked line":   "<pre>" + `<span class="highlight-code-line">` + a + "</span>\n\n" + `<span style="display: block">` + b + "</span></pre>",
		"div lines":     `<pre><div class="token-line">` + a + "</div>\n<div class=\"token-line\"></div>\n<div class=\"token-line\">" + b + `</div></pre>`,
		"list":          `<pre class="prettyprint linenums"><ol class="linenums"><li>` + a + `<li><li>` + b + `</ol></pre>`,
		"inline gutter": `<pre><span class="linenos">1</span>` + a + "\n" + `<span class="linenos">2</span>` + "\n" + `<span style="user-select:none">3</span>` + b + `</pre>`,
		"bare numbers":  `<pre><i>1</i>` + a + "\n<i>2</i>\n<i>3</i>" + b + `</pre>`,
		"gutter cell":   "<table><tr><td class=linenos><pre>1\n2\n3</pre></td>\n <td class=code><div><pre>" + a + "\n\n" + b + "\n</pre></div></table>",
		"plain cell":    "<table><tr><td><pre>1\n2\n3</pre><td><pre>" + a + "\n\n" + b + "</pre></table>",
		"plain gutter":  "<div><div>1<br>2<br>3</div><pre>" + a + "\n\n" + b + "</pre></div>",
		"pre lines":     `<div class="CodeMirror-code"><pre class="CodeMirror-line">` + a + `</pre><pre class="CodeMirror-line">&#8203;</pre><pre class="CodeMirror-line">` + b + "</pre></div>",
		"gutter after":  "<div><pre>" + a + "\n\n" + b + `</pre><div class="line-numbers-wrapper"><span>1</span><br><span>2</span><br><span>3</span></div></div>`,
		"gist": "<table>\n <tr>\n  <td class=\"blob-num\" data-line-number=1></td>\n  <td class=blob-code>" + a + "</td>\n </tr>\n" +
			" <tr><td class=\"blob-num\"></td><td>\n</td></tr>\n <tr><td class=\"blob-num\"></td><td>" + b + "</td></tr>\n</table>",
		"doxygen": `<div class="fragment"><div class="line"><span class="lineno"> 1</span>&#160;` + a + "</div>\n<div class=\"line\"> </div>\n" +
			`<div class="line">` + b + `</div><div class="ttc">A tooltip</div></div>`,
		"chrome":     `<pre><div class="code-header">python<button>Copy</button></div><code>` + a + "\n\n" + b + `</code><a class="copy-btn">Copy</a></pre>`,
		"forum":      "<dl><dd><code>" + a + "<br>\n<br>\n" + strings.ReplaceAll(b, " ", "&nbsp;") + "</code></dd></dl>",
		"editor":     `<div style="font-family: Consolas, monospace; white-space: pre"><div>` + a + `</div><br><div>` + b + `</div></div>`,
		"xmp":        "<xmp>" + want + "</xmp>",
		"never ends": "<div><pre>" + a + "\n\n" + b + "</div>",
	} {
		t.Run(name, func(t *testing.T) {
			checkText(t, Default(), article(markup), "", lines(opening, middle, "```", want, "```", closing))
		})
	}
	letter := strings.Repeat(opening+"\n", 3) + "\n" + closing
	checkRendering(t, PlainText, [][2]string{
		{"<pre>a\n```\nb ```` c</pre>", "`````\na\n```\nb ```` c\n`````"},
		{"<textarea name=code>if (a &lt; b)\n  c();</textarea><textarea>a = 1\nb = 2</textarea>", "```\nif (a < b)\n  c();\n```"},
		{"<div style='white-space: pre'>def f():\n  return 1</div>", "```\ndef f():\n  return 1\n```"},
		{"<p style='font-family: Courier New'>if (a) {<br>&nbsp; b();<br>}<p><tt>Dear Ann;<br>be well.</tt>", "```\nif (a) {\n  b();\n}\n```\nDear Ann;\nbe well."},
		{"<pre>1\n2\n3</pre>", "```\n1\n2\n3\n```"},
		{"<pre><b>10</b> PRINT\n<b>11</b> END</pre>", "```\n10 PRINT\n11 END\n```"},
		{"<pre>n &lt;= 10<sup>9</sup></pre>", "```\nn <= 10^9\n```"},
		{`<p>Use <code>a<br>b</code> here<div class="code">SAVE20</div><div class="no-gutters gutter">42 boats</div>`, "Use a\nb here\nSAVE20\n42 boats"},
		{"<pre>" + letter + "</pre>", letter},
	})
}

func TestFormulas(t *testing.T) {
	const (
		mathML = `<msup><mi>r</mi><mn>2</mn></msup>`
		katex  = `<span class="katex-html"><span class="mord"><span class="mord">r</span><span class="msupsub"><span class="vlist-t">` +
			`<span class="vlist"><span><span class="mord">2</span></span></span></span></span></span></span>`
		annotated = `<math><semantics>` + mathML + `<annotation encoding="application/x-tex">r^{2}</annotation></semantics></math>`
	)
	for name, markup := range map[string]string{
		"MathML":         `<math>` + mathML + `</math>`,
		"prefixed":       `<mml:math><mml:msup><mml:mi>r</mml:mi><mml:mn>2</mml:mn></mml:msup></mml:math>`,
		"spoken alttext": `<math alttext="r squared">` + mathML + `</math>`,
		"CDATA":          `<math><semantics><mi>q</mi><annotation encoding="TeX"><![CDATA[r^{2}]]></annotation></semantics></math>`,
		"KaTeX":          `<span class="katex"><span class="katex-mathml">` + annotated + `</span>` + katex + `</span>`,
		"KaTeX's HTML":   `<span class="katex">` + katex + `</span>`,
		"attribute":      `<span data-math="r^{2}"><span class="katex"><span>r2</span></span></span>`,
		"MathJax 2": `<span class="MathJax_Preview">r2</span><span class="MathJax"><nobr><span class="mi">r</span>2</nobr>` +
			`<span class="MJX_Assistive_MathML"><math>` + mathML + `</math></span></span><script type="math/tex">r^{2}</script>`,
		"MathJax 2 cleaned": `<span class="MathJax_Preview">r2</span><span class="MathJax" data-mathml="&lt;math>` + strings.ReplaceAll(mathML, "<", "&lt;") + `&lt;/math>">r2</span>`,
		"MathJax 3": `<mjx-container><mjx-math><mjx-msup><mjx-mi><mjx-c class="mjx-c1D45F"></mjx-c></mjx-mi><mjx-script><mjx-mn>` +
			`<mjx-c class="mjx-c32"></mjx-c></mjx-mn></mjx-script></mjx-msup></mjx-math></mjx-container>`,
		"MathJax 3 SVG": `<mjx-container><svg><g data-mml-node="msup"><g data-mml-node="mi"><use data-c="1D45F"/></g>` +
			`<g data-mml-node="mn"><use data-c="32"/></g></g></svg></mjx-container>`,
		"source":      `<span class="math notranslate">\(r^{2}\)</span>`,
		"bare source": `<span class="math inline">r^{2}</span>`,
		"loose":       `\( r^{2} \)`,
		"dollars":     `$r^{2}$`,
		"wiki":        `<span style="display: none">` + strings.Replace(annotated, "r^{2}", `{\displaystyle r^{2}}`, 1) + `</span><img class="mwe-math-fallback-image-inline" alt="r^{2}">`,
		"image":       `<img class="latex" alt="r^{2}" src="a.png">`,
		"Doxygen":     `<img class="formulaInl" alt="$ r^{2} $">`,
		"service":     `<img src="https://s0.example/latex.php?latex=r%5E%7B2%7D&amp;bg=fff">`,
	} {
		t.Run(name, func(t *testing.T) {
			checkText(t, Default(), article("<p>The area of the paddle grows as "+markup+" in our model.</p>"), "",
				lines(opening, middle, "The area of the paddle grows as $r^{2}$ in our model.", closing))
		})
	}
	checkRendering(t, PlainText, [][2]string{
		{"<script type='math/tex; mode=display'>% <![CDATA[\na < b % why\n\n+ c %]]></script>", "$$a < b + c$$"},
		{`so<br>\[ a^2<br>= b \]<p>\begin{align}a &amp;= b\end{align}`, "so\n$$a^2 = b$$\n$$\\begin{align}a &= b\\end{align}$$"},
		{`<math><mi>a</mi></math><math><mi>b</mi></math>2, the <math><mi>n</mi></math>th`, "$a$ $b$ 2, the $n$th"},
		{`<math><mfrac><mn>3</mn><mn>4</mn></mfrac><mo>≤</mo><mroot><mi>α</mi><mn>3</mn></mroot><mi>sin</mi><mi>x</mi><mtext>&nbsp;5%</mtext></math>`, `$\frac{3}{4}\leq\sqrt[3]{\alpha}\sin x\text{ 5\%}$`},
		{`<math><munderover><mo>∑</mo><mi>i</mi><mi>n</mi></munderover><mover><mi>x</mi><mo>^</mo></mover><msup><mrow><mi>a</mi><mi>b</mi></mrow><mi>ℝ</mi></msup></math>`, `$\sum_{i}^{n}\hat{x}{ab}^{\mathbb{R}}$`},
		{`<math><mfenced open="[" close="]"><mtable><mtr><mtd><mn>1</mn></mtd><mtd><mn>0</mn></mtd></mtr></mtable></mfenced></math>`, `$\begin{bmatrix} 1 & 0 \end{bmatrix}$`},
		{`<math><mmultiscripts><mi>C</mi><mprescripts/><mn>6</mn><mn>14</mn></mmultiscripts></math>`, `${}_{6}^{14}C$`},
		{`<math><apply><times/><cn>2</cn><apply><minus/><ci>x</ci><apply><divide/><cn>3</cn><cn>4</cn></apply></apply></apply></math>`, `$2\cdot(x-\frac{3}{4})$`},
		{`<math><apply><eq/><apply><power/><apply><sin/><pi/></apply><cn>2</cn></apply><cn type="rational">0<sep/>7</cn></apply></math>`, `$(\sin(\pi))^{2}=\frac{0}{7}$`},
		{`<math><apply><sum/><bvar><ci>i</ci></bvar><lowlimit><cn>1</cn></lowlimit><uplimit><ci>n</ci></uplimit><ci>i</ci></apply></math>`, `$\sum_{i=1}^{n}i$`},
		{`<math><mn>2</mn><mo>&InvisibleTimes;</mo><mn>3</mn><mo>&InvisibleTimes;</mo><mi>x</mi></math>`, `$2\cdot3x$`},
		{`<math><mn>3</mn><mspace width="0.2em"/><mn>4</mn><mspace width="0.2em"/><mi>x</mi></math>`, `$3\,4x$`},
		{`<math><mi>x</mi><mo>∈</mo><mstyle mathvariant="double-struck"><mi>R</mi></mstyle></math>`, `$x\in\mathbb{R}$`},
		{`<img alt="x^2+1"> <img alt="^_^"> <img class="inlineformula" alt="n!">`, "$x^2+1$ $n!$"},
		{`<span class="katex"><span class="katex-html"><span class="mopen"><span class="delimsizing mult"><svg width="0.333em"></svg></span></span>` +
			`<span class="mord">x</span><span class="mclose"><span class="delimsizing mult"><svg width="0.875em"></svg></span></span></span></span>`, "$|x)$"},
		{`<div>See <math><mi>x</mi><div>The rest`, "See $x$\nThe rest"},
		{`<p>See <math><mi>x</mi><p>The rest`, "See $x$\nThe rest"},
		{`a<img alt="C:\Users\me"><img alt="$5"><img class="formula" alt="A racing car">b`, "ab"},
		{`<script type="math/tex">\url{http://a.example/}</script>`, `$\url{http://a.example/}$`},
	})
}

func TestOwnMarksStayText(t *testing.T) {
	checkRendering(t, PlainText, [][2]string{
		{`From $5 to $10, or US$7.50; 5$ or 6$; $HOME/$USER`, `From $5 to $10, or US$7.50; 5$ or 6$; $HOME/$USER`},
		{"Type `ls` or a|b in C:\\bin", "Type `ls` or a|b in C:\\bin"},
		{`By Ann | 3 May`, `By Ann \| 3 May`},
		{"<p>```<p>Buy now<p>```", "\\`\\`\\`\nBuy now\n\\`\\`\\`"},
		{`Write <code>$x^2$</code> for it`, `Write \$x^2\$ for it`},
		{`<p>Prices: $$<p>a = b<p>Wine: $$<p>Beer: $5`, "Prices: \\$\\$\na = b\nWine: \\$\\$\nBeer: $5"},
	})
}

func TestParsingFollowsTheStandard(t *testing.T) {
	checkRendering(t, PlainText, [][2]string{
		{`<p>a<svg><g><text>icon</text><p>b`, "a\nb"},
		{`a<svg><foreignObject><p>icon</p></foreignObject><style/><![CDATA[ > <p>x ]]></svg>b`, "ab"},
		{`<select><option>One<input>a<select><option>Two<select>b`, "a b"},
		{`<a ="x>a</a> b" c`, `a b" c`},
		{`a<script src=x />write("<p>")</script>b`, "ab"},
		{`a<![CDATA[x]]>b`, "ab"},
		{`<p>a <noscript><p>Turn on scripts</p></noscript>b`, "a b"},
		{`<div><noscript>&lt;img src="x"&gt;</noscript><noscript><b>Turn on scripts</b></noscript>a`, "a"},
		{`<p>a<template><p>b</template>c`, "ac"},
		{`<button><p>Buy</p></button><p>a<button>Buy<p>b`, "a\nb"},
		{`<noscript><div>A forum's posts</div></noscript>`, "A forum's posts"},
		{`<plaintext><b>a &amp;</plaintext>`, "```\n<b>a &amp;</plaintext>\n```"},
	})
	checkText(t, Default(), `<script src="x"/><p>`+opening+` <![CDATA[a < b]]></p>`, "application/xhtml+xml", opening+" a < b")
}

func TestLinkedData(t *testing.T) {
	const page = `<script type="application/ld+json">%s</script>` + menu + `<div id="app">%s</div>` + footer
	body := opening + `\n` + middle + "\n" + closing
	for _, data := range []string{
		`{"@type": "NewsArticle", "articleBody": "` + body + `"}`,
		`[{"@type": "WebSite"}, {"articleBody": "` + body + `", "comment": {"articleBody": "First!"}}]`,
		`{"@graph": [{"articleBody": "<p>` + opening + `<\/p><p>` + middle + `<\/p><p>` + closing + `<\/p>"}]}`,
	} {
		checkText(t, Default(), fmt.Sprintf(page, data, ""), "", lines(opening, middle, closing))
		checkText(t, Default(), fmt.Sprintf(page, data, "Loading…"), "", lines(opening, middle, closing))
	}
	shown := "<p>" + closing + "<p>" + opening
	checkText(t, Default(), fmt.Sprintf(page, `{"articleBody": "`+body+`"}`, shown), "", lines(closing, opening))
	checkText(t, Default(), fmt.Sprintf(page, `{"articleBody": `, ""), "", "")
}

// However deep the lists and wide the spans, the text is in proportion to the page.
func TestTextGrowsWithPage(t *testing.T) {
	for _, page := range []string{
		strings.Repeat("<ol><li>An item", 4000),
		"<table>" + strings.Repeat("<tr><td colspan=1000 rowspan=1000>a<td colspan=1000>b", 2000),
		"<table><tr>" + strings.Repeat("<th rowspan=9999>a", 2000) + strings.Repeat("<tr><td>A cell of the table", 2000),
		strings.Repeat("x<sup>", 4000),
		"<math>" + strings.Repeat("<msqrt><mi>x</mi>", 4000),
	} {
		for _, markup := range []string{PlainText, Markdown} {
			text, err := renderAll(markup).Text([]byte(page), "", "")
			if err != nil || text == "" || len(text) > 8*len(page) {
				t.Errorf("%.40q in %s: %d bytes became %d; error %v", page, markup, len(page), len(text), err)
			}
		}
	}
}
