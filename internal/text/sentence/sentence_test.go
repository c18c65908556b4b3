package sentence

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func unitsOf(text string) []string {
	var units []string
	for _, p := range paragraphs(text) {
		for start, end := range p.units(text) {
			units = append(units, text[start:end])
		}
	}
	return units
}

// In each of these, ¦ stands where a unit ends.
var unitCases = []string{
	"It rained.¦ Did it?¦ Yes!¦ So it did…¦ Well.",
	"Dr. Ames met Mrs. J. R. Poe of the U.S. Navy, e.g. Tuesday, in Fig. 3 and No. 5.¦ She paid 3.50 at example.org.¦ Done.",
	"He said, “Go home.”¦ She stayed.¦ “Why?” John asked.¦ It was cold (see below. Or not).¦ So.[12]¦ Then.",
	"Exemple\u00a015.4. Le fichier changelog¦\nA.2. Ubuntu¦\nFigure 3. A map.¦ It is old.",
	"Almanya II. Dünya Savaşı’nda yenildi.¦ It ended World War II.¦ The peace held.",
	"Smith et al. showed it in 2019.¦ Others agree.",
	"it rained all day.¦ we stayed in, e.g. reading.¦ that was all",
	"Am 3. Mai kam z.B. Dr. Lenz bzw. Frau Roth.¦ Sie sagte: „Gut.“¦ Dann ging sie.",
	"Il a dit : « Pars. »¦ Elle est restée.",
	"В 1990 г. А. С. Иванов жил на ул. Мира.¦ Потом уехал.",
	"Τι ώρα είναι;¦ Δεν ξέρω.",
	"今天下雨。¦他说：“好。”¦圆周率是3.14吗？¦是的",
	"「雨だ。」と彼は言った。¦そうですね！¦はい",
	"비가 왔다.¦ 우리는 집에 있었다.",
	"बारिश हुई।¦ हम घर पर रहे।",
	"هل أمطرت؟¦ نعم.¦ بقينا",
	"Let $a. B$ and `x. Y` hold.¦ Then\u00a0stop:¦\n```\nOne. Two.\n\nThree.\n```¦\n$$x. Y$$¦\nA. | B. C.¦\n1 | 2",
	"| a | b |\n|---|---|¦\n| 1 | 2 |",
	"The sentence is\nwrapped over\nthree lines.¦ This one,\nToo.¦\nA heading¦\nIts text.",
	"red shoes¦\nblue shoes¦\ngreen shoes",
}

