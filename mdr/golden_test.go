package mdr_test

// A job must never mix the output of two builds that differ. So each stage has
// a file in testdata/golden with a hash of its output for each version and
// fingerprint. If the output changes and neither of those does, the test fails:
// raise the stage's Info.Version. To record a new version or fingerprint, run
//
//	go test ./mdr -run Golden/STAGE -update
//
// A file STAGE.toml there adds settings under which the stage is also tried.

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/mdr"
)

var update = flag.Bool("update", false, "record the output of new versions and fingerprints")

func TestGolden(t *testing.T) {
	for _, name := range mdr.StageNames() {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join("testdata", "golden", name+".txt")
			recorded := readGolden(path)
			current := map[string]string{}
			for _, stage := range variants(t, name) {
				info := refinedweb.Describe(stage)
				key := fmt.Sprintf("version %d, settings %.6x", info.Version, sha256.Sum256([]byte(info.Fingerprint)))
				if current[key] != "" {
					continue
				}
				current[key] = outputHash(t, stage)
				switch want, known := recorded[key]; {
				case known && want != current[key]:
					t.Fatalf("the output has changed under %s: raise the stage's version", key)
				case !known && !*update:
					t.Errorf("%s has no record of %s: run go test ./mdr -run Golden/%s -update", path, key, name)
				}
			}
			if *update {
				maps.Copy(recorded, current)
				writeGolden(t, path, recorded)
			}
		})
	}
}

func readGolden(path string) map[string]string {
	text, _ := os.ReadFile(path) // a new stage has none
	hashes := map[string]string{}
	for line := range strings.Lines(string(text)) {
		key, hash, _ := strings.Cut(strings.TrimSpace(line), ": ")
		hashes[key] = hash
	}
	return hashes
}

func writeGolden(t *testing.T, path string, hashes map[string]string) {
	var text strings.Builder
	for _, key := range slices.Sorted(maps.Keys(hashes)) {
		fmt.Fprintf(&text, "%s: %s\n", key, hashes[key])
	}
	if err := os.WriteFile(path, []byte(text.String()), 0o666); err != nil {
		t.Fatal(err)
	}
}

// variants returns the stage under each config that loads without a download.
func variants(t *testing.T, name string) []refinedweb.Stage {
	configs := []mdr.Config{mdr.Default()}
	for _, preset := range mdr.PresetNames() {
		if config, err := mdr.Preset(preset); err == nil {
			configs = append(configs, config)
		}
	}
	if text, err := os.ReadFile(filepath.Join("testdata", "golden", name+".toml")); err == nil {
		config := mdr.Default()
		if err := config.ReadTOML(strings.NewReader(string(text))); err != nil {
			t.Fatal(err)
		}
		configs = append(configs, config)
	}
	var stages []refinedweb.Stage
	for _, config := range configs {
		config.Only(name)
		if recipe, err := config.Load(); err == nil {
			stages = append(stages, slices.DeleteFunc(recipe.Stages, func(s refinedweb.Stage) bool { return s.Name() != name })...)
		}
	}
	if stages == nil {
		t.Fatalf("no config loads: give the stage its settings in testdata/golden/%s.toml", name)
	}
	return stages
}

// outputHash covers what a stage keeps, and why it drops the rest.
func outputHash(t *testing.T, stage refinedweb.Stage) string {
	docs := goldenTexts(t)
	if slices.Contains([]string{"url", "extract", "optout"}, stage.Name()) {
		docs = goldenPages(t)
	}
	kept, dropped := sha256.New(), sha256.New()
	p := refinedweb.New(stage)
	p.Rejected = refinedweb.SinkFunc(func(doc refinedweb.Document) error {
		_, err := fmt.Fprintln(dropped, doc.Origin, doc.Fields.Text("rejected_reason"))
		return err
	})
	for doc, err := range p.All(t.Context(), refinedweb.FromSeq(slices.Values(docs))) {
		if err != nil {
			t.Fatal(err)
		}
		writeDocument(kept, doc)
	}
	return fmt.Sprintf("kept %.8x, dropped %.8x", kept.Sum(nil), dropped.Sum(nil))
}

func writeDocument(w io.Writer, doc refinedweb.Document) {
	_, _ = fmt.Fprintf(w, "%s %q %q\n", doc.Origin, doc.URL, doc.Text)
	for _, field := range doc.Fields {
		value, _ := doc.Fields.Get(field.Name)
		_, _ = fmt.Fprintln(w, field.Name, value)
	}
}
