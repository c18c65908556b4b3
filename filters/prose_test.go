package filters_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb/filters"
)

func gopher(text string, proseOnly bool) string {
	repetition, quality := filters.DefaultRepetition(), filters.DefaultQuality()
	repetition.ProseOnly = proseOnly
	quality.ProseOnly = proseOnly
	return cmp.Or(repetition.Check(text), quality.Check(text))
}

func TestSoundProsePassesBesideCodeAndFormulas(t *testing.T) {
	var derivation strings.Builder
	for i := range 12 {
		fmt.Fprintf(&derivation, "$$\\frac{\\partial f}{\\partial x_{%d}} = \\sum_{k=1}^{n} a_k x_k$$\nand\n", i)
	}
	for _, verbatim := range []string{
		"```go\n" + strings.Repeat("if err != nil {\n\treturn err\n}\n", 20) + "```",
		"```\n" + strings.Repeat("0.5 1.0 1.5 2.0\n", 20) + "```",
		derivation.String(),
	} {
		text := article + "\n" + verbatim
		if ours, papers := gopher(text, true), gopher(text, false); ours != "" || papers == "" {
			t.Errorf("%.40q: the prose gives %q, and the whole text %q", verbatim, ours, papers)
		}
	}
}

func TestSpamCannotHide(t *testing.T) {
	var products strings.Builder
	for i := range 40 {
		fmt.Fprintf(&products, "Blue mug %d oz - only %d.99, free shipping on all orders\n", i, i+3)
	}
	for _, spam := range []string{strings.Repeat("buy cheap watches online\n", 40), products.String()} {
		for name, wrapped := range map[string]string{
			"a fence":   "```js\n" + spam + "```",
			"comments":  "```\n// " + strings.ReplaceAll(spam, "\n", ";\n// ") + "\n```",
			"tildes":    "~~~\n" + spam + "~~~",
			"dollars":   "$$\n" + spam + "$$",
			"TeX":       "\\[\\text{" + spam + "}\\]",
			"formulas":  "$" + strings.ReplaceAll(strings.Join(strings.Fields(spam), "$ $"), "$-$", "-") + "$",
			"backticks": "`" + strings.ReplaceAll(spam, "\n", "`\n`") + "`",
			"bars":      strings.ReplaceAll(spam, " ", " | "),
		} {
			for _, opening := range []string{"", article + "\n"} {
				if gopher(opening+wrapped, true) == "" {
					t.Errorf("%.20q passes in %s, after %d bytes of prose", spam, name, len(opening))
				}
			}
		}
	}
}

func TestADocumentMustPassOnItsProse(t *testing.T) {
	if got := gopher("Here it is:\n```\n"+article+"\n```", true); got != "too_few_words" {
		t.Errorf("got %q", got)
	}
}

func TestBulletsAreSeen(t *testing.T) {
	if got := gopher("- "+strings.ReplaceAll(article, "\n", "\n- "), true); got != "bullet_lines" {
		t.Errorf("got %q", got)
	}
	if got := gopher("- "+strings.ReplaceAll(article, "\n", " "), true); got != "" {
		t.Errorf("a paragraph in a list gives %q", got)
	}
}
