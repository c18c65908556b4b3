package filters_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb/filters"
	"github.com/refinedweb-go/refinedweb/internal/dev/ruletest"
	"github.com/refinedweb-go/refinedweb/internal/text/langtag"
)

// english returns n words that pass every rule of Quality but the count.
func english(n int) string { return "the and " + ruletest.Words(0, n-2) }

func TestQualityLimits(t *testing.T) {
	f, times := filters.DefaultQuality(), strings.Repeat
	for _, c := range []struct {
		rule  string
		limit float64
		text  func(past int) string
	}{
		{"too_few_words", 50, func(past int) string { return english(50-past) + " , ! ©" }},
		{"too_many_words", 100_000, func(past int) string { return english(100_000 + past) }},
		{"short_words", 3, func(past int) string { return "the and " + times("été, ", 57) + times("é", 3-past) }},
		{"long_words", 10, func(past int) string { return "the and " + times("strawberry ", 57) + times("é", 24+past) }},
		{"hashes", 0.1, func(past int) string { return times("# ", 10+past) + english(100) }},
		{"ellipses", 0.1, func(past int) string { return times("... ", 5) + times("… ", 5+past) + english(100) }},
		{"bullet_lines", 0.9, func(past int) string {
			return times("- with the rest\n", 45) + times("  • with the rest\n", 45+past) + times("no bullet\n", 10-past)
		}},
		{"ellipsis_lines", 0.3, func(past int) string {
			return times("with the rest...\n", 15) + times("with the rest… \n", 15+past) + times("four more plain words\n", 70-past)
		}},
		{"few_alphabetic_words", 0.8, func(past int) string { return times("1,234.5; ", 20+past) + english(80-past) }},
		{"few_stop_words", 2, func(past int) string {
			return ruletest.Words(0, 60) + " The AND other (with) with " + strings.Join([]string{"of", "be"}[:1-past], " ")
		}},
	} {
		checkLimit(t, f, c.rule, c.limit, c.text)
		for past, want := range []string{"", c.rule} {
			for _, text := range ruletest.Respaced(c.text(past)) {
				if got := f.Check(text); got != want {
					t.Errorf("%s, %+d from the limit: Check = %q", c.rule, past, got)
				}
			}
		}
	}
}

func TestCountPunctuation(t *testing.T) {
	f, text := filters.DefaultQuality(), english(60)+strings.Repeat(" ,", 16)
	if got := f.Check(text); got != "" {
		t.Errorf("by default, Check = %q", got)
	}
	f.CountPunctuation = true
	if got := f.Check(text); got != "few_alphabetic_words" {
		t.Errorf("with punctuation, Check = %q", got)
	}
}

func TestStageFollowsLanguageField(t *testing.T) {
	german := "der und " + ruletest.Words(0, 60)
	for _, c := range []struct {
		fallback, field string
		kept            bool
		counter         string
	}{
		{"en", "", false, ""},
		{"en", "null", false, ""},
		{"en", `"eng_Latn"`, false, ""},
		{"de", `"English"`, false, ""},
		{"de", `"unknown"`, true, ""},
		{"de", "", true, ""},
		{"en", `"de-AT"`, true, ""},
		{"en", `"deu_Latn"`, true, ""},
		{"en", `"sw"`, true, "no_settings_for_language_sw"},
		{"sw", "", true, "no_settings_for_language_sw"},
		{"en", `"Python"`, true, "no_settings_for_language_other"},
	} {
		f := filters.DefaultQuality()
		f.Language = c.fallback
		kept, report := ruletest.Run(t, f.Stage(), ruletest.Doc(german, c.field), ruletest.Doc("too short", c.field))
		want := map[string]int64{c.counter: 2}
		delete(want, "")
		if (len(kept) == 1) != c.kept || report.Rejected["too_few_words"] != 1 || !maps.Equal(report.Notes.Counts, want) {
			t.Errorf("%+v: kept %d, rejected %v, counted %v", c, len(kept), report.Rejected, report.Notes.Counts)
		}
	}
}

func TestProsePassesInEveryLanguage(t *testing.T) {
	repetition, quality, c4, fineWeb := filters.DefaultRepetition(), filters.DefaultQuality(), filters.DefaultC4(), filters.DefaultFineWeb()
	untried := maps.Clone(quality.Languages)
	for _, r := range ruletest.Load(t, ruletest.Flores) {
		if _, shipped := langtag.Find(quality.Languages, r.Language); !shipped || r.Language == "arb_Latn" {
			continue
		}
		delete(untried, langtag.Canonical(r.Language))
		quality.Language, c4.Language, fineWeb.Language = r.Language, r.Language, r.Language
		for _, f := range []filter{repetition, quality, c4, fineWeb} {
			if why := f.Check(r.Text); why != "" {
				t.Errorf("%s: %T drops for %s: %.60s", r.Language, f, why, r.Text)
			}
		}
	}
	for label := range untried {
		t.Errorf("no text in %s", label)
	}
}
