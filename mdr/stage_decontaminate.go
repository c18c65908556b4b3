package mdr

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/corpus/remote"
	"github.com/refinedweb-go/refinedweb/decontam"
	"github.com/refinedweb-go/refinedweb/internal/display"
)

func init() {
	define(definition[Decontaminate]{
		defaults: func() Decontaminate { return Decontaminate{Config: decontam.Default()} },
		load:     loadDecontaminate,
		wanted:   func(d Decontaminate) bool { return len(d.Files)+len(d.Benchmarks) > 0 },
		annotate: func(d *Decontaminate) *bool { return &d.Annotate },
	})
}

// Decontaminate holds the settings of package decontam, with benchmarks in files.
type Decontaminate struct {
	Files []string `toml:"benchmarks" comment:"The benchmarks, as published: for each, a JSON Lines or Parquet file, a folder, a pattern or a URL. If there are any, the stage runs."`
	decontam.Config

	remote remote.Config // the recipe's, or zero
}

// Stage reads the files and returns the stage "decontaminate".
func (d Decontaminate) Stage() refinedweb.Stage {
	ready, err := loadDecontaminate(d)
	if err != nil {
		return refinedweb.Invalid("decontaminate", err)
	}
	return ready.stage
}

func loadDecontaminate(d Decontaminate) (loaded, error) {
	if len(d.Files)+len(d.Benchmarks) == 0 {
		return loaded{}, errors.New("there is no benchmark to look for: name one with --benchmark (benchmarks)")
	}
	ctx := context.Background()
	read := corpus.Default()
	read.NoText = true
	d.Benchmarks = slices.Clip(d.Benchmarks)
	for i, name := range benchmarkNames(d.Files) {
		inputs, err := cmp.Or(d.remote, remote.Default()).Expand(ctx, d.Files[i])
		if err != nil {
			return loaded{}, fmt.Errorf("benchmark %s: %w", name, err)
		}
		if i := slices.IndexFunc(inputs, isPlainText); i >= 0 {
			return loaded{}, fmt.Errorf("benchmark %s: %s is plain text, which does not say where an item ends: "+
				"convert it to JSON Lines, as with jq -Rc '{question: .}' if each line is one", name, inputs[i].Name)
		}
		d.Benchmarks = append(d.Benchmarks, decontam.Benchmark{Name: name, Records: read.Source(inputs...)})
	}
	index, err := d.Load(ctx)
	if err != nil {
		return loaded{}, err
	}
	used := map[string]string{}
	unsought := map[string][]string{}
	for _, summary := range index.Benchmarks() {
		used["Benchmark "+summary.Name] = describeBenchmark(summary)
		if len(summary.TooShort) > 0 {
			unsought[summary.Name] = summary.TooShort
		}
	}
	explain := func(doc refinedweb.Document, f *Finding) {
		var items []string
		for _, match := range index.Find(doc.Text) {
			items = append(items, fmt.Sprintf("%s item %s, score %.2f", match.Benchmark, match.Item, match.Score))
		}
		f.Detail = strings.Join(items, "; ")
	}
	return loaded{stage: index.Stage(), used: used, unsought: unsought, explain: explain}, nil
}

func isPlainText(in corpus.Input) bool {
	format, _ := corpus.FormatOf(in.Name)
	return strings.HasPrefix(string(format), string(corpus.Text))
}

// splitName matches the name of a file that tells its split but not its benchmark.
var splitName = regexp.MustCompile(`^(?:test|dev|val|valid|validation|train|data|main)(?:-\d+-of-\d+.*)?$|[*?]`)

// benchmarkNames names each file by the shortest end of its path that says
// more than a split, and that no other has: "gsm8k", or "mmlu/test".
func benchmarkNames(files []string) []string {
	paths := make([]string, len(files))
	for i, file := range files {
		stem, _ := corpus.SplitExtension(strings.TrimRight(filepath.ToSlash(remote.Redact(file)), "/"))
		paths[i] = "/" + path.Clean(stem)
	}
	names := make([]string, len(files))
	for i, own := range paths {
		parts := strings.Split(own, "/")
		for first := len(parts) - 1; first > 0; first-- {
			names[i] = path.Join(parts[first:]...)
			isShared := func(other string) bool { return other != own && strings.HasSuffix(other, "/"+names[i]) }
			if !splitName.MatchString(parts[first]) && !slices.ContainsFunc(paths, isShared) {
				break
			}
		}
		if slices.Contains(names[:i], names[i]) {
			names[i] = fmt.Sprintf("%s (%d)", names[i], i+1)
		}
	}
	return names
}

func describeBenchmark(s decontam.Summary) string {
	const shown = 5
	text := display.Plural(int64(s.Items), "item")
	if len(s.TooShort) > 0 {
		text += "; too short to seek: " + strings.Join(s.TooShort[:min(len(s.TooShort), shown)], ", ")
	}
	if more := len(s.TooShort) - shown; more > 0 {
		text += fmt.Sprintf(" and %s more, which report.json lists", display.Count(int64(more)))
	}
	return text
}
