package langid

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/language"

	"github.com/refinedweb-go/refinedweb/internal/fasttext"
)

// require refuses a label that the model lacks, under the name of its setting.
func (m *Model) require(key string, labels []string) error {
	for _, label := range labels {
		if !slices.Contains(m.labels, label) {
			return fmt.Errorf("%s: the model has no label %q; the nearest of its %d are %s",
				key, label, len(m.labels), strings.Join(nearest(label, m.labels), ", "))
		}
	}
	return nil
}

// nearest returns the labels that a user most likely meant: first other codes
// for the same language, then those spelt alike, the commonest first.
func nearest(wrong string, labels []string) []string {
	const suggestions = 5
	wrong = strings.ToLower(strings.TrimPrefix(strings.TrimSpace(wrong), fasttext.LabelPrefix))
	meant := baseLanguage(wrong)
	distances := make(map[string]int, len(labels))
	for _, label := range labels {
		switch lower := strings.ToLower(label); {
		case lower == wrong:
			distances[label] = -2
		case meant != "" && baseLanguage(lower) == meant:
			distances[label] = -1
		case strings.HasPrefix(wrong, lower) || strings.HasPrefix(lower, wrong):
			distances[label] = 0
		default:
			distances[label] = editDistance(wrong, lower)
		}
	}
	byDistance := func(a, b string) int { return cmp.Compare(distances[a], distances[b]) }
	return slices.SortedStableFunc(slices.Values(labels), byDistance)[:min(suggestions, len(labels))]
}

// baseLanguage gives "de" for "de", "deu", "ger", "de-AT" and "deu_Latn", and ""
// for what is no language code.
func baseLanguage(code string) string {
	tag, err := language.All.Parse(code)
	if err != nil {
		return ""
	}
	base, _ := tag.Base()
	if base.String() == "nb" {
		return "no" // lid.176's label for Bokmål
	}
	return base.String()
}

// editDistance is Levenshtein's, on bytes.
func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
