package verbatim

import (
	"slices"
	"strings"
	"testing"
)

// unmark takes the spans that a test marks with ‹ and › out of it.
func unmark(marked string) (text string, spans []string) {
	for _, part := range strings.Split(marked, "‹")[1:] {
		span, _, _ := strings.Cut(part, "›")
		spans = append(spans, span)
	}
	return strings.NewReplacer("‹", "", "›", "").Replace(marked), spans
}

var findCases = []string{
	"Before\n‹```go\nx := `$a$`\n\n}\n```›\nafter ‹$x$›",
	"‹```\r\ncode\r\n```›\r\n",
	"‹````\n```\ninner\n```\n````›",
	"- item\n‹  ```\n  code\n  ```›\n‹> ```\n> quoted\n> ```›\n‹1. ```sh\n   ls\n   ```›",
	"`````\nnever closed\n‹```\ncode\n```›",
	"```\nnever closed ‹$x$›",
	"\\```\nescaped\n\\```",
	"‹~~~\nx = f(1);\n~~~›",
	"She left.\n~~~\nThe next day it rained.\n~~~\nIt was over.",
	"Set ‹`$A`› and ‹``$B`$``›, not `this' or `that'.",

	"Let ‹$x$› and ‹$f(x) = 2$›, ‹$a$›‹$b$›, the ‹$n$›th, ‹$2$›, ‹$2x + 1$› and ‹$(n+1)$›st.",
	"H‹$_2$›O at 20‹$^\\circ$›C, 5 ‹$\\mu$›m, 设‹$x$›是",
	"‹$ x^2 + y $› and ‹$\\text{if $x$ is odd}$› and ‹$\\$5$›",
	"‹$\\alpha +\n\\beta$›",
	"‹$$\nE = mc^2\n$$›\n‹$$x$$›, ‹\\(a\\)›, ‹\\[ a + b \\\\[2pt] c \\]›",
	"‹\\begin{align*}\n\\begin{matrix}a\\end{matrix}\n\\end{align*}›",
	"\\begin{equation} alone, ‹\\begin{equation}x\\end{equation}›",
	"\\begin{proof}Take ‹$x$›.\\end{proof}",
	"‹$z =\n2.4$›, ‹$2000$›\\,Jy, weak‹$\\,^*$›, the ‹$z-$›axis and ‹$N = z / 2 $› times",
	"It costs $5, so ‹$x = 5$›.",

	"It was $5 and is now $10.", "$5-$10", "$5/$10", "5$ or 10$", "US$5 to US$10", "$ 5 and $ 10", "5 $ or 10 $",
	"Pay $5 for one or about 9$.", "$5\n6$",
	"$HOME/$USER", "$PATH:$HOME/bin", "${A}${B}", "$(pwd)/$(date)", "$a=$b", "$_GET and $_POST", "$my_var.$other_var",
	"$env:TEMP\\logs\\$name", "Use $1 and $2, or $@ and $#.",
	"Price: $$. Great food and wine. Price: $$", "$$ - $$$", "$$x\n\ny$$",
	`\$x\$, \[1\], \\(a\\)`,
}

func TestFind(t *testing.T) {
	for _, marked := range findCases {
		text, want := unmark(marked)
		var got []string
		for _, span := range Find(text) {
			got = append(got, text[span.Start:span.End])
		}
		if !slices.Equal(got, want) {
			t.Errorf("Find(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestRows(t *testing.T) {
	for text, want := range map[string]bool{
		"a | b": true, "1 | 2 | 3": true, " | b": true, "a |": true, "a |  | c": true, "| | c": true,
		"|a|b|": true, "---|:--:": true, "$x$ | $y$": true,
		"a || b": false, "a|b": false, `a \| b`: false, "$P(A | B)$": false, "`ls | wc`": false, "|": false,
		"```\na | b\n```": false,
	} {
		if got := slices.Collect(Lines(text)); len(got) != 1 || got[0].Row != want {
			t.Errorf("Lines(%q) = %+v, want one line with Row %v", text, got, want)
		}
	}
}

func TestLinesKeepBlocksWhole(t *testing.T) {
	var texts []string
	var numbers []int
	for line := range Lines("a\r\n\n```\nb\n\n```\nso $$\nx\n$$ and $y$\nz") {
		texts = append(texts, line.Text)
		numbers = append(numbers, line.Number)
	}
	if want := []string{"a", "```\nb\n\n```", "so $$\nx\n$$ and $y$", "z"}; !slices.Equal(texts, want) || !slices.Equal(numbers, []int{1, 3, 7, 10}) {
		t.Errorf("got %q at lines %v", texts, numbers)
	}
}

func FuzzLines(f *testing.F) {
	for _, marked := range findCases {
		text, _ := unmark(marked)
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got := ProseOf(text).Text; len(got) > len(text) {
			t.Fatalf("the prose %q is longer than its text", got)
		}
		var inLines []Span
		end := 0
		for line := range Lines(text) {
			for _, span := range line.Spans {
				if span.Start < max(end, line.Start) || span.End <= span.Start || span.End > line.End() {
					t.Fatalf("span %v is out of place in %+v", span, line)
				}
				end = span.End
			}
			inLines = append(inLines, line.Spans...)
		}
		if want := Find(text); !slices.Equal(inLines, want) {
			t.Fatalf("the lines hold %v, want %v", inLines, want)
		}
	})
}

// BenchmarkLines shows that marks left open cost no more than their length.
func BenchmarkLines(b *testing.B) {
	for name, unit := range map[string]string{
		"prose":    "The quick brown fox jumps over the lazy dog, and then it rests for a while.\n",
		"formulas": "Let $x^2$ be the square of \\(x\\).\n",
		"dollars":  "$a{ ", "displays": "$$ some more words ", "brackets": `\[ \( `,
		"begins": `\begin{align}`, "fences": "```go\n", "backticks": "`a ``b ", "bars": "a|b",
	} {
		text := strings.Repeat(unit, 1<<20/len(unit))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				for range Lines(text) {
					continue
				}
			}
		})
	}
}
