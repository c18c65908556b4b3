package job_test

import (
	"archive/zip"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
	"github.com/refinedweb-go/refinedweb/job"
	"github.com/refinedweb-go/refinedweb/mdr"
)

// Each archive in testdata holds what one set of format versions stored: an
// index, a set of URLs, and a job stopped before each of its phases. Users hold
// the like, so an archive is never remade. When a version changes, add another:
//
//	go test ./job -run Stored -store testdata/stored-N.zip.zst
var store = flag.String("store", "", "write a new archive of the stored formats")

func deduplication(output string, inputs ...string) *job.Job {
	released, _ := mdr.ReadSaved("")
	stages := []refinedweb.Stage{released.MinHash.Stage(), released.Exact.Stage()}
	return &job.Job{Stages: stages, Inputs: inputs, Output: output}
}

// laterJob needs the folders "index" and "earlier".
func laterJob(output string) *job.Job {
	j := deduplication(output, "in/02.jsonl", "in/03.jsonl", "in/04.jsonl")
	j.Against, j.After = []string{"index"}, []string{"earlier"}
	return j
}

func TestStoredFormatsStillOpen(t *testing.T) {
	if *store != "" {
		storeFormats(t, *store)
	}
	archives, _ := filepath.Glob("testdata/stored-*.zip.zst")
	if len(archives) == 0 {
		t.Fatal("there is no archive")
	}
	for _, path := range archives {
		t.Run(filepath.Base(path), func(t *testing.T) {
			testkit.EnterArchive(t, path)
			want := written(t, "finished")
			stages := run(t, laterJob("fresh")).Stages
			if written(t, "fresh") != want || stages[1].DocsOut == stages[1].DocsIn || stages[2].Rejected["protected_near_duplicate"] == 0 {
				t.Error("the index and the URLs no longer give what they gave")
			}
			verified := laterJob("verified")
			verified.Stages[0] = mdr.Default().MinHash.Stage()
			if minhash := run(t, verified).Stages[2]; minhash.Rejected["protected_near_duplicate"] != stages[2].Rejected["protected_near_duplicate"] {
				t.Errorf("under today's defaults the index gives %v", minhash.Rejected)
			}
			plan, err := laterJob("finished").Plan(t.Context())
			must(t, err)
			funnel := run(t, laterJob("finished")).String()
			for at, phase := range plan.Phases {
				resumed := laterJob("before-" + phase.Name)
				resumed.Started = func(plan *job.Plan) {
					if first := slices.IndexFunc(plan.Phases, func(p job.Phase) bool { return p.Pending != nil }); first != at {
						t.Errorf("the job stopped before phase %d resumes at %d", at, first)
					}
				}
				if got := run(t, resumed); written(t, resumed.Output) != want || got.String() != funnel {
					t.Errorf("the job stopped before %s ends otherwise:\n%s", phase.Name, got)
				}
			}
		})
	}
}

func storeFormats(t *testing.T, path string) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	must(t, err)
	t.Run("store", func(t *testing.T) {
		t.Chdir(t.TempDir())
		shards(t, "in", 1, 5, 8)
		index := deduplication("index", "in/00.jsonl", "in/01.jsonl")
		index.IndexOnly = true
		run(t, index)
		run(t, deduplication("earlier", "in/04.jsonl"))

		j := laterJob("finished")
		plan, err := j.Plan(t.Context())
		must(t, err)
		for _, phase := range plan.Phases {
			must(t, os.CopyFS("before-"+phase.Name, os.DirFS(j.Output)))
			for _, index := range phase.Pending {
				must(t, j.RunTask(t.Context(), phase.Name, index))
			}
		}
		packed, err := zstd.NewWriter(file) // the stopped jobs share most of their files
		must(t, err)
		archive := zip.NewWriter(packed)
		must(t, errors.Join(archive.AddFS(os.DirFS(".")), archive.Close(), packed.Close(), file.Close()))
	})
}
