package main

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
	"github.com/refinedweb-go/refinedweb/job"
)

// The archive holds what the first release wrote for the commands below: each
// job finished, as NAME, and stopped before some of its tasks, as
// NAME-before-PHASE-INDEX. Users hold the like, so it is never remade.
const releasedJobs = "testdata/jobs-9760f5b.zip.zst"

var releasedCommands = map[string]string{
	"run":     "run a.warc b.warc",
	"dedup":   "dedup --keep longest a.jsonl b.jsonl",
	"filter":  "filter a.jsonl b.jsonl",
	"fineweb": "run --preset fineweb a.warc b.warc",
	"c4":      "run --preset c4 a.warc b.warc",
	"index":   "index a.jsonl",
}

// sameCommand returns the one that made a folder of the archive, with more flags.
func sameCommand(folder string, flags ...string) []string {
	name, _, _ := strings.Cut(folder, "-")
	return slices.Concat(strings.Fields(releasedCommands[name]), []string{"-o", folder}, flags)
}

func texts(t *testing.T, output string) (all []string) {
	for _, doc := range documents(t, output) {
		all = append(all, doc.Text)
	}
	return all
}

func TestJobsThatTheReleaseFinishedAreLeftAlone(t *testing.T) {
	testkit.EnterArchive(t, releasedJobs)
	before := testkit.Snapshot(t, ".")
	for name := range releasedCommands {
		expect(t, 0, sameCommand(name), "finished already")
	}
	expect(t, 0, sameCommand("run", "--redo"), "finished already")
	expect(t, 1, sameCommand("run", "--lang", "de"), "languages = ['de']", "Undo the change")
	expect(t, 1, sameCommand("run", "--preset", "raw"), "stages = ", "Undo the change")
	if testkit.Snapshot(t, ".") != before {
		t.Error("a finished job was changed")
	}

	must(t, os.Remove("run/data/b.jsonl.gz"))
	before = testkit.Snapshot(t, ".")
	expect(t, 1, sameCommand("run"), "--redo")
	if testkit.Snapshot(t, ".") != before {
		t.Error("a finished job that lacks a shard was changed")
	}
}

func TestJobsOfTheReleaseResumeUnderTheirSettings(t *testing.T) {
	testkit.EnterArchive(t, releasedJobs)
	for _, folder := range []string{
		"run-before-minhash-link-0", "run-before-minhash-apply-1", "run-before-exact-match-0", "run-before-exact-apply-1",
		"run-before-report-0", "dedup-before-read-1", "dedup-before-minhash-cluster-0", "fineweb-before-urls-0", "c4-before-exact-sieve-0",
	} {
		expect(t, 0, sameCommand(folder), "resuming", "9760f5b")
		finished, _, _ := strings.Cut(folder, "-")
		got, err := job.ReadReport(folder)
		must(t, err)
		want, err := job.ReadReport(finished)
		must(t, err)
		for _, stage := range got.Stages {
			stage.TokensOut = 0 // the release estimated none
		}
		if !slices.Equal(texts(t, folder), texts(t, finished)) || got.String() != want.String() || !slices.Equal(got.Files, want.Files) {
			t.Errorf("%s ends with\n%s\nand the release's with\n%s", folder, got, want)
		}
		if got.Release != job.Release() || got.Versions[got.Stages[1].Name].Release != "9760f5b" {
			t.Errorf("%s names the releases %s and %v", folder, got.Release, got.Versions)
		}
	}
}

func TestHalfDoneStageThatHasChangedAsksForRedo(t *testing.T) {
	testkit.EnterArchive(t, releasedJobs)
	const folder = "run-before-read-1"
	before := testkit.Snapshot(t, folder)
	for _, flags := range [][]string{nil, {"--phases"}, {"--task", "read:1"}} {
		expect(t, 1, sameCommand(folder, flags...), "release 9760f5b", "release "+job.Release(), "extract", "--redo")
	}
	if testkit.Snapshot(t, folder) != before {
		t.Error("the refused job was changed")
	}
	expect(t, 0, sameCommand(folder, "--redo"))
	expect(t, 0, sameCommand(folder), "finished already")
	report, err := job.ReadReport(folder)
	must(t, err)
	if report.Versions["extract"].Release != job.Release() || !strings.Contains(report.Config, "engine = 'trafilatura'") {
		t.Errorf("it was redone by %v under\n%s", report.Versions, report.Config)
	}
	fresh, _ := runJob(t, "run", "--config", file(t, "saved.toml", report.Config), "a.warc", "b.warc")
	if !slices.Equal(texts(t, folder), texts(t, fresh)) {
		t.Error("the redone job differs from a new one under its settings")
	}

	// With no work done, there is nothing to keep.
	expect(t, 0, sameCommand("run-before-read-0"))
	if config := content(t, "run-before-read-0", "config.toml"); strings.Contains(config, "engine = 'trafilatura'") {
		t.Errorf("a job that had not begun kept its old settings:\n%s", config)
	}
}

func TestIndexAndURLsOfTheReleaseServeTodaysDefaults(t *testing.T) {
	testkit.EnterArchive(t, releasedJobs)
	indexed, report := runJob(t, "dedup", "--against", "index", "b.jsonl")
	direct, _ := runJob(t, "dedup", "--against", "a.jsonl", "b.jsonl")
	if !slices.Equal(texts(t, indexed), texts(t, direct)) || report.Stages[1].Rejected["protected_near_duplicate"] == 0 {
		t.Errorf("the index gives\n%s", report)
	}
	_, report = runJob(t, "run", "--after", "run", "a.warc")
	if report.Stages[1].Rejected["already_kept"] == 0 {
		t.Errorf("the URLs give\n%s", report)
	}
}
