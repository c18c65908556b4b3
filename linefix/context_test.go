package linefix_test

import (
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb/internal/dev/ruletest"
	"github.com/refinedweb-go/refinedweb/linefix"
)

func TestMeaningStays(t *testing.T) {
	c := linefix.Default()
	c.MaxFlaggedWords = 1
	for _, text := range []string{
		"```\nif x {\n\treturn\n}\n\nelse:\n42\nMAX\n3 likes\n```",
		"$$a = b$$\nwhere\n$$\nb = 1\n$$\n(1)",
		"Output:\n```\n1\n```",
		"$X$ AND $Y$", "Click here for $x$ and click here",
		"2019 | 1,200 | 3.4", "Name | Action\n---|---\nMug | Add to cart\n3 likes | 2 shares\n | | USA",
		"Register allocation is hard.", "Log in to the server as root:", "For the map, click here.", "Press Add to cart to pay.",
		"```\nattach()\n```\nregister/unregister a device", "## Installation", "1. Boil\n2. Stir", "You will need these:\n- flour\n- 3\n- EGGS", "- Fast\n- Cheap to run",
		"Cons\n- It is slow", "The answer is:\n42",
		"The price rose to\n42\nper cent last year.", "The line is wrapped before its last\nword.",
		"**It rained. Read more**",
		"MAX_SIZE\nThe largest file.", "os.getcwd()\nReturns the folder.", "--force\nAsks nothing.", "50%\nless time is spent on search",
		"ANNA:\nI did not.", "Bold\nMakes the text bold.\nItalic\nSlants the text.",
		"Return value:\nString\nParameters:\nThe text to cut.", "```\nLog(x)\n```\nReturns:\nDouble", "It runs on:\nLinux\nWindows\nIt is free.",
		"- Model one\nPrefix is a1\n- MODEL TWO\nPrefix is b2", "new_name\nThe new name.\nREFRESH VERSION\nUpdates the version.",
		"etag(f)\nlast_modified(f)\nThese set headers.", "“A fine show.”\n– Ali\n“Too long.”\n– Jo Smith",
		"int f(int x)\n{\nif(x)\n{\nbreak;\n}\nreturn x;\n}",
		"Subtotals\nIt sums. It is fast.\nOne more line.\nFunction\nPick a type.\nAnother line.\nENOMEM\nMemory ran out.\nA last line.\nWITH NO DATA\nLeaves it empty.",
		"Is it free?\nNever\nIs it good?\nVery", "Some need an amplifier.\nYes", "Net weight\n550g\nTop speed\n120",
	} {
		if got, _ := c.Fix(text); got != text {
			t.Errorf("%q becomes %q", text, got)
		}
	}
}

func TestDebrisStillGoes(t *testing.T) {
	c := linefix.Default()
	c.MaxFlaggedWords = 1
	const body = "It rained all day."
	for line, want := range map[string]string{
		"Menu": "", "**Menu**": "", "SHARE THIS": "", "12 345": "", "3 likes | 2 shares": "", "## Comments (3)": "",
		"Log in | Register": "", "- Home\n- About": "", "Sign in to leave a reply": "", "You have 2 items in cart today": "",
		"- It snowed. Read more...": "- It snowed.", "Blue mug - Add to basket": "Blue mug", "Log in » Our story": "Our story",
	} {
		if got, _ := c.Fix(body + "\n" + line); got != strings.TrimSpace(body+"\n"+want) {
			t.Errorf("%q leaves %q, want %q", line, got, want)
		}
	}
}

func TestDebrisBetweenParagraphsGoes(t *testing.T) {
	words := ruletest.Words(0, 60)
	for body, debris := range map[string][2]string{
		"It rained. " + words + ".\n": {"Advertisement\n", "Share\n"},
		words + "\n":                  {"advertisement\n", "share\n"},
	} {
		if got, _ := linefix.Default().Fix(body + debris[0] + body + debris[1] + body); got != body+body+body {
			t.Errorf("got %q", got)
		}
	}
}

func TestRepeatedDebrisAmongHeadingsGoes(t *testing.T) {
	body := "It rained. " + ruletest.Words(0, 60) + ".\n"
	var text string
	for _, heading := range []string{"Spring\n", "Summer\n", "Autumn\n"} {
		text += heading + body + "Advertisement\n" + body
	}
	if got, _ := linefix.Default().Fix(text); got != strings.ReplaceAll(text, "Advertisement\n", "") {
		t.Errorf("got %q", got)
	}
}

func TestDebrisCannotHide(t *testing.T) {
	body := ruletest.Words(0, 60) + ".\n"
	shouting := strings.Repeat("BUY CHEAP WATCHES TODAY\n", 30)
	for text, want := range map[string]string{
		"```\n" + shouting + "```":                          "flagged_words",
		"$$\n\\text{\n" + shouting + "}\n$$":                "flagged_words",
		strings.ReplaceAll(shouting, " ", " | "):            "flagged_words",
		strings.Repeat("## Watches\n", 70):                  "flagged_words",
		"We sell:\n" + strings.Repeat("- mugs\n", 10):       "flagged_words",
		"We sell:\n" + strings.Repeat("mugs\n", 10):         "flagged_words",
		strings.Repeat("2019 | 1,200 | 3.4\n", 30):          "",
		"```\n" + strings.Repeat("X = 1;\n}\n", 60) + "```": "",
	} {
		if _, why := linefix.Default().Fix(body + text); why != want {
			t.Errorf("%q gives %q, want %q", text, why, want)
		}
	}
}
