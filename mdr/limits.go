package mdr

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/refinedweb-go/refinedweb/filters"
	"github.com/refinedweb-go/refinedweb/internal/text/langtag"
	"github.com/refinedweb-go/refinedweb/internal/text/prose"
	"github.com/refinedweb-go/refinedweb/langid"
)

// languageLimits is one file of FineWeb 2's folder of limits, such as deu_Latn.yml.
// As in datatrove, a limit of zero or less turns its rule off.
type languageLimits struct {
	LanguageScore   *float64     `yaml:"language_score"`
	DuplicateLines  float64      `yaml:"dup_line_frac"`
	TopNgrams       [][2]float64 `yaml:"top_n_grams"` // n and its limit
	DuplicateNgrams [][2]float64 `yaml:"dup_n_grams"`
	PunctuatedLines float64      `yaml:"line_punct_thr"`
	NewlinesPerWord float64      `yaml:"new_line_ratio"`
	MinWordLength   float64      `yaml:"min_avg_word_length"`
	MaxWordLength   float64      `yaml:"max_avg_word_length"`
	AlphabeticWords float64      `yaml:"max_non_alpha_words_ratio"` // a least share, despite its name
	StopWords       []string     `yaml:"stopwords"`
}

// readLimits gives each wanted language the limits that the folder c.Limits has for it.
func (c *Config) readLimits() error {
	folder := os.DirFS(c.Limits)
	names, _ := fs.Glob(folder, "*.yml") // fails only for a bad pattern
	if len(names) == 0 {
		return fmt.Errorf("%s is no folder of files such as deu_Latn.yml", c.Limits)
	}
	c.Language.Thresholds = cloneMap(c.Language.Thresholds)
	c.Repetition.Languages = cloneMap(c.Repetition.Languages)
	c.Quality.Languages = cloneMap(c.Quality.Languages)
	c.FineWeb.Languages = cloneMap(c.FineWeb.Languages)

	taken := map[string]bool{}
	for _, name := range names {
		label := strings.TrimSuffix(name, ".yml")
		wants := func(language string) bool { return language == langid.Any || langtag.Covers(language, label) }
		if !slices.ContainsFunc(c.Language.Languages, wants) {
			continue
		}
		limits, err := readLanguageLimits(folder, name)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		key := langtag.Canonical(label)
		if taken[key] || key == langtag.Other {
			key = label
		}
		taken[key] = true
		c.setLimits(key, limits, hasSpaces(label))
	}
	return nil
}

func cloneMap[V any](m map[string]V) map[string]V {
	clone := map[string]V{}
	maps.Copy(clone, m)
	return clone
}

func readLanguageLimits(folder fs.FS, name string) (limits languageLimits, err error) {
	file, err := folder.Open(name)
	if err != nil {
		return limits, err
	}
	defer file.Close()
	decoder := yaml.NewDecoder(file)
	decoder.KnownFields(true)
	err = decoder.Decode(&limits)
	return limits, err
}

// hasSpaces is false for the scripts whose words FineWeb 2 finds with a dictionary.
func hasSpaces(label string) bool {
	_, script, _ := strings.Cut(label, "_")
	return !slices.Contains([]string{"Hani", "Jpan", "Hang", "Thai", "Laoo", "Khmr", "Mymr", "Tibt"}, script)
}

func (c *Config) setLimits(label string, l languageLimits, spaced bool) {
	if _, own := langtag.Find(c.Language.Thresholds, label); !own && l.LanguageScore != nil {
		c.Language.Thresholds[label] = *l.LanguageScore
	}

	share := func(limit float64) float64 { return min(cmp.Or(max(limit, 0), 1), 1) }
	repetition := map[string]float64{"duplicate_lines": share(l.DuplicateLines)}
	if spaced { // otherwise our n-grams are of other units than the limits were measured on
		for _, limit := range l.TopNgrams {
			repetition[fmt.Sprintf("top_%v_gram", limit[0])] = share(limit[1])
		}
		for _, limit := range l.DuplicateNgrams {
			repetition[fmt.Sprintf("duplicate_%v_grams", limit[0])] = share(limit[1])
		}
	}
	c.Repetition.Languages[label] = repetition

	c.FineWeb.Languages[label] = filters.FineWebLanguage{
		MinPunctuatedLines: max(l.PunctuatedLines, 0),
		MaxNewlinesPerWord: l.NewlinesPerWord,
	}

	quality := filters.QualityLanguage{MinAlphabeticWords: l.AlphabeticWords, StopWordsAnywhere: !spaced}
	if spaced {
		quality.MinMeanWordLength = l.MinWordLength
		quality.MaxMeanWordLength = l.MaxWordLength
	}
	for _, word := range l.StopWords {
		if prose.IsOneToken(word) || !spaced && prose.Trim(word) != "" {
			quality.StopWords = append(quality.StopWords, word)
		}
	}
	if len(slices.Compact(slices.Sorted(slices.Values(quality.StopWords)))) < c.Quality.MinStopWords {
		quality.StopWords = nil // no text could pass
	}
	c.Quality.Languages[label] = quality
}
