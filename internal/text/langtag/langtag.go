// Package langtag finds the settings for a document's language, however its
// shard spells that language.
package langtag

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/text/language"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/display"
)

// names are the spellings that package language does not bring to lid.176's
// label: names in English, and the main members of macrolanguages.
var names = sync.OnceValue(func() map[string]string {
	return map[string]string{
		"arabic": "ar", "arb": "ar", "bulgarian": "bg", "bengali": "bn", "bangla": "bn",
		"catalan": "ca", "czech": "cs", "cze": "cs", "danish": "da",
		"german": "de", "ger": "de", "greek": "el", "gre": "el", "english": "en",
		"spanish": "es", "persian": "fa", "farsi": "fa", "pes": "fa", "per": "fa", "finnish": "fi",
		"french": "fr", "fre": "fr", "hebrew": "he", "hindi": "hi",
		"hungarian": "hu", "indonesian": "id", "italian": "it",
		"japanese": "ja", "korean": "ko", "dutch": "nl", "dut": "nl",
		"norwegian": "no", "nb": "no", "nob": "no", "polish": "pl", "portuguese": "pt",
		"romanian": "ro", "rum": "ro", "russian": "ru", "swedish": "sv",
		"thai": "th", "turkish": "tr", "ukrainian": "uk",
		"vietnamese": "vi", "chinese": "zh", "mandarin": "zh", "cmn": "zh", "chi": "zh",
		"azj": "az", "ekk": "et", "fil": "tl", "khk": "mn", "kmr": "ku", "lvs": "lv", "npi": "ne",
		"ory": "or", "pbt": "ps", "plt": "mg", "swh": "sw", "uzn": "uz", "ydd": "yi", "zsm": "ms",
	}
})

// Other stands for every label that names no language we know of.
const Other = "other"

// Canonical returns lid.176's label for forms such as "eng_Latn", "en-US" and
// "English". A language in another script than its usual one keeps that script,
// as "hi-Latn" does. It returns "" for a label that says that the language is unknown.
func Canonical(label string) string {
	code, script := split(label)
	if script == "" || code == "" || code == Other || isUsualScript(code, script) {
		return code
	}
	return code + "-" + script
}

// Covers reports whether a language that a user names takes in a model's label.
// "sr" covers Serbian in every script, and "sr-Latn" in that one.
func Covers(wanted, label string) bool {
	code, script := split(wanted)
	if code == "" || code == Other {
		return false
	}
	if script != "" {
		return Canonical(wanted) == Canonical(label)
	}
	labelCode, _ := split(label)
	return code == labelCode
}

// split returns a label's language, and its script if it names one.
func split(label string) (code, script string) {
	label = strings.TrimPrefix(strings.ToLower(strings.TrimSpace(label)), "__label__")
	end := strings.IndexAny(label, "-_ ,;(")
	if end < 0 {
		return languageCode(label), ""
	}
	second, _, _ := strings.Cut(strings.ReplaceAll(label[end+1:], "_", "-"), "-")
	parsed, err := language.ParseScript(second)
	if err != nil {
		return languageCode(label[:end]), ""
	}
	if label[:end] == "als" {
		return "sq", parsed.String() // Albanian in ISO 639-3; alone it is lid.176's Alemannic
	}
	return languageCode(label[:end]), parsed.String()
}

func languageCode(name string) string {
	switch name {
	case "", "und", "unk", "unknown", "none", "null", "n/a":
		return ""
	}
	if code, ok := names()[name]; ok {
		return code
	}
	if tag, err := language.Deprecated.Parse(name); err == nil {
		base, _, _ := tag.Raw()
		return base.String()
	}
	if len(name) == 3 && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz") == "" {
		return name // a retired or very new code, such as lid.176's "eml"
	}
	return Other
}

// isUsualScript is also true for a language whose usual script is not known.
func isUsualScript(code, script string) bool {
	switch code + "-" + script {
	case "zh-Hani", "zh-Hant", "yue-Hani", "wuu-Hani", "ko-Hang", "ja-Hani", "ja-Hira", "ja-Kana":
		return true
	}
	usual, confidence := language.Raw.Make(code).Script()
	return confidence == language.No || usual.String() == script
}

// Find returns the settings for a label, or the zero value and false.
func Find[T any](settings map[string]T, label string) (T, bool) {
	s, ok := settings[label]
	if !ok && len(settings) > 0 {
		s, ok = settings[Canonical(label)]
	}
	return s, ok
}

// noSettings starts the name of the counter that [Of] keeps for a language.
const noSettings = "no_settings_for_language_"

// Advise returns the stage, set to warn of the languages that [Of] has counted.
func Advise(stage refinedweb.Stage) refinedweb.Stage {
	return refinedweb.With(stage, func(info *refinedweb.Info) { info.Advice = advice })
}

func advice(report *refinedweb.StageReport) []string {
	byLabel, total := report.Notes.CountsUnder(noSettings)
	if total == 0 {
		return nil
	}
	var named []string
	for _, label := range display.Commonest(byLabel, 3) {
		named = append(named, strconv.Quote(label))
	}
	languages := "language " + named[0]
	if len(named) > 1 {
		languages = "languages " + strings.Join(named, ", ")
	}
	if more := len(byLabel) - len(named); more > 0 {
		languages += fmt.Sprintf(" and %d more", more)
	}
	return []string{fmt.Sprintf("no settings for the %s: %s got only the rules that hold for any", languages, display.Plural(total, "document"))}
}

// Field is the field of a document that holds its language.
const Field = "language"

// Of returns the label under which Find has the settings for doc: that in its
// language field, or else the fallback. If there are none, it counts that in notes.
func Of[T any](settings map[string]T, fallback string, doc *refinedweb.Document, notes *refinedweb.Notes) string {
	code := ""
	for _, label := range [...]string{doc.Fields.Text(Field), fallback} {
		if _, ok := settings[label]; ok {
			return label
		}
		if code = Canonical(label); code != "" {
			break
		}
	}
	if _, ok := settings[code]; !ok {
		notes.Count(noSettings+code, 1)
	}
	return code
}

// Validate checks a config's default language, and each language's settings.
// The errors of check must start with the name of a key.
func Validate[T any](settings map[string]T, fallback string, check func(T) error) error {
	if _, ok := settings[fallback]; !ok {
		if code := Canonical(fallback); code == "" || code == Other {
			return fmt.Errorf(`language is %q: want a label such as "en"`, fallback)
		}
	}
	for _, label := range slices.Sorted(maps.Keys(settings)) {
		// Settings under "German" or "deu" would silently miss documents labelled "de".
		switch code := Canonical(label); {
		case code == "":
			return fmt.Errorf(`languages has the key %q: want a label such as "en"`, label)
		case code != label && code != Other && !strings.ContainsAny(label, "-_"):
			return fmt.Errorf("languages has the key %q: want %q", label, code)
		}
		if err := check(settings[label]); err != nil {
			return fmt.Errorf("languages.%s.%w", label, err)
		}
	}
	return nil
}
