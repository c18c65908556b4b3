package refinedweb_test

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/refinedweb-go/refinedweb"
)

func TestNotesDoNotDependOnWorkersOrShards(t *testing.T) {
	stage := refinedweb.Step("s", "", func(d *doc, notes *refinedweb.Notes) error {
		notes.Measure(refinedweb.Measure{Rule: fmt.Sprint("rule", len(d.Text)%3), Value: float64(len(d.Text)), Limit: 900})
		notes.Sample("heavy", refinedweb.Sample{Document: d.Name(), Weight: int64(1 + len(d.Text)%50)})
		notes.Edit(*d, d.Text, "")
		notes.Count("n", 1)
		return refinedweb.Drop("all")
	})
	all := slices.Collect(refinedweb.FromSeq(numbered(2000))(refinedweb.NewRun(t.Context())))
	var first string
	for _, split := range []struct{ workers, shard int }{{1, 2000}, {8, 2000}, {3, 70}} {
		var sum refinedweb.Report
		for shard := range slices.Chunk(all, split.shard) {
			p := refinedweb.Pipeline{Stages: []refinedweb.Stage{stage}, Workers: split.workers}
			report, err := p.Run(t.Context(), refinedweb.FromSeq(slices.Values(shard)), &recorder{})
			if err != nil {
				t.Fatal(err)
			}
			sum.Add(report)
		}
		text, _ := json.Marshal(&sum)
		if first == "" {
			first = string(text)
		}
		if notes := sum.Stages[1].Notes; string(text) != first || notes.Counts["n"] != 2000 || notes.Samples["heavy"][0].Weight != 50 {
			t.Errorf("%+v gives other notes", split)
		}
	}
}

func TestHistogramSplitsAtTheLimit(t *testing.T) {
	for _, limit := range []float64{0.1, 0.13, 0.3, 0.65, 50} {
		for _, isMin := range []bool{false, true} {
			for _, value := range []float64{math.Nextafter(limit, 0), limit, limit * 1.000001} {
				m := refinedweb.Measure{Rule: "r", Value: value, Limit: limit, Min: isMin}
				var notes refinedweb.Notes
				notes.Measure(m)
				if bin := slices.Index(notes.Histograms[0].Bins[:], 1); (bin >= 10 == isMin) != m.Passes() {
					t.Errorf("%+v is in bin %d", m, bin)
				}
			}
		}
	}
}

func TestFieldsKeepOrderAndDoNotAlias(t *testing.T) {
	original := doc{Fields: append(make(refinedweb.Fields, 0, 9), refinedweb.Field{Name: "id", Value: "12345678901234567890"})}
	edited := original
	edited.Fields.SetText("note", "<é>\n\"")
	edited.Fields.SetFloat("id", 2)
	want := refinedweb.Fields{{Name: "id", Value: "2.0"}, {Name: "note", Value: `"<é>\n\""`}}
	if !slices.Equal(edited.Fields, want) || edited.Fields.Text("note") != "<é>\n\"" || original.Name() != "12345678901234567890" {
		t.Errorf("edited %v, original %v", edited.Fields, original.Fields)
	}
}
