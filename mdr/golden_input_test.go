package mdr_test

// The input of the golden test. A change here voids all its records.

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb"
)

func goldenPages(t *testing.T) []refinedweb.Document {
	paths, _ := filepath.Glob("testdata/pages/*.html")
	hosts := []string{
		"news.example", "en.wikipedia.org", "xvideos.example", "freepornclips.example", "sexual-health.example", "arxiv.org", "casino-sex-webcam.example",
	}
	var docs []refinedweb.Document
	for i, path := range paths {
		body, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		docs = append(docs, refinedweb.Document{
			URL:  fmt.Sprintf("https://%s/%s", hosts[i%len(hosts)], filepath.Base(path)),
			Page: &refinedweb.Page{Body: body, ContentType: "text/html"},
		})
	}
	return docs
}

// goldenTexts returns copies of a few texts, some with lines added, repeated,
// removed or scrambled.
func goldenTexts(t *testing.T) []refinedweb.Document {
	data, err := os.ReadFile("testdata/texts.txt")
	if err != nil {
		t.Fatal(err)
	}
	texts := strings.Split(string(data), "\n\f\n")
	allLines := strings.Split(strings.Join(texts, "\n"), "\n")
	random := rand.NewPCG(1, 2)
	pick := func(n int) int { return int(random.Uint64() % uint64(n)) }
	scramble := func(line string) string {
		words := strings.Split(line, " ")
		for i := range words {
			j := pick(len(words))
			words[i], words[j] = words[j], words[i]
		}
		return strings.Join(words, " ") + "."
	}
	var docs []refinedweb.Document
	for i := range 300 {
		lines := strings.Split(texts[i%len(texts)], "\n")
		for range pick(8) {
			at := pick(len(lines))
			switch pick(6) {
			case 0, 1:
				lines = slices.Insert(lines, at, allLines[pick(len(allLines))])
			case 2:
				lines = append(lines, lines[at])
			case 3:
				lines = lines[:at+1]
			default:
				lines[at] = scramble(lines[at])
			}
		}
		doc := refinedweb.Document{Text: strings.Join(lines, "\n"), URL: fmt.Sprintf("https://site%d.example/%d", i%7, i)}
		doc.Fields.SetInt("rank", int64(pick(50)))
		docs = append(docs, doc)
	}
	return docs
}
