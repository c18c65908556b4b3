package langid

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/refinedweb-go/refinedweb/internal/fasttext"
	"github.com/refinedweb-go/refinedweb/internal/text/langtag"
)

// LabelsOf returns the model's labels for a language: the one that is spelt so,
// or else all that name that language, such as "srp_Cyrl" and "srp_Latn" for "sr".
func (m *Model) LabelsOf(language string) []string {
	if slices.Contains(m.labels, language) {
		return []string{language}
	}
	var labels []string
	for _, label := range m.labels {
		if langtag.Covers(language, label) {
			labels = append(labels, label)
		}
	}
	return labels
}

// require refuses a label that the model lacks, under the name of its setting.
func (m *Model) require(key string, labels []string) error {
	for _, label := range labels {
		if !slices.Contains(m.labels, label) {
			return m.lacks(key, label)
		}
	}
	return nil
}

func (m *Model) lacks(key, label string) error {
	return fmt.Errorf("%s: the model has no label %q; the nearest of its %d are %s",
		key, label, len(m.labels), strings.Join(nearest(label, m.labels), ", "))
}

// nearest returns the labels that a user most likely meant: first other codes
// for the same language, then those spelt alike, the commonest first.
func nearest(wrong string, labels []string) []string {
	const suggestions = 5
	wrong = strings.ToLower(strings.TrimPrefix(strings.TrimSpace(wrong), fasttext.LabelPrefix))
	distances := make(map[string]int, len(labels))
	for _, label := range labels {
		switch lower := strings.ToLower(label); {
		case lower == wrong:
			distances[label] = -2
		case langtag.Covers(label, wrong):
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
