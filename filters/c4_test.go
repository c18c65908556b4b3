package filters_test

import (
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb/filters"
	"github.com/refinedweb-go/refinedweb/internal/dev/ruletest"
)

func TestC4Lines(t *testing.T) {
	const same = "="
	longest := strings.Repeat("é", 1000)
	for line, want := range map[string]string{
		"Five words make a line.":                       same,
		"Four words do not.":                            "",
		`She said "five words suffice"`:                 same,
		"Does a question stay here?":                    same,
		"This line has no final mark":                   "",
		"This line only trails off...":                  "",
		"Please enable JavaScript to see this.":         "",
		"Read our Privacy Policy before going on.":      "",
		"Like every site this one uses cookies.":        "",
		"function f() { return the answer; }":           "",
		longest + " is a long word.":                    same,
		longest + "e is a longer word.":                 "",
		"  It opened in 1901.[12][citation needed] ":    "",
		"It first opened[edit] in 1901.[12][3]":         "It first opened in 1901.",
		"It opened [sic] in May 1901.[citation needed]": "It opened [sic] in May 1901.",
	} {
		if want == same {
			want = line
		}
		want = strings.TrimSpace(want + "\n" + article)
		for _, text := range ruletest.Respaced(line + "\n" + article) {
			if got, why := filters.DefaultC4().Clean(text); got != want || why != "" {
				t.Errorf("%.50q gives %.50q, %q", line, got, why)
			}
		}
	}
}

func TestC4Pages(t *testing.T) {
	f := filters.DefaultC4()
	f.BadWords = []string{"\ufeffDarn\r", "", "oh  my gosh", "x-rated", "笨蛋", "🖕"}
	for line, want := range map[string]string{
		"It starts with Lorem Ipsum again.":     "lorem_ipsum",
		"The set {1, 2} has two members.":       "curly_bracket",
		"That is a DARN good wall.":             "bad_word",
		"They cried: oh my gosh, a wall!":       "bad_word",
		"It was an x-rated sort of wall.":       "bad_word",
		"He wrote 你是笨蛋吗 on the wall.":           "bad_word",
		"He drew 🖕 on the old wall.":            "bad_word",
		"She was darning socks by the wall.":    "",
		"They cried: oh my goshawk has flown!":  "",
		"darn it, a line that is removed first": "",
	} {
		if got := f.Check(article + "\n" + line); got != want {
			t.Errorf("%q gives %q, want %q", line, got, want)
		}
	}
}

func TestC4Sentences(t *testing.T) {
	sentences := func(n int) string { return strings.Repeat("This is one more sentence. ", n) }
	checkLimit(t, filters.DefaultC4(), "too_few_sentences", 3, func(past int) string { return sentences(3 - past) })
	checkLimit(t, filters.FineWebC4(), "too_few_sentences", 5, func(past int) string { return sentences(4-past) + "\nThree plain words\nTwo words" })
	for line, want := range map[string]float64{
		"Dr. J. Smith paid 3.50 at example.com, i.e. too much.": 1,
		`"Is it far?" Nobody knew. They set off! (It was.)`:     4,
		"Он пришёл домой. Там было тихо.":                       2,
		"今天下雨了。我们没有出门。你呢？":                                      3,
	} {
		if got := measure(t, filters.FineWebC4(), line, "too_few_sentences").Value; got != want {
			t.Errorf("%q has %v sentences, want %v", line, got, want)
		}
	}
}

func TestC4StageEdits(t *testing.T) {
	amharic := strings.Repeat("ይህ አምስት ቃላት ያሉት መስመር ነው። ", 3) + "ነው።"
	kept, report := ruletest.Run(t, filters.DefaultC4().Stage(), ruletest.Doc("Menu\n"+article, ""), ruletest.Doc(amharic, `"am"`))
	counts := report.Notes.Counts
	if len(kept) != 2 || kept[0] != article || kept[1] != amharic || counts["lines_no_end_mark"] != 1 || counts["no_settings_for_language_am"] != 1 {
		t.Errorf("kept %q, counted %v", kept, counts)
	}
}
