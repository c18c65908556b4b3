package mdr_test

import (
	"testing"

	"github.com/refinedweb-go/refinedweb/mdr"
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
