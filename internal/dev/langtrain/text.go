package main

import (
	"fmt"
	"log"
	"maps"
	"math"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/refinedweb-go/refinedweb/langid"
)

const (
	english = "en"
	// unlisted gathers the languages without a label, which should get no high score.
	unlisted = ""
	// minBytes is the least text that earns a language its label.
	minBytes = 20_000
)

// kind is a style of text. A sample is drawn from one kind.
type kind int

const (
	prose kind = iota
	messages
	web
	manuals
	wordList
	kinds
)

// language is the text under one label, as lines in their original order.
type language struct {
	label  string
	lines  [kinds][]string
	bytes  [kinds]int
	weight float64 // its share of the samples, relative to other languages
}

// aliases maps locales to labels where the locale's first part is not the label.
var aliases = map[string]string{
	"nb": "no", "kmr": "ku", "prs": "fa", "gsw": "als", "bho": "bh", "egl": "eml", "adx": "bo", "khg": "bo",
	"zh-hk": "yue",
}

// skipped are labels and locales whose text is a neighbour's under another name.
var skipped = []string{"sh", "wuu", "qqq", "exif", "ko-kp", "kk-arab", "kk-latn", "tg-latn", "tt-latn", "ms-arab", "ug-latn", "ku-arab"}

// library collects text by label.
type library struct {
	reference *langid.Model
	languages map[string]*language
}

// readText returns the languages in the reference's order, and last the unlisted.
func readText(dir string, reference *langid.Model) ([]*language, error) {
	lib := &library{reference, map[string]*language{}}
	labels := append(reference.Labels(), unlisted)
	for _, label := range labels {
		lib.languages[label] = &language{label: label}
	}
	for _, src := range sources {
		if err := src.readInto(lib, os.DirFS(dir)); err != nil {
			return nil, fmt.Errorf("%s: %w", path.Join(dir, src.pattern), err)
		}
	}
	var languages []*language
	for rank, label := range labels {
		l := lib.languages[label]
		size := l.bytes[prose] + l.bytes[messages]
		if size < minBytes {
			continue
		}
		// Languages that are common on the web win a doubtful text.
		l.weight = min(math.Sqrt(float64(size)/200_000), 1) / float64(rank+30)
		languages = append(languages, l)
		delete(lib.languages, label)
	}
	log.Print("too little text for: ", slices.Sorted(maps.Keys(lib.languages)))
	return languages, nil
}

// add files lines under the label of a locale such as "pt-BR".
func (lib *library) add(locale string, k kind, lines []string) {
	locale = strings.ToLower(locale)
	label, _, _ := strings.Cut(locale, "-")
	if slices.Contains(skipped, locale) || slices.Contains(skipped, label) {
		return
	}
	for _, name := range []string{label, locale} {
		if alias, ok := aliases[name]; ok {
			label = alias
		}
	}
	l, ok := lib.languages[label]
	if !ok {
		if k != prose { // many are dialects, whose messages are mostly the standard language's
			return
		}
		l = lib.languages[unlisted]
	}
	for _, line := range lines {
		line = strings.Join(strings.Fields(line), " ")
		untranslated := k == messages && label != english && englishScore(lib.reference, line) > 0.5
		if line != "" && !untranslated {
			l.lines[k] = append(l.lines[k], line)
			l.bytes[k] += len(line)
		}
	}
}

func englishScore(reference *langid.Model, text string) float32 {
	for _, p := range reference.Predict(text, 4) {
		if p.Label == english {
			return float32(min(p.Score, 1))
		}
	}
	return 0
}
