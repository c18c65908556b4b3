// Train fits the model of the fast engine to the labelled pages under
// $REFINEDWEB_DATA/pages, but for those of the held-out hosts, which it never
// sees. Without -o it prints scores from cross-validation by host instead. Judge
// changes to the features or settings by those, and not by the held-out hosts.
//
//	go run ./extract/internal/fast/train
//	go generate ./extract/internal/fast
package main

import (
	"context"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/refinedweb-go/refinedweb/extract/internal/fast"
	"github.com/refinedweb-go/refinedweb/extract/internal/labelled"
	"github.com/refinedweb-go/refinedweb/extract/internal/outline"
	"github.com/refinedweb-go/refinedweb/extract/internal/trees"
	"github.com/refinedweb-go/refinedweb/internal/text/htmltext"
)

const folds = 3

// The small sets weigh more: they are articles and threads, which make up most of the text worth keeping.
var sets = []struct {
	name   string
	weight float32
}{{labelled.Articles, 2.5}, {labelled.Mixed, 1}, {labelled.Forums, 1.5}}

var settings = trees.Settings{
	Features:     fast.NumFeatures,
	Trees:        500,
	LearningRate: 0.1,
	L2:           0.3,
	RowsPerTree:  30_000,
	GroupShare:   0.5,
	FeatureShare: 0.15,
}

func main() {
	output := flag.String("o", "", "the `file` to write the model to; without it, cross-validate")
	flag.Parse()
	if err := run(*output); err != nil {
		log.Fatal(err)
	}
}

func run(output string) error {
	data := os.Getenv("REFINEDWEB_DATA")
	if data == "" {
		return errors.New("set REFINEDWEB_DATA to the folder that holds pages/")
	}
	sources, err := load(filepath.Join(data, "pages"))
	if err != nil {
		return err
	}
	if output == "" {
		crossValidate(sources)
		return nil
	}
	file, err := binary.Append(nil, binary.LittleEndian, fit(sources))
	if err != nil {
		return err
	}
	return os.WriteFile(output, file, 0o644)
}

func load(folder string) ([]*source, error) {
	var sources []*source
	for set := range sets {
		pages, err := labelled.Read(context.Background(), folder, sets[set].name)
		if err != nil {
			return nil, err
		}
		for _, p := range pages {
			if p.HeldOut() || p.Label == "" {
				continue
			}
			body, err := htmltext.Decode(p.Body, p.ContentType)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", p.URL, err)
			}
			page, err := new(outline.Parser).Parse(body, outline.Limits{Nodes: 1e6, Depth: 1e6})
			if err != nil {
				return nil, fmt.Errorf("%s: %w", p.URL, err)
			}
			sources = append(sources, newSource(p, page, set))
		}
	}
	return sources, nil
}

func fit(sources []*source) trees.Ensemble {
	var groups []trees.Group
	for e := range examples(sources) {
		groups = append(groups, e.group())
	}
	return trees.Fit(groups, settings)
}

// crossValidate prints the F1 of each variant of each set, where every page is
// scored by a model that has not seen its host.
func crossValidate(sources []*source) {
	scores := make([]labelled.Score, len(sets)*len(variants))
	for fold := range folds {
		var seen, unseen []*source
		for _, s := range sources {
			if s.fold == fold {
				unseen = append(unseen, s)
			} else {
				seen = append(seen, s)
			}
		}
		model := fit(seen)
		for e := range examples(unseen) {
			scores[e.set*len(variants)+e.variant].Add(e.score(model))
		}
	}
	for set := range sets {
		fmt.Printf("%-21s%v", sets[set].name, scores[set*len(variants)])
		for v := 1; v < len(variants); v++ {
			fmt.Printf("; %s %.3f", variants[v].name, scores[set*len(variants)+v].F1())
		}
		fmt.Println()
	}
}
