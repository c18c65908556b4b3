package mdr_test

import (
	"testing"

	"github.com/refinedweb-go/refinedweb/mdr"
)

func TestPublishedRecipesJudgeAllText(t *testing.T) {
	for _, name := range []string{"paper", "fineweb", "fineweb2", "c4", "dclm"} {
		c, err := mdr.Preset(name)
		if err != nil {
			t.Fatal(err)
		}
		if c.Language.ProseOnly || c.Repetition.ProseOnly || c.Quality.ProseOnly || c.Lines.KeepMeaning {
			t.Errorf("%s passes over code", name)
		}
	}
}

func TestThePaperNeedsNoDownloadToDeduplicate(t *testing.T) {
	c, err := mdr.Preset("paper")
	if err != nil {
		t.Fatal(err)
	}
	c.Only("minhash", "exact")
	if _, err := c.Load(); err != nil {
		t.Error(err)
	}
}
