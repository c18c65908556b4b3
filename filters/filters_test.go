package filters_test

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/filters"
	"github.com/refinedweb-go/refinedweb/internal/dev/ruletest"
)

type filter interface {
	Check(string) string
	Measure(string) []refinedweb.Measure
	Validate() error
	Stage() refinedweb.Stage
}

func everyFilter() []filter {
	c4 := filters.FineWebC4()
	c4.BadWords = []string{"darn", "oh my gosh"}
	return []filter{filters.DefaultRepetition(), filters.DefaultQuality(), filters.DefaultC4(), c4, filters.DefaultFineWeb()}
}

func measure(t *testing.T, f filter, text, rule string) refinedweb.Measure {
	t.Helper()
	measures := f.Measure(text)
	i := slices.IndexFunc(measures, func(m refinedweb.Measure) bool { return m.Rule == rule })
	if i < 0 {
		t.Fatalf("no rule %s in %v", rule, measures)
	}
	return measures[i]
}

// checkLimit takes a text whose measure is at a rule's limit for 0, within it
// for -1 and past it for 1.
func checkLimit(t *testing.T, f filter, rule string, limit float64, text func(past int) string) {
	t.Helper()
	for past := -1; past <= 1; past++ {
		m := measure(t, f, text(past), rule)
		if m.Limit != limit || (m.Value == limit) != (past == 0) || m.Passes() != (past <= 0) {
			t.Errorf("%s, %+d from the limit %v: got %+v", rule, past, limit, m)
		}
		if why := f.Check(text(past)); (past > 0 && why == "") || (past <= 0 && why == rule) {
			t.Errorf("%s, %+d from the limit: Check = %q", rule, past, why)
		}
	}
}

const article = `The harbour wall was built with stone that came down the river by barge.
Crews had to work at low tide, and each block was set by hand before the water returned.
Few of the masons lived to see it finished, but their marks can still be found on the steps.
Today the wall shelters a dozen fishing boats. A ferry calls twice a day in summer.`

func TestEmptyText(t *testing.T) {
	want := []string{"", "too_few_words", "too_few_sentences", "too_few_sentences", "few_punctuated_lines"}
	for i, f := range everyFilter() {
		for _, text := range []string{"", "\n", " \r\n\u00a0\n"} {
			if got := f.Check(text); got != want[i] {
				t.Errorf("%T.Check(%q) = %q, want %q", f, text, got, want[i])
			}
		}
	}
}

func FuzzFilters(f *testing.F) {
	for _, seed := range []string{
		"", article, article + "\n" + article + "\n", "- a...\n- b…\n• c\n", "...\n###", "\x80\x80\n\x80\x80",
		"他说：“好。”\nは、ページです", "a[1] b[edit] c d e. Oh my  gosh, darn {\n", strings.Repeat("buy now ", 40),
	} {
		f.Add(seed)
	}
	all := everyFilter()
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ReplaceAll(text, "\r", "")
		checkRepetition(t, text)
		for _, f := range all {
			for _, m := range f.Measure(text) {
				if math.IsNaN(m.Value) || math.IsInf(m.Value, 0) || m.Value < 0 {
					t.Errorf("%T: %+v", f, m)
				}
			}
			if want := f.Measure(text); !slices.Equal(f.Measure(strings.ReplaceAll(text, "\n", "\r\n")), want) {
				t.Errorf("%T measures CRLF differently", f)
			}
			if strings.Contains(strings.Join(strings.Fields(strings.ReplaceAll(text, "\n", "¶")), ""), "¶¶") {
				continue // has paragraphs, which more blank lines would split
			}
			for _, respaced := range ruletest.Respaced(text) {
				if got, want := f.Check(respaced), f.Check(text); got != want {
					t.Errorf("%T.Check(%q) = %q, but %q with plain LF", f, respaced, got, want)
				}
			}
		}
	})
}

func TestStagesReport(t *testing.T) {
	junk := strings.Repeat("buy now\n", 10)
	for _, f := range everyFilter() {
		kept, report := ruletest.Run(t, f.Stage(), ruletest.Doc(article, ""), ruletest.Doc(junk, ""))
		if !slices.Equal(kept, []string{article}) || report.Rejected[f.Check(junk)] != 1 {
			t.Errorf("%s kept %q and rejected %v", report.Name, kept, report.Rejected)
		}
		if got, want := len(report.Notes.Histograms), len(f.Measure(article)); got != want {
			t.Errorf("%s has %d histograms, want %d", report.Name, got, want)
		}
	}
}

func load[T filter](t *testing.T, config T, settings string) T {
	t.Helper()
	if err := toml.NewDecoder(strings.NewReader(settings)).DisallowUnknownFields().Decode(&config); err != nil {
		t.Fatal(err)
	}
	return config
}

func TestImpossibleSettings(t *testing.T) {
	for key, f := range map[string]filter{
		"top_3_gram":                        load(t, filters.DefaultRepetition(), "top_3_gram = 18.0"),
		"duplicate_lines":                   load(t, filters.DefaultRepetition(), "duplicate_lines = nan"),
		"max_words":                         load(t, filters.DefaultQuality(), "max_words = 10"),
		"max_hashes_per_word":               load(t, filters.DefaultQuality(), "max_hashes_per_word = inf"),
		"language is":                       load(t, filters.DefaultQuality(), "language = 'Englsh'"),
		"languages.de.stop_words":           load(t, filters.DefaultQuality(), "languages.de.stop_words = ['der die', 'das']"),
		"languages.eo.stop_words":           load(t, filters.DefaultQuality(), "languages.eo.stop_words = ['la', 'la']"),
		"languages.en.max_mean_word_length": load(t, filters.DefaultQuality(), "languages.en.max_mean_word_length = 2"),
		`want "de"`:                         load(t, filters.DefaultQuality(), "languages.German.max_mean_word_length = 20"),
		"min_sentences":                     load(t, filters.DefaultC4(), "min_sentences = -1"),
		"languages.en.boilerplate":          load(t, filters.DefaultC4(), "languages.en.boilerplate = ['']"),
		"languages.fr.short_line_chars":     load(t, filters.DefaultFineWeb(), "languages.fr.short_line_chars = -1"),
	} {
		if err := f.Validate(); err == nil || !strings.Contains(err.Error(), key) {
			t.Errorf("%s: Validate = %v", key, err)
		}
		if refinedweb.New(f.Stage()).Validate() == nil {
			t.Errorf("%s: the stage would run", key)
		}
	}
}

func TestTOMLChangesOneLanguage(t *testing.T) {
	got := load(t, filters.DefaultQuality(), "[languages.de]\nmax_mean_word_length = 20\n[languages.eo]\nstop_words = ['la', 'kaj']")
	want := filters.DefaultQuality()
	german := want.Languages["de"]
	german.MaxMeanWordLength = 20
	want.Languages["de"], want.Languages["eo"] = german, filters.QualityLanguage{StopWords: []string{"la", "kaj"}}
	if !reflect.DeepEqual(got, want) || got.Validate() != nil {
		t.Errorf("got %+v and %+v, Validate = %v", got.Languages["de"], got.Languages["eo"], got.Validate())
	}
}
