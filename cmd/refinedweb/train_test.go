package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

func shardAbout(t *testing.T, topic string) string {
	var lines strings.Builder
	for i := range 100 {
		fmt.Fprintf(&lines, `{"text": "note %d says a little about %s"}`+"\n", i, topic)
	}
	return file(t, topic+".jsonl", lines.String())
}

func TestTrainThenClassify(t *testing.T) {
	birds, law := shardAbout(t, "birds"), shardAbout(t, "law")
	model := filepath.Join(t.TempDir(), "topic.ftz")
	expect(t, 0, []string{"train", "-o", model, "birds=" + birds, "law=", law}, "precision", "(1.000)")

	config := file(t, "my.toml", fmt.Sprintf("[[classifier]]\nname = 'topic'\nmodel = '%s'\nkeep = ['birds']\nthreshold = 0.5\n", model))
	_, report := runJob(t, "run", "--config", config, "--stages", "topic", birds, law)
	if report.Written() != 100 {
		t.Errorf("kept %d", report.Written())
	}
}

func TestTrainRefusals(t *testing.T) {
	birds, law := shardAbout(t, "birds"), shardAbout(t, "law")
	model := filepath.Join(t.TempDir(), "topic.bin")
	expect(t, 2, []string{"train", "a=" + birds, "b=" + law}, "-o")
	expect(t, 2, []string{"train", "-o", model, birds, law}, "no label")
	expect(t, 2, []string{"train", "-o", model, "a=" + birds, "a=" + law}, "two labels")
	expect(t, 2, []string{"train", "-o", model, "--hold-out", "10", "a=" + birds, "b=" + law}, "hold-out")
	expect(t, 1, []string{"train", "-o", law, "a=" + birds, "b=" + law}, "overwrite")
	expect(t, 1, []string{"train", "-o", t.TempDir(), "a=" + birds, "b=" + law}, "is a folder")
}
