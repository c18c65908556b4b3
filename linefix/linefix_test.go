package linefix_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/dev/ruletest"
	"github.com/refinedweb-go/refinedweb/internal/text/langtag"
	"github.com/refinedweb-go/refinedweb/internal/text/prose"
	"github.com/refinedweb-go/refinedweb/linefix"
)

var fates = []struct{ language, line, rule, after string }{
	{"en", "ABCD efgh", "", ""},
	{"en", "ABCD efg", "", ""},
	{"en", "ABCDE fgh", "uppercase", ""},
	{"en", "  ПОСЛЕДНИЕ НОВОСТИ  ", "uppercase", ""},
	{"en", "12 345", "numerals", ""},
	{"en", "2019-11-19, 12:30 | +1 (555)", "numerals", ""},
	{"en", "2 + 2 = 4", "", ""},
	{"en", "3 likes", "counter", ""},
	{"en", "1.2K Views", "counter", ""},
	{"en", "Comments (1,024)", "counter", ""},
	{"en", "3 likes · 2 shares", "counter", ""},
	{"en", "3 likely causes", "", ""},
	{"en", "She likes 3 of them", "", ""},
	{"en", "3 m 20 k", "", ""},
	{"en", "well-known", "one_word", ""},
	{"en", "» Home", "one_word", ""},
	{"en", "* * *", "one_word", ""},
	{"en", "Sign-In to leave a reply", "pattern", "to leave a reply"},
	{"en", "» Log\u00a0 in | Register", "pattern", ""},
	{"en", "Log in/Register", "pattern", ""},
	{"en", "It rained.Read more…", "pattern", "It rained."},
	{"en", "Register.example sells names", "", ""},
	{"en", "Now double-click here", "", ""},
	{"en", "Registered users may reply", "", ""},
	{"en", "Sign in-house staff up", "", ""},
	{"en", "You may sign in later", "", ""},
	{"en", "It rained all day. Read more...", "pattern", "It rained all day."},
	{"en", "It rained all day… [Read More »]", "pattern", "It rained all day…"},
	{"en", "It rained...Continue reading →", "pattern", "It rained..."},
	{"en", "For the map, click here.", "pattern", "For the map"},
	{"en", "Children should read more.", "", ""},
	{"en", "Do not spread more...", "", ""},
	{"en", "Click here and wait", "", ""},
	{"en", "You have 2 items in cart today", "pattern", "You have 2 today"},
	{"en", "Blue mug (Add to basket) on sale", "pattern", "Blue mug on sale"},
	{"en", "Blue mug - Add to basket", "pattern", "Blue mug"},
	{"en", "0 items in cart", "pattern", ""},
	{"en", "Four items in cartons", "", ""},
	{"en", "one two three four five six seven click here", "pattern", "one two three four five six seven"},
	{"en", "one two three four five six seven eight click here", "pattern", "one two three four five six seven eight"},
	{"en", "one two three four five six seven eight nine click here", "", ""},
	{"de", "Register der Orte", "", ""},
	{"de", "Es regnete. Weiterlesen »", "pattern", "Es regnete."},
	{"ru", "Просмотров: 1,2 тыс.", "counter", ""},
	{"tr", "GİRİŞ yap ve yorum yaz", "pattern", "ve yorum yaz"},
	{"zh", "今天下了一整天的雨。", "", ""},
	{"zh", "首页", "one_word", ""},
	{"zh", "1.2万次浏览", "counter", ""},
	{"zh", "登录系统以后可以留言。", "", ""},
	{"ja", "3件のコメント", "counter", ""},
	{"ja", "一日中雨でした。続きを読む", "pattern", "一日中雨でした。"},
	{"ko", "댓글 3개", "counter", ""},
	{"sw", "Sign in sasa hivi", "", ""},
	{"sw", "HABARI ZA LEO", "uppercase", ""},
}

func paper() linefix.Config {
	c := linefix.Default()
	c.KeepMeaning = false
	return c
}

func TestLineFates(t *testing.T) {
	c := paper()
	for _, want := range fates {
		if want.rule == "" {
			want.after = want.line
		}
		c.Language = want.language
		if got := c.Explain(want.line)[0]; got.Rule != want.rule || got.After != want.after {
			t.Errorf("%q gives %q, %q; want %q, %q", want.line, got.Rule, got.After, want.rule, want.after)
		}
	}
}

func TestFlaggedWordsLimit(t *testing.T) {
	for words, want := range map[int]string{94: "flagged_words", 95: "", 96: ""} {
		// The edited line counts with all of its four words.
		for _, text := range ruletest.Respaced("Menu\n" + ruletest.Words(0, words) + "\nIt rained. Click here\n") {
			if _, why := linefix.Default().Fix(text); why != want {
				t.Errorf("5 flagged words beside %d give %q, want %q", words, why, want)
			}
		}
	}
}

func TestKeepsAllOtherBytes(t *testing.T) {
	c := paper()
	c.MaxFlaggedWords = 1
	for text, want := range map[string]string{
		"\n  a b \r\n\n\nc d\n\n":  "\n  a b \r\n\n\nc d\n\n",
		"Menu\n\na b\nc d":         "a b\nc d",
		"a b\nMenu\nc d\n":         "a b\nc d\n",
		"a b\n\nMenu\n\nc d":       "a b\n\nc d",
		"a b\nMenu\n\nHome\nc d":   "a b\n\nc d",
		"a b\r\nMenu\r\nc d\r\n":   "a b\r\nc d\r\n",
		"a b\n\nMenu":              "a b",
		"a b\n\nc d click here\n":  "a b\n\nc d\n",
		"\ufeffLog in now too\nx ": "now too",
		"Menu\nHome\n":             "",
		"":                         "",
	} {
		if got, why := c.Fix(text); got != want || (why == "empty") != (want == "") {
			t.Errorf("Fix(%q) = %q, %q; want %q", text, got, why, want)
		}
	}
}