func TestUnits(t *testing.T) {
	for _, marked := range unitCases {
		var want []string
		for unit := range strings.SplitSeq(marked, "¦") {
			want = append(want, strings.TrimSpace(unit))
		}
		if got := unitsOf(strings.ReplaceAll(marked, "¦", "")); !slices.Equal(got, want) {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	}
}

func TestLongSentencesDivideBetweenWords(t *testing.T) {
	for words, want := range map[int]int{100: 1, 101: 101} {
		if got := unitsOf(strings.Repeat("word ", words-1) + "end."); len(got) != want {
			t.Errorf("%d words are %d units, want %d", words, len(got), want)
		}
	}
	if got := unitsOf(strings.Repeat("word ", 100) + "$a + b$ end"); got[100] != "$a + b$" {
		t.Errorf("a formula is divided: %q", got[100:])
	}
	if got := unitsOf(strings.Repeat("汉字", 150)); len(got) != 300 {
		t.Errorf("300 Chinese characters are %d units", len(got))
	}
}

// unmark takes the range between ‹ and › out of marked.
func unmark(marked string) (string, []Range) {
	before, rest, _ := strings.Cut(marked, "‹")
	inside, rest, _ := strings.Cut(rest, "›")
	return before + inside + rest, []Range{{len(before), len(before + inside)}}
}

func TestCut(t *testing.T) {
	for marked, want := range map[string]string{
		"One stay‹s. Two goes. Th›ree stays.":              "One stays. Three stays.",
		"O‹ne goes›. Two stays.\n":                         "Two stays.\n",
		"One stays. ‹Two goes›.\n":                         "One stays.\n",
		"One stays. ‹Two goes›.\nThree stays.":             "One stays.\nThree stays.",
		"One stays.\r\n‹Two goes›. Three stays.":           "One stays.\r\nThree stays.",
		"One.\n\n‹Two.\nThree›.\nFour.":                    "One.\n\nFour.",
		"- ‹One goes›. Two stays.\n- Three.":               "- Two stays.\n- Three.",
		"1. One.\n2. ‹Two goes›.\n3. Three stays.":         "1. One.\n3. Three stays.",
		"- ‹One goes›.\nTwo stays.":                        "Two stays.",
		"一句。‹二句›。三句。":                                      "一句。三句。",
		"Code.\n```\na()\n‹b()\nc()\nd()\ne()›\n```\nEnd.": "Code.\nEnd.",
		"```\na()\n‹b()›\nc()\n```":                        "```\na()\nb()\nc()\n```",
		"‹Half› of.":                                       "Half of.",
		"‹Most o›f.":                                       "",
	} {
		text, ranges := unmark(marked)
		if got := Cut(text, ranges, nil); got != want {
			t.Errorf("Cut(%q) = %q, want %q", marked, got, want)
		}
	}
	text, ranges := unmark("One stays. Two ‹goes. T›hree goes as well. Four stays.")
	if got, want := Cut(text, nil, ranges), "One stays. Four stays."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCutPutsNothingInAnotherContext(t *testing.T) {
	for name, c := range map[string]struct{ marked, want string }{
		"a lead-in gets no other code": {
			"Be careful. To erase it, run:\n‹```\nrm -rf data logs cache backup spool\n```\nTo list it, run:›\n```\nls -l --all --human-readable\n```",
			"Be careful.\nTo list it, run:\n```\nls -l --all --human-readable\n```",
		},
		"a sentence keeps its formula": {
			"The energy of a body at rest is\n‹$$E = mc^2$$›\nwhere m is its mass. So.",
			"The energy of a body at rest is\n$$E = mc^2$$\nwhere m is its mass. So.",
		},
		"a sentence goes with its formula": {
			"One. ‹The energy of a body at rest is\n$$E = mc^2$$›\nwhere m is mass. Two.",
			"One. Two.",
		},
		"a number keeps its item": {
			"Intro.\n‹Old text.\n6.›\n```\nint size();\n```",
			"Intro.\n6.\n```\nint size();\n```",
		},
		"a list keeps its lead-in": {
			"Allowed:\n- water\n‹- bread\nMind this. Forbidden:\n- knives›\n- fire",
			"Allowed:\n- water\nForbidden:\n- fire",
		},
		"a lead-in gets no other list": {
			"Mind this. Forbidden:\n‹- knives\n- fire\nThese are fine.›\n- dogs",
			"Mind this.\n- dogs",
		},
		"a lead-in that misleads nobody stays": {
			"To erase it, run:\n‹```\nrm -rf data\n```›\nThat is all.",
			"To erase it, run:\nThat is all.",
		},
		"an item keeps its parent": {
			"- Fruit\n  - apples\n‹  - pears\n- Poisons\n  - hemlock›\n  - yew",
			"- Fruit\n  - apples\n- Poisons\n  - yew",
		},
		"a row keeps its header": {
			"Prices.\n‹Year | Dollars\n2019 | 5›\n2020 | 7",
			"Prices.\nYear | Dollars\n2020 | 7",
		},
		"a section keeps its heading": {
			"Save\nWrites the file.\n‹Open\nReads a file.\nDelete\nAsks first.› Erases the file.",
			"Save\nWrites the file.\nDelete\nErases the file.",
		},
		"an item keeps its subject": {
			"- first: the start.\n‹- last: the end.\n- size: the room.› More is faster.",
			"- first: the start.\n- size: the room. More is faster.",
		},
		"a caption goes with its code": {
			"One.\nExample 10.1. A static address\n‹```\niface eth0 static\n```›\nTwo.",
			"One.\nTwo.",
		},
		"a section keeps the lower of two headings": {
			"One.\n‹Details\nFile input\nIt reads a file.› It is slow.",
			"One.\nFile input\nIt is slow.",
		},
		"a description keeps its numbered signature": {
			"1.\n```\nswap();\n```\n‹It swaps.\n2.\n```\nlinked();\n```\nIt tests.\n3.\n```\nunlink();\n```›\nIt removes the node.",
			"1.\n```\nswap();\n```\n3.\n```\nunlink();\n```\nIt removes the node.",
		},
		"a signature gets no other description": {
			"One.\nusers.find(name)\n‹Returns one user.›\nusers.all()\nReturns every user.",
			"One.\nusers.all()\nReturns every user.",
		},
		"a term gets no other definition": {
			"One.\nSize\n‹In bytes\nOwner\nA user\nPassword›\nAlways hidden",
			"One.\nSize\nPassword\nAlways hidden",
		},
		"a menu is no heading": {
			"One.\n‹Home\nAbout us\nContact›\nTwo.",
			"One.\nTwo.",
		},
		"the first words need no heading": {
			"‹We use cookies.\nAccept all›\nThe story.",
			"The story.",
		},
	} {
		text, ranges := unmark(c.marked)
		if got := Cut(text, ranges, nil); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
	text, ranges := unmark("One.\n‹Which is true:›\n- this\n- that")
	if got, want := Cut(text, nil, ranges), "One.\n- this\n- that"; got != want {
		t.Errorf("context saves what must go: got %q, want %q", got, want)
	}
}

func FuzzCut(f *testing.F) {
	for i, marked := range unitCases {
		f.Add(strings.ReplaceAll(marked, "¦", ""), uint64(i))
	}
	f.Fuzz(func(t *testing.T, text string, seed uint64) {
		rng := rand.New(rand.NewPCG(seed, 0))
		start := rng.IntN(len(text) + 1)
		ranges := []Range{{start, start + rng.IntN(len(text)-start+1)}}
		cut := Cut(text, ranges, nil)
		if len(cut) > len(text) || utf8.ValidString(text) && !utf8.ValidString(cut) {
			t.Errorf("%q is cut to %q", text, cut)
		}
	})
}
