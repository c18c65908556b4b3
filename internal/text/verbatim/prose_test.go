package verbatim

import (
	"strings"
	"testing"
)

func TestProseOf(t *testing.T) {
	for text, want := range map[string]string{
		"Only prose, at $5.\n\n- an item\n":                  "Only prose, at $5.\n\n- an item\n",
		"Run it:\n```go\nf(x)\n```\nIt ends.":                "Run it:\nIt ends.",
		`a\_b costs \$5 in C:\dir`:                           `a_b costs $5 in C:\dir`,
		"So\n$$x^2$$,\n$$y^2$$\nand $z$ hold.":               "So\nand  hold.",
		"## A `b` **c**\n12. Twelfth\n> quoted\n#tag # more": "A b c\nTwelfth\nquoted\n#tag # more",
		"a | b\n---|---\n1 |  | $x^2$":                       "a b\n1  ",
	} {
		if got := ProseOf(text); got.Text != want || got.Suspect != "" {
			t.Errorf("ProseOf(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestStandInsTellSpansApart(t *testing.T) {
	lines := strings.Split(ProseWithStandIns("take $x$\ntake $y$\ntake $x$\nand\n$$a=1$$\nand\n$$a=2$$").Text, "\n")
	if len(lines) != 5 || lines[0] == lines[1] || lines[0] != lines[2] || lines[3] == lines[4] {
		t.Errorf("got %q", lines)
	}
}

func TestWordsThatPoseAsCodeAreSuspect(t *testing.T) {
	const opening = "The harbour wall was built with stone that came down the river by barge.\n"
	spam, code := strings.Repeat("buy cheap watches ", 10), strings.Repeat("total += f(x[i]);\n", 10)
	for wrapped, want := range map[string]bool{
		"```\n" + spam + "\n```":                        true,
		`$$\text{` + spam + `}$$`:                       true,
		strings.Repeat("$watches$ ", 20):                true,
		"```\n" + strings.Repeat(code, 10) + "```":      true,
		"```\n" + code + "```":                          false,
		"```\nmake install\n```":                        false,
		"```\n" + strings.Repeat("1 2 3\n", 40) + "```": false,
	} {
		if got := ProseOf(opening + wrapped); (got.Suspect != "") != want {
			t.Errorf("%q: Suspect is %q", wrapped, got.Suspect)
		}
	}
}