func TestStage(t *testing.T) {
	body := ruletest.Words(0, 100)
	text := body + "\n3 Kommentare"
	kept, report := ruletest.Run(t, linefix.Default().Stage(),
		ruletest.Doc(text, `"de"`), ruletest.Doc(text, ""), ruletest.Doc(body+"\n3 likes", `"sw"`), ruletest.Doc("Menu", "null"))
	if want := []string{body, text, body + "\n3 likes"}; !slices.Equal(kept, want) || report.Rejected["flagged_words"] != 1 {
		t.Errorf("kept %q, rejected %v", kept, report.Rejected)
	}
	notes := report.Notes
	if want := (map[string]int64{"lines_counter": 1, "no_settings_for_language_sw": 1}); !maps.Equal(notes.Counts, want) {
		t.Errorf("counted %v, want %v", notes.Counts, want)
	}
	if len(notes.Samples["edited"]) != 1 || len(notes.Histograms) != 1 {
		t.Errorf("samples %v, histograms %v", notes.Samples, notes.Histograms)
	}
}

func TestImpossibleSettings(t *testing.T) {
	for key, spoil := range map[string]func(*linefix.Config){
		"max_uppercase":      func(c *linefix.Config) { c.MaxUppercase = -1 },
		"max_flagged_words":  func(c *linefix.Config) { c.MaxFlaggedWords = 5 },
		"max_pattern_words":  func(c *linefix.Config) { c.MaxPatternWords = -1 },
		"language is":        func(c *linefix.Config) { c.Language = "" },
		"languages.eo.start": func(c *linefix.Config) { c.Languages["eo"] = linefix.Patterns{Start: []string{""}} },
		"languages.eo.end":   func(c *linefix.Config) { c.Languages["eo"] = linefix.Patterns{End: []string{"pli »"}} },
	} {
		c := linefix.Default()
		spoil(&c)
		if err := c.Validate(); err == nil || !strings.Contains(err.Error(), key) || refinedweb.New(c.Stage()).Validate() == nil {
			t.Errorf("%s: Validate = %v", key, err)
		}
	}
}

func TestEveryShippedPatternMatches(t *testing.T) {
	c := paper()
	for label, p := range c.Languages {
		c.Language = label
		try := func(phrases []string, before, after, rule, left string) {
			for _, phrase := range phrases {
				if got := c.Explain(before + phrase + after)[0]; got.Rule != rule || got.After != left {
					t.Errorf("%s: %+v", label, got)
				}
			}
		}
		try(p.Counters, "12 ", "", "counter", "")
		try(p.Units, "12", " "+p.Counters[0], "counter", "")
		try(p.Start, "", " xx yy", "pattern", "xx yy")
		try(p.End, "xx yy ", "", "pattern", "xx yy")
		try(p.Anywhere, "xx ", " yy", "pattern", "xx yy")
	}
}

func TestProseStaysInEveryLanguage(t *testing.T) {
	c := linefix.Default()
	for _, r := range ruletest.Load(t, ruletest.Flores) {
		if _, shipped := langtag.Find(c.Languages, r.Language); shipped {
			c.Language = r.Language
			if fixed, why := c.Fix(r.Text); fixed != r.Text || why != "" {
				t.Errorf("%s: %q, %+v", r.Language, why, c.Explain(r.Text))
			}
		}
	}
}

func FuzzFix(f *testing.F) {
	for _, fate := range fates {
		f.Add(fate.language, "Menu\n"+fate.line+"\n\nthe last line\n")
	}
	defaults, pii := linefix.Default(), linefix.DefaultPII()
	f.Add("en", "a.b@c.example..d@e.example 8.8.8.8:53 [2600::1]:80 2600::1.2.3.4 1.2.3.4.5")
	f.Fuzz(func(t *testing.T, language, text string) {
		c := defaults
		c.Language = language
		text = strings.ReplaceAll(text, "\r", "")
		fixed, _ := c.Fix(text)
		var want, got []string
		for _, line := range c.Explain(text) {
			for part := range prose.Lines(line.After) {
				want = append(want, part.Text)
			}
		}
		for line := range prose.Lines(fixed) {
			got = append(got, line.Text)
		}
		if !slices.Equal(got, want) {
			t.Errorf("Fix leaves %q, Explain %q", got, want)
		}
		c.KeepMeaning = false // a blank line ends a formula or a sentence
		_, why := c.Fix(text)
		for _, respaced := range ruletest.Respaced(text) {
			if _, other := c.Fix(respaced); other != why {
				t.Errorf("Fix(%q) gives %q, but %q with plain LF", respaced, other, why)
			}
		}
		masked := pii.Mask(text)
		if utf8.ValidString(text) && !utf8.ValidString(fixed+masked) {
			t.Errorf("a character is cut in %q or %q", fixed, masked)
		}
		if strings.Count(masked, " ") != strings.Count(text, " ") {
			t.Errorf("masking changed the words: %q", masked)
		}
	})
}
