package phase_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/job"
	"github.com/refinedweb-go/refinedweb/minhash"
	"github.com/refinedweb-go/refinedweb/phase"
)

func TestAnnotateKeepsAWrapper(t *testing.T) {
	in := filepath.Join(t.TempDir(), "in.jsonl")
	lines := `{"text":"One","verdict":"junk"}` + "\n" + `{"text":"One","verdict":""}` + "\n" + `{"text":"ONE","verdict":""}`
	if err := os.WriteFile(in, []byte(lines), 0o666); err != nil {
		t.Fatal(err)
	}
	copies := minhash.Copies{Annotate: true}.Stage()
	wrapped := refinedweb.With(lowering{copies}, func(info *refinedweb.Info) { *info = refinedweb.Describe(copies) })
	stage := phase.Annotate(wrapped)
	j := job.Job{Stages: []refinedweb.Stage{stage}, Inputs: []string{in}, Output: filepath.Join(t.TempDir(), "out")}
	if _, err := j.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	for name, docs := range map[string]func(func(doc, error) bool){
		"pipeline": refinedweb.New(stage).All(t.Context(), corpus.Read(in)),
		"local":    refinedweb.New(phase.Local{Stage: stage, ShardDocs: 1}).All(t.Context(), corpus.Read(in)),
		"job":      refinedweb.New().All(t.Context(), corpus.Read(filepath.Join(j.Output, "data"))),
	} {
		var got []string
		for d, err := range docs {
			if err != nil {
				t.Fatal(err)
			}
			got = append(got, d.Text+":"+d.Fields.Text(refinedweb.VerdictField))
		}
		if want := []string{"one:junk", "one:", "one:copy"}; !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
