package mdr_test

import (
	"slices"
	"testing"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/mdr"
	"github.com/refinedweb-go/refinedweb/phase"
)

// A key that a saved config lacks stands for what the first release did, so
// today's must leave out none of those keys.
func TestSavedSettingsOfTodayMeanThemselves(t *testing.T) {
	for _, name := range mdr.PresetNames() {
		preset, _ := mdr.Preset(name)
		saved, err := preset.TOML()
		if err != nil {
			t.Fatal(err)
		}
		read, err := mdr.ReadSaved(saved)
		if again, _ := read.TOML(); err != nil || again != saved {
			t.Errorf("%s was saved as\n%s\nand is read as\n%s\n%v", name, saved, again, err)
		}
	}
}

// A job of the first release has no record of its rounds, and resumes them as
// long as their stage has version 1. These are the tasks that it planned.
func TestRoundsOfVersionOneAreTheFirstReleases(t *testing.T) {
	saved, err := mdr.ReadSaved("")
	if err != nil {
		t.Fatal(err)
	}
	layouts := []phase.Layout{{Shards: 3, Bytes: 120 << 20}, {Shards: 20, Bytes: 20 << 30}, {Shards: 300, Bytes: 600 << 30}}
	for _, c := range []struct {
		stage refinedweb.Stage
		tasks [][]int // of each round, for each layout
	}{
		{saved.MinHash.Stage(), [][]int{{8, 1}, {128, 1}, {256, 1}}},
		{saved.Exact.Stage(), [][]int{{8, 3, 8, 3}, {256, 20, 256, 20}, {256, 256, 256, 256}}},
	} {
		if refinedweb.Describe(c.stage).Version != 1 {
			continue
		}
		algorithm, _ := phase.Of(c.stage)
		for i, layout := range layouts {
			var tasks []int
			for _, round := range algorithm.Plan(layout).Rounds {
				tasks = append(tasks, round.Tasks)
			}
			if !slices.Equal(tasks, c.tasks[i]) {
				t.Errorf("%s plans %v for %+v, and planned %v: raise its version", c.stage.Name(), tasks, layout, c.tasks[i])
			}
		}
	}
}
